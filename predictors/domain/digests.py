"""Telling whether two sets of facts are the same without keeping both."""

import hashlib
import json


def json_digest(facts: object) -> str:
    """The order of a mapping's keys does not count, since a database may change it."""
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()
