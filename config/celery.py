"""The Celery app, as `celery -A config` finds it: Redis in deployments, and a folder of messages when embedded."""

import os
import ssl

from celery import Celery
from django.conf import settings

from config.home import private_folder

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")

TIME_LIMIT = 3 * 3600
SWEEP_SECONDS = 2
USUAL_QUEUE = "celery"

app = Celery("protcensus", include=["distributions.jobs.tasks"])
app.conf.update(
    beat_schedule={
        "sweep": {"task": "protcensus.sweep", "schedule": SWEEP_SECONDS},
        "tidy": {"task": "protcensus.tidy", "schedule": 3600, "options": {"expires": 3600}},
    },
    beat_scheduler="celery.beat:Scheduler",  # keeps no file: it does not matter when either last ran
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    task_acks_late=True,
    task_default_queue=USUAL_QUEUE,
    task_ignore_result=True,
    task_publish_retry=False,
    task_queues={queue: {} for queue in (USUAL_QUEUE, *settings.QUEUES.values())},
    task_routes={f"protcensus.{kind}": {"queue": queue} for kind, queue in settings.QUEUES.items()},
    task_soft_time_limit=TIME_LIMIT,
    task_time_limit=TIME_LIMIT + 60,
    worker_consumer="config.broker:Consumer",
    worker_enable_prefetch_count_reduction=False,
    worker_enable_remote_control=bool(settings.REDIS_URL),
    worker_hijack_root_logger=False,
    worker_prefetch_multiplier=1,
    worker_redirect_stdouts=False,
    CELERY_DB_REUSE_MAX=1000,  # by default every task would connect to the database anew
)
if settings.REDIS_URL:
    app.conf["broker_url"] = settings.REDIS_URL
    if settings.REDIS_URL.startswith("rediss:"):
        # Left alone, kombu accepts any certificate. The address's own `ssl_` options take the place of these.
        app.conf["broker_use_ssl"] = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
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
