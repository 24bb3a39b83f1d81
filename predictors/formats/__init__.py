"""Turns the bytes of users' files into calls, counts, matrices and manifests."""
