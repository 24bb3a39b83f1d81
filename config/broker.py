"""The embedded broker, and how a worker waits for any broker."""

import logging
import time
import uuid
from pathlib import Path
from typing import Any

from celery.worker import consumer, state
from kombu.transport import filesystem, virtual
from kombu.utils.json import dumps

log = logging.getLogger(__name__)


class Channel(filesystem.Channel):
    """kombu's folder of messages, made safe to read while it is written."""

    do_restore = False  # a message only wakes a worker, so one that was under way at a stop is not missed

    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        # kombu writes in place, which lets a worker read half a message. Workers look only at *.msg.
        draft = Path(self.data_folder_out, f"{time.time_ns()}_{uuid.uuid4()}.draft")
        try:
            draft.write_text(dumps(payload))
            draft.rename(draft.with_suffix(f".{queue}.msg"))
        finally:
            draft.unlink(missing_ok=True)

    def _queue_bind(self, *_: Any) -> None:
        """Does nothing.

        Only fan-out needs kombu's file of bindings. A full disk would leave it empty, and unreadable for good.
        """

    def get_table(self, exchange: str) -> list[Any]:
        return virtual.Channel.get_table(self, exchange)


class Transport(filesystem.Transport):
    Channel = Channel

    def drain_events(self, connection: Any, timeout: float | None = None, **_: Any) -> None:
        # Celery frees a process for the next message, and notices a stop, only between these waits.
        super().drain_events(connection, timeout=0.1)


class Consumer(consumer.Consumer):
    def ensure_connected(self, conn: Any) -> Any:
        """Celery would wait longer each time, and after a long outage leave a broker that is back idle for 30 s."""

        def waiting(error: Exception, _: float) -> None:
            log.warning("waiting for the broker: %s", error)

        return conn.ensure_connection(waiting, interval_start=1, interval_max=3, callback=state.maybe_shutdown)
