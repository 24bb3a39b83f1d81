"""Reading confusion matrices."""
