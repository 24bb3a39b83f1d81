"""Putting jobs in the queue, and waking workers for them."""

import logging
from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.db import transaction

from config.celery import USUAL_QUEUE, app
from distributions.models import Job, Status
from distributions.queue.kinds import KINDS
from predictors.models import Event

log = logging.getLogger(__name__)

# A worker that ends a job wakes the next, so a few messages are enough for any number of jobs.
MOST_WAITING = 4


def enqueue(kind: str, event: Event, **arguments: Any) -> Job:
    """Queues one job. Call it in the transaction of the change that needs the work."""
    return enqueue_many(kind, event, [arguments])[0]


def enqueue_many(kind: str, event: Event, each: Sequence[dict[str, Any]]) -> list[Job]:
    """Queues a job for each set of arguments. Their ranks let a small request pass the thousandth of a large one."""
    jobs = [Job(kind=kind, event=event, arguments=arguments, rank=rank) for rank, arguments in enumerate(each)]
    transaction.on_commit(lambda: wake([kind] * len(jobs)))
    return Job.objects.bulk_create(jobs)


def queue_of(kind: str) -> str:
    return settings.QUEUES.get(kind, USUAL_QUEUE)


def kinds_in(queue: str) -> list[str]:
    return [kind for kind in KINDS if queue_of(kind) == queue]


def wake_for_queued() -> None:
    """Wakes workers for the jobs that are next in each queue."""
    for queue in app.conf.task_queues:
        queued = Job.objects.filter(status=Status.QUEUED, kind__in=kinds_in(queue)).order_by("rank", "id")
        wake(list(queued.values_list("kind", flat=True)[:MOST_WAITING]))


def wake(kinds: Sequence[str]) -> None:
    """Sends the tasks of these kinds, which share a queue, as far as that queue has room."""
    if not kinds:
        return
    try:
        with app.producer_or_acquire() as producer:
            # Without a limit, messages would pile up while every worker is busy.
            waiting = producer.channel.queue_declare(queue_of(kinds[0])).message_count
            for kind in kinds[: max(MOST_WAITING - waiting, 0)]:
                app.send_task(f"protcensus.{kind}", ignore_result=True, producer=producer)
    except Exception as error:
        # The jobs are safe in the database, and a sweep wakes the workers once the broker is back.
        log.warning("could not reach the broker: %s", error)
