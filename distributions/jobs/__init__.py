"""What workers do: a module for each kind of job, and the Celery tasks that run them."""
