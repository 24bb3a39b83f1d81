"""Settings, URLs, the Celery app and the protcensus command."""
