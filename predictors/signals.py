"""How the registry tells others of a change without knowing them."""

from django.dispatch import Signal

# Sent inside the change's transaction, with `event` and `versions`: the ids of those affected, or None for all.
registry_changed = Signal()
