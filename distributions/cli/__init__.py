"""The commands that need no database: their arguments and their printing."""
