"""Putting jobs in the queue."""

import logging
from collections.abc import Sequence
from typing import Any

from django.db import transaction

from config.celery import app
from distributions.models import Job
from predictors.models import Event

log = logging.getLogger(__name__)

# A woken worker goes on until the queue is empty, so a few messages are enough for any number of jobs.
MOST_WAKE_UPS = 8


def enqueue(kind: str, event: Event, **arguments: Any) -> Job:
    """Call it in the transaction of the change that needs the work."""
    return enqueue_many(kind, event, [arguments])[0]


def enqueue_many(kind: str, event: Event, each: Sequence[dict[str, Any]]) -> list[Job]:
    """Ranks let a small request pass the thousandth job of a large one."""
    jobs = [Job(kind=kind, event=event, arguments=arguments, rank=rank) for rank, arguments in enumerate(each)]
    transaction.on_commit(lambda: wake(len(jobs)))
    return Job.objects.bulk_create(jobs)


def wake(workers: int = 1) -> None:
    if not workers:
        return
    try:
        with app.producer_or_acquire() as producer:
            # Messages that still wait will do as well as new ones, which would pile up while every worker is busy.
            waiting = producer.channel.queue_declare(app.conf.task_default_queue).message_count
            for _ in range(min(workers, MOST_WAKE_UPS - waiting)):
                app.send_task("work", ignore_result=True, producer=producer)
    except Exception as error:
        # The jobs are safe in the database, and the sweeper wakes the workers once the broker is back.
        log.warning("could not reach the broker: %s", error)
