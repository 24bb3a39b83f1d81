"""Claiming jobs, keeping them alive and sweeping up after dead workers. It imports no service.

The job table is the queue, and a broker message only wakes a worker. So a lost message or broker loses no work.
"""
