"""The one Celery task."""

import time

from django.db import close_old_connections

from config.celery import app
from distributions.jobs.queue import wake
from distributions.jobs.running import run_next

SHIFT_SECONDS = 5


@app.task(name="work")
def work() -> None:
    """Runs queued jobs. It hands over every few seconds, so that a worker told to stop need not empty the queue."""
    close_old_connections()
    deadline = time.monotonic() + SHIFT_SECONDS
    while run_next():
        if time.monotonic() > deadline:
            wake()
            return
