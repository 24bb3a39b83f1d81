"""Gunicorn's settings. GUNICORN_CMD_ARGS overrides them."""

import os

# Threads, because gunicorn kills a plain worker that spends long on one upload.
worker_class = "gthread"
threads = 8
workers = int(os.environ.get("WEB_CONCURRENCY", 2))
preload_app = True
graceful_timeout = 5
loglevel = "warning"
control_socket_disable = True
