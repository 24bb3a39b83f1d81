import os
import socket
import sys
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, call_command

from config.supervisor import Supervisor
from distributions.management.commands.web import add_address, gunicorn, listen
from distributions.models import Batch, PredictionSet
from distributions.models.jobs import UNFINISHED
from distributions.services.example import add_example, registry_is_new
from distributions.services.results.selection import result_of


class Command(BaseCommand):
    help = "Sets the registry up, and runs the web server and a worker until it is stopped."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address(parser)
        parser.add_argument("--no-example", action="store_true", help="Do not add the example to a new registry.")

    def handle(self, *, host: str, port: int, no_example: bool, **_: Any) -> None:
        listener = listen(host, port)
        call_command("setup")
        example = add_example() if registry_is_new() and not no_example else None
        address = socket.gethostname() if host in ("0.0.0.0", "::", "") else f"[{host}]" if ":" in host else host
        os.environ.setdefault("PROTCENSUS_LOG_LEVEL", "WARNING")  # a line for each job would bury what is printed here
        worker = [sys.executable, "-P", "-m", "config", "worker"]
        with Supervisor({"web server": gunicorn(listener), "worker": worker}, [listener.fileno()]) as children:
            while example and children.watch():
                if not example.event.jobs.filter(status__in=UNFINISHED).exists():
                    self._show(example)
                    break
            self._say(f"protcensus is at http://{address}:{listener.getsockname()[1]}/admin/ and Ctrl-C stops it.")
            while children.watch():
                pass

    def _show(self, example: Batch) -> None:
        result = result_of(PredictionSet.objects.get(uploads__batch=example))
        raw, ratio, robust = (result.estimates[method]["membrane"] for method in ("raw", "ratio", "robust"))
        self._say(
            f"Example: membrane proteins among {result.proteins:,}, as in the 2018 paper\n"
            f"  {raw.fraction:.2%} raw\n"
            f"  {ratio.fraction:.2%} corrected by the paper's method (ratio)\n"
            f"  {robust.fraction:.2%} corrected by the default (robust), "
            f"95% interval {robust.low:.1%} to {robust.high:.1%}\n"
            "Remove it on the admin's home page, or with `protcensus remove_example`.\n\n"
        )

    def _say(self, text: str) -> None:
        self.stdout.write(text)
        self.stdout.flush()
