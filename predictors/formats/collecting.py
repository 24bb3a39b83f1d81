"""Gathers a reader's chunks into counted calls, with each protein once and in bounded memory."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from predictors.domain.errors import InputError
from predictors.domain.notes import Note
from predictors.formats.arrays import Hashes, among, arrow, hashes
from predictors.formats.callset import CallSet, label_totals
from predictors.formats.keys import Keys
from predictors.formats.labels import added_up, spelled_once
from predictors.formats.limits import Limits
from predictors.formats.reader import Call, Chunk, RunFacts
from predictors.formats.repeats import settle
from predictors.formats.spool import Spool
from predictors.formats.storage import columns_of

MAX_DISTINCT_CALLS = 50_000


class Collected:
    """The proteins of one file or merge, with a column of calls for each method."""

    def __init__(
        self, read: Callable[[RunFacts], Iterable[Chunk]], chunks: Iterable[Chunk], run: RunFacts, limits: Limits
    ) -> None:
        """`read` gives the `chunks` again, which is needed only if an id repeats."""
        self.notes: list[Note] = []
        self._run = run
        self._spool = Spool()
        self._scores: list[pa.Table] = []
        self._codes: list[dict[Call, int]] = []
        self._dropped = np.zeros(0, dtype=np.int64)
        repeated = self._gather(chunks, limits)
        if len(repeated):
            self._dropped, self.notes = settle(
                lambda: read(RunFacts(run.columns, run.options)), repeated, run.cuts_ids_at
            )
        totals = [np.zeros(len(codes), dtype=np.int64) for codes in self._codes]
        for batch in self._kept():
            for method, total in enumerate(totals):
                total += np.bincount(np.from_dlpack(batch[str(method)]), minlength=len(total))
        self._written = [
            dict(zip(codes, total.tolist(), strict=True)) for codes, total in zip(self._codes, totals, strict=True)
        ]

    def counts(self, method: int) -> Counter[Call]:
        return +added_up(self._written[method])

    def calls(self, method: int, **facts: Any) -> CallSet:
        """One method's calls, with its answers to further questions and any scores."""
        further = {slug: label_totals(self.counts(at)) for at, slug in enumerate(self._run.further, 1)}
        scores = pa.concat_tables(self._scores, promote_options="default") if self._scores else None
        if scores is not None and len(self._dropped):
            scores = scores.filter(arrow(~among(np.arange(len(scores)), self._dropped)))
        rows = partial(self._batches, method)
        return CallSet.counted(self.counts(method), batches=rows, further=further, scores=scores, **facts)

    def _batches(self, method: int) -> Iterator[pa.RecordBatch]:
        label, labels, words = columns_of(spelled_once(self._written[method]))
        further = [
            (slug, at, columns_of(spelled_once(self._written[at]))) for at, slug in enumerate(self._run.further, 1)
        ]
        for batch, keys in zip(self._kept(), self._keys, strict=True):
            codes = batch[str(method)]
            columns = {"id": batch["id"], "key": keys, "label": label.take(codes), "labels": labels.take(codes)}
            columns["aliases"] = _joined_by_bars(batch["aliases"])
            if words.null_count < len(words):
                columns["placeholder"] = words.take(codes)
            for slug, at, (main, called, _) in further:
                columns |= {f"{slug}.label": main.take(batch[str(at)]), f"{slug}.labels": called.take(batch[str(at)])}
            yield pa.RecordBatch.from_arrays(list(columns.values()), list(columns))

    def _gather(self, chunks: Iterable[Chunk], limits: Limits) -> np.ndarray:
        seen, proteins = Hashes(), 0
        for chunk in chunks:
            proteins += len(chunk.ids)
            limits.check_proteins(proteins)
            if not len(chunk.ids):
                continue
            self._codes = self._codes or [{} for _ in chunk.calls]
            columns = [chunk.ids, pa.nulls(len(chunk.ids)) if chunk.aliases is None else chunk.aliases]
            for calls, known in zip(chunk.calls, self._codes, strict=True):
                codes = np.array([known.setdefault(call, len(known)) for call in calls.distinct], dtype=np.int32)
                columns.append(arrow(codes[calls.codes]))
                if len(known) > MAX_DISTINCT_CALLS:
                    raise InputError(f"a column has over {MAX_DISTINCT_CALLS:,} different values, so it is not labels")
            self._spool.add(pa.RecordBatch.from_arrays(columns, ["id", "aliases", *map(str, range(len(chunk.calls)))]))
            seen.add(hashes(chunk.ids))
            if self._run.wants_scores and chunk.scores:
                self._scores.append(chunk.scores())
        if not proteins:
            raise InputError("the file holds no proteins")
        return seen.repeated()

    def _kept(self) -> Iterator[pa.RecordBatch]:
        start = 0
        for batch in self._spool:
            places, start = np.arange(start, start + len(batch)), start + len(batch)
            kept = batch.filter(arrow(~among(places, self._dropped))) if len(self._dropped) else batch
            if len(kept):
                yield kept

    @cached_property
    def _keys(self) -> Keys:
        return Keys(batch["id"] for batch in self._kept())


def _joined_by_bars(aliases: pa.Array) -> pa.Array:
    nothing = pa.nulls(len(aliases), pa.string())
    if aliases.null_count == len(aliases):
        return nothing
    joined = pc.utf8_trim(pc.replace_substring_regex(aliases, r"[\s;,|]+", "|"), "|")
    return pc.if_else(pc.binary_length(joined).cast(pa.bool_()), joined, nothing)
