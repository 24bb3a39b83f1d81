"""Claiming jobs, keeping them alive and sweeping up after dead workers. It imports no service."""
