"""One reader per tool or reference database."""
