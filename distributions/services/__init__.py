"""Every write that has consequences, and the reads that the admin and the API share."""
