"""Typed access to one table of a document, with errors that say where the fault is."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any

from predictors.domain.errors import InputError

SLUG = re.compile(r"[-\w]+", re.ASCII)
TYPE_NAMES = {str: "text", bool: "true or false", int: "a whole number", list: "a list", dict: "a table"}


def typed(value: Any, kind: type, what: str) -> Any:
    # Not isinstance, which takes true for a whole number.
    if type(value) is not kind:
        raise InputError(f"{what} must be {TYPE_NAMES[kind]}, not {str(value)[:40]!r}")
    return value


def known(name: str, among: Collection[str], what: str) -> str:
    if name not in among:
        raise InputError(f"'{name}' is not a known {what}")
    return name


class Fields:
    """A field is taken out as it is read, so that those left over can be refused."""

    def __init__(self, table: dict[str, Any]) -> None:
        self.left = {key: value for key, value in table.items() if value is not None}

    def optional(self, key: str, kind: type, default: Any = None) -> Any:
        return typed(self.left.pop(key), kind, f"'{key}'") if key in self.left else default

    def text(self, key: str) -> str:
        return self.optional(key, str, "")

    def required(self, key: str) -> str:
        if not (value := self.text(key)).strip():
            raise InputError(f"'{key}' is missing")
        return value

    def slug(self) -> str:
        if not SLUG.fullmatch(slug := self.required("slug")):
            raise InputError("a slug has only letters, digits, hyphens and underscores")
        return slug

    def choice(self, key: str, choices: tuple[str, ...]) -> str:
        """The first choice is the default."""
        if (value := self.optional(key, str, choices[0])) not in choices:
            raise InputError(f"'{key}' must be one of {', '.join(filter(None, choices))}, not '{value}'")
        return value

    def items(self, key: str, kind: type) -> tuple[Any, ...]:
        return tuple(typed(item, kind, f"each of '{key}'") for item in self.optional(key, list, ()))

    def names(self, key: str, among: Collection[str], what: str) -> tuple[str, ...]:
        return tuple(known(name, among, what) for name in self.items(key, str))

    def mapping(self, key: str, kind: type) -> dict[str, Any]:
        return {name: typed(value, kind, f"'{key}.{name}'") for name, value in self.optional(key, dict, {}).items()}

    def day(self, key: str) -> date | None:
        """TOML has dates of its own; JSON has them as text."""
        if key not in self.left:
            return None
        value = str(self.left.pop(key))
        try:
            return date.fromisoformat(value)
        except ValueError:
            raise InputError(f"'{key}' must be a date such as 2024-05-31, not '{value}'") from None


@contextmanager
def reading(table: object, what: str, key: str = "") -> Iterator[Fields]:
    """Errors get the table's name, which is in its field `key`. A misspelt field would be lost, so it is refused."""
    fields = Fields(typed(table, dict, what))
    place = f"{what} '{fields.left[key]}'" if key in fields.left else what
    try:
        yield fields
        if fields.left:
            raise InputError(f"'{next(iter(fields.left))}' is not a known field")
    except InputError as error:
        raise InputError(f"{place}: {error.cause}") from error
