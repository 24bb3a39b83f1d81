"""Storing, finding and refreshing results."""
