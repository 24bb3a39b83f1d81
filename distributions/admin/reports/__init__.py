"""Pages in which people look at numbers."""
