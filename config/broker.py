"""The embedded broker: kombu's folder of messages, made safe to read while it is written."""

import time
import uuid
from pathlib import Path
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps


class Channel(filesystem.Channel):
    def _put(self, queue: str, message: Any, **kwargs: Any) -> None:
        # kombu writes in place, which lets a worker read half a message. Workers look only at *.msg.
        draft = Path(self.data_folder_out, f"{time.time_ns()}_{uuid.uuid4()}.draft")
        try:
            draft.write_text(dumps(message))
            draft.rename(draft.with_suffix(f".{queue}.msg"))
        finally:
            draft.unlink(missing_ok=True)


class Transport(filesystem.Transport):
    Channel = Channel
