"""A reader that is as slow or as deadly as its file says: `# trying hold FOLDER` or `# trying kill FOLDER`."""

import os
import signal
import time
from pathlib import Path

from predictors.formats.reader import CERTAIN


class Trying:
    name = "Trying"

    def score(self, head):
        return CERTAIN if head.startswith("# trying ") else 0

    def read(self, source, run):
        action, folder = source.head.strip().removeprefix("# trying ").split(" ", 1)
        with Path(folder, "readers").open("a") as readers:
            readers.write(f"{os.getpid()}\n")
        if action == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        while not Path(folder, "open").exists():
            time.sleep(0.05)
        return {"membrane": 30, "other": 70}


reader = Trying()
