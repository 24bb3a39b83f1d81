"""The organisms, schemes, predictors and matrices that ship with protcensus, and the format that holds them."""

import tomllib
from functools import cache
from pathlib import Path

from predictors.catalogue.document import document_of, parse
from predictors.domain.registry import Registry

DATA = Path(__file__).parent / "data"


@cache
def shipped(only: frozenset[str] | None = None) -> Registry:
    """The shipped catalogue. With `only`, no other predictor's file is read, which keeps the offline commands quick."""
    predictors = [path for path in sorted(DATA.glob("predictors/*.toml")) if only is None or path.stem in only]
    document: dict[str, list[object]] = {}
    for path in (DATA / "organisms.toml", DATA / "schemes.toml", *predictors):
        for section, entries in tomllib.loads(path.read_text(encoding="utf-8")).items():
            document.setdefault(section, []).extend(entries)
    return parse(document)
