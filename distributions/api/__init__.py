"""REST calls for proteomes, uploads and results."""
