"""Sorting things into lists by a key."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TypeVar

Key = TypeVar("Key")
Item = TypeVar("Item")


def by_key(pairs: Iterable[tuple[Key, Item]]) -> defaultdict[Key, list[Item]]:
    """Each key's items. Keys and items keep their order, and any other key has none."""
    groups = defaultdict(list)
    for key, item in pairs:
        groups[key].append(item)
    return groups
