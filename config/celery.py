"""The Celery app: Redis in deployments, and a folder of messages when embedded."""

from celery import Celery
from django.conf import settings

from config.home import private_folder

TIME_LIMIT = 3 * 3600

app = Celery("protcensus", include=["distributions.jobs.tasks"])
app.conf.update(
    task_acks_late=True,
    task_ignore_result=True,
    task_publish_retry=False,
    task_time_limit=TIME_LIMIT,
    worker_prefetch_multiplier=1,
    worker_consumer="config.broker:Consumer",
    worker_enable_prefetch_count_reduction=False,
    worker_redirect_stdouts=False,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    broker_connection_retry_on_startup=True,
)
if settings.REDIS_URL:
    app.conf["broker_url"] = settings.REDIS_URL
    # Without short timeouts, an upload would hang for as long as Redis is down.
    app.conf.broker_transport_options = {
        "socket_connect_timeout": 1,
        "socket_timeout": 3,
        "max_retries": 0,
        # A message only wakes a worker, so Redis need not remember it. A worker whose receipts could not be written
        # during an outage would never take another message.
        "ack_emulation": False,
    }
else:
    queue = private_folder(settings.HOME / "queue")
    app.conf.broker_transport = "config.broker:Transport"
    app.conf["broker_url"] = "filesystem://localhost/"
    app.conf.broker_transport_options = {
        "data_folder_in": str(queue),
        "data_folder_out": str(queue),
        "polling_interval": 0.05,
    }
