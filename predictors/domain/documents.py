"""Text and JSON from outside, which must be safe to store in either database and to repeat in a message."""

import json
import re

from predictors.domain.errors import InputError

MAX_DEPTH = 32
# PostgreSQL stores no NUL, and half of a surrogate pair cannot be encoded at all.
NOT_TEXT = re.compile("[\0\ud800-\udfff]")


def check_document(value: object, depth: int = 0) -> None:
    """Refuses parsed JSON or TOML that is nested too deeply, or that holds what is not text."""
    if isinstance(value, str) and (found := NOT_TEXT.search(value)):
        raise InputError(f"the character U+{ord(found[0]):04X} is not allowed in text")
    if isinstance(value, list | dict):
        if depth == MAX_DEPTH:
            raise InputError(f"the JSON is nested more than {MAX_DEPTH} deep")
        for inner in [*value, *value.values()] if isinstance(value, dict) else value:
            check_document(inner, depth + 1)


def read_json(text: str | bytes) -> object:
    try:
        value = json.loads(text, parse_constant=_refuse)
    except RecursionError:
        raise InputError(f"the JSON is nested more than {MAX_DEPTH} deep") from None
    except ValueError as error:
        raise InputError(f"this is not JSON: {error}") from error
    check_document(value)
    return value


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not a number")
