"""Work for the Celery workers.

The job table is the queue, and a broker message only wakes a worker. So a lost message, or a lost broker, loses no
work. `kinds` lists the handlers.
"""
