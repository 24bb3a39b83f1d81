"""Reading settings from the environment. An empty variable is an unset one, and a bad one is named."""

import os
import re
from typing import Any
from urllib.parse import SplitResult, urlsplit

import environ

from predictors.domain.errors import InputError


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def number(name: str, default: int) -> int:
    if not (value := text(name, str(default))).isdecimal():
        raise InputError(f"{name} must be a whole number, not '{value}'")
    return int(value)


def choice(name: str, *choices: str) -> str:
    """The first choice is the default."""
    if (value := text(name, choices[0]).upper()) not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}")
    return value


def pairs(name: str) -> dict[str, str]:
    found = [re.fullmatch(r"([\w-]+)=([\w-]+)", pair) for pair in text(name).replace(",", " ").split()]
    if not all(found):
        raise InputError(f"{name} must be pairs such as read=large, separated by commas")
    return {pair[1]: pair[2] for pair in found if pair}


def address(name: str, *schemes: str) -> SplitResult:
    """The error does not repeat the value, which may hold a password."""
    parts = urlsplit(text(name))
    if text(name) and parts.scheme not in schemes:
        raise InputError(f"{name} must start with {' or '.join(f'{scheme}://' for scheme in schemes)}")
    return parts


def postgresql(name: str) -> dict[str, Any] | None:
    if not address(name, "postgres", "postgresql").scheme:
        return None
    database = environ.Env.db_url_config(text(name))
    # Without these, a database whose machine is gone would hang every request and job.
    patience = {"connect_timeout": 5, "keepalives_idle": 10, "keepalives_interval": 3, "tcp_user_timeout": 20_000}
    return database | {"OPTIONS": patience | database.get("OPTIONS", {})}
