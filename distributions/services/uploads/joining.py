"""What several files' calls come to together, worked out without storing them again."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from distributions.models import Part, PredictionSet, StoredFile
from distributions.services.uploads.sets import calls_of, counted, counts_of, file_of, loaded
from predictors.domain.digests import json_digest
from predictors.domain.matrix import ALL_OF, spelling
from predictors.formats.arrays import Hashes, among, hashes
from predictors.formats.callset import CallSet
from predictors.formats.hits import UNLISTED_NOTE
from predictors.formats.merge import check_all_list_or_none, merge

# A process remembers the ids of this many chunks of up to this size: 100 MB at the very most.
REMEMBERED_CHUNKS, REMEMBERED_PROTEINS = 256, 50_000


class Outline(NamedTuple):
    """All of a part but its rows: its totals, and the sorted hashes of its ids."""

    totals: CallSet
    ids: np.ndarray


def joined(parts: Sequence[Part], base: PredictionSet | None = None) -> PredictionSet:
    """The unsaved set of these parts. `base` is a set that holds some of them."""
    chunks = counted(parts)
    if len(chunks) == 1:
        return PredictionSet(**chunks[0].calls_fields())
    check_all_list_or_none({part.has_ids: part.upload for part in chunks})
    if chunks and _simply_add_up(chunks, base):
        totals = merge([outline(part).totals for part in chunks])
        calls = replace(totals, has_ids=chunks[0].has_ids, further=_further_totals(chunks))
    else:
        calls = calls_of(parts)
    digest = json_digest(sorted(part.digest for part in chunks))
    return PredictionSet(version=parts[0].version, digest=digest, **counts_of(calls))


def share_ids(part: Part, others: Sequence[Part]) -> bool:
    ids = outline(part).ids
    return any(among(ids, outline(other).ids).any() for other in others)


def outline(part: Part) -> Outline:
    file = file_of(part)
    return (_outline if part.proteins <= REMEMBERED_PROTEINS else _outline.__wrapped__)(file.name, file.sha256)


@lru_cache(REMEMBERED_CHUNKS)
def _outline(name: str, sha256: str) -> Outline:
    """Reads a part's outline.

    It is cached, so that adding the hundredth chunk to a run does not read the other 99 again.
    """

    calls, ids = loaded(StoredFile(name=name, sha256=sha256)), Hashes()
    for batch in calls.batches():
        ids.add(hashes(batch["id"]))
    return Outline(replace(calls, has_ids=False, batches=lambda: iter(())), ids.ordered())


def _needs_rows(part: Part) -> bool:
    return any(note["code"] in ("cut-ids", UNLISTED_NOTE) for note in part.notes)


def _further_totals(parts: Sequence[Part]) -> dict[str, Any]:
    """A further question is answered only if every part answers it."""
    return {
        slug: {kind: dict(sum((Counter(part.further[slug][kind]) for part in parts), Counter())) for kind in counts}
        for slug, counts in parts[0].further.items()
        if all(slug in part.further for part in parts)
    }


def _simply_add_up(parts: Sequence[Part], base: PredictionSet | None) -> bool:
    """Whether no protein is in two of them, and each label has one spelling."""
    labels = {label for part in parts for labels in part.combination_counts for label in labels.split(ALL_OF)}
    if len(set(map(spelling, labels))) < len(labels) or any(map(_needs_rows, parts)):
        return False
    held = set(base.part_ids if base else ())
    earlier, added = [part for part in parts if part.pk in held], [part for part in parts if part.pk not in held]
    if base and len(added) == 1 and base.proteins == sum(part.proteins for part in earlier):
        return not share_ids(added[0], earlier)
    ids = np.sort(np.concatenate([outline(part).ids for part in parts]))
    return not (ids[1:] == ids[:-1]).any()
