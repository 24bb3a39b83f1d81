"""The organisms, schemes, predictors and matrices that ship with protcensus, and the format that holds them."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from predictors.catalogue.catalogue import Catalogue
from predictors.catalogue.entries import MatrixEntry, PredictorEntry, VersionEntry
from predictors.catalogue.parsing import parse

__all__ = ["Catalogue", "MatrixEntry", "PredictorEntry", "VersionEntry", "parse", "shipped"]

DATA = Path(__file__).parent / "data"


@cache
def shipped(only: frozenset[str] | None = None) -> Catalogue:
    """The shipped catalogue. With `only`, no other predictor's file is read, which keeps the offline commands quick."""
    predictors = [path for path in sorted(DATA.glob("predictors/*.toml")) if only is None or path.stem in only]
    document: dict[str, list[Any]] = {}
    for path in (DATA / "organisms.toml", DATA / "schemes.toml", *predictors):
        for section, entries in tomllib.loads(path.read_text(encoding="utf-8")).items():
            document.setdefault(section, []).extend(entries)
    return parse(document)
