"""The commands that need no Django, and how they print."""
