"""Gunicorn's settings. GUNICORN_CMD_ARGS overrides them."""

import signal
from typing import Any

# Threads, because gunicorn kills a plain worker that spends long on one upload.
worker_class = "gthread"
threads = 8
preload_app = True
graceful_timeout = 5
loglevel = "warning"
control_socket_disable = True
# Longer than clients and proxies keep an idle connection, so that it is never closed under their next request.
keepalive = 125


def post_worker_init(worker: Any) -> None:
    """Gunicorn's quick stop takes a lock, and hangs if it interrupts that lock's holder. So every stop is graceful."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The master passes Ctrl-C on, as SIGQUIT.
    signal.signal(signal.SIGQUIT, worker.handle_exit)


def pre_request(worker: Any, request: Any) -> None:
    """A refused upload is not read to its end, so its connection is closed. The client has to be told beforehand."""
    if int(dict(request.headers).get("CONTENT-LENGTH", 0)) > 2**16:
        request.force_close()
