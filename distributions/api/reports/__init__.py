"""The data behind the admin's views."""
