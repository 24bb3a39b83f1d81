"""Things that share a key: as lists, as sums, or told apart."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import TypeVar

Key = TypeVar("Key")
Item = TypeVar("Item")


def by_key(pairs: Iterable[tuple[Key, Item]]) -> defaultdict[Key, list[Item]]:
    """Each key's items. Keys and items keep their order, and any other key has none."""
    groups = defaultdict(list)
    for key, item in pairs:
        groups[key].append(item)
    return groups


def sums(pairs: Iterable[tuple[Key, int]]) -> Counter[Key]:
    """Each key's numbers, added up. Keys keep their order."""
    found: Counter[Key] = Counter()
    for key, number in pairs:
        found[key] += number
    return found


def told_apart(names: Mapping[str, str]) -> dict[str, str]:
    """Names by slug. Names need not be unique, so those that read alike show their slugs too."""
    times = Counter(map(str.lower, names.values()))
    return {slug: name + f" ({slug})" * (times[name.lower()] > 1) for slug, name in names.items()}
