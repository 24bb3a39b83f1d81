"""The rows of a set of calls, in Arrow and in their stored form: Parquet, with the other facts as JSON metadata."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from predictors.domain.matrix import spelling
from predictors.formats.arrays import Hashes, coded_pairs, hashes, mixed, optional_strings, strings
from predictors.formats.keys import Keys
from predictors.formats.reader import Call, CodedCalls
from predictors.formats.spool import IN_MEMORY_BYTES

STORED_FORMAT = 1
METADATA_KEY = b"protcensus"
SCHEMA = pa.schema([(name, pa.string()) for name in ("id", "key", "label", "labels", "aliases")])
BATCH_ROWS = 1 << 17


def write(file: Path | BinaryIO, facts: dict[str, Any], batches: Iterator[pa.RecordBatch]) -> None:
    import pyarrow.parquet as pq

    first = next(batches, None)
    schema = SCHEMA if first is None else first.schema
    schema = schema.with_metadata({METADATA_KEY: json.dumps({"stored_format": STORED_FORMAT, **facts})})
    labels = [name for name in schema.names if "label" in name]
    with pq.ParquetWriter(file, schema, compression="zstd", use_dictionary=labels, write_statistics=False) as writer:
        group: list[pa.RecordBatch] = []
        for batch in chain([] if first is None else [first], batches):
            group.append(batch)
            if sum(map(len, group)) >= BATCH_ROWS:
                writer.write_table(pa.Table.from_batches(group))
                group = []
        if group:
            writer.write_table(pa.Table.from_batches(group))


def read(file: Path | BinaryIO) -> tuple[dict[str, Any], Callable[[], Iterator[pa.RecordBatch]]]:
    """The file may be closed or removed at once: a large one is kept open, and any other is held in memory."""
    import pyarrow.parquet as pq

    if isinstance(file, Path) and file.stat().st_size > IN_MEMORY_BYTES:
        data = pa.OSFile(str(file))
    else:
        data = pa.py_buffer(file.read_bytes() if isinstance(file, Path) else file.read())
    facts = json.loads(pq.ParquetFile(data).metadata.metadata[METADATA_KEY])
    if (stored := facts.pop("stored_format")) > STORED_FORMAT:
        raise ValueError(f"these calls were stored in format {stored}, by a newer protcensus")
    return facts, lambda: (
        batch.replace_schema_metadata()
        for batch in pq.ParquetFile(data, pre_buffer=False).iter_batches(BATCH_ROWS, use_threads=False)
    )


def as_table(batches: Iterable[pa.RecordBatch]) -> pa.Table:
    batches = list(batches)
    return pa.Table.from_batches(batches, None if batches else SCHEMA)


def completed(table: pa.Table) -> pa.Table:
    """The table with every column of the schema first, as plain strings."""
    given = {name: table[name].cast(pa.string()) for name in SCHEMA.names if name in table.column_names}
    given.setdefault("labels", given["label"])
    given.setdefault("aliases", pa.nulls(len(table), pa.string()))
    if "key" not in given:
        given["key"] = pa.chunked_array(list(Keys(given["id"].chunks)), pa.string())
    extra = [name for name in table.column_names if name not in given]
    columns = [given[name] for name in SCHEMA.names] + [table[name] for name in extra]
    return pa.Table.from_arrays(columns, SCHEMA.names + extra)


def columns_of(calls: Iterable[Call]) -> tuple[pa.Array, ...]:
    """For each call: its main label, all its labels, and any word for no call. `calls_in` reads them back."""
    cells = ((call.label, call.label and call.labels, None if call.label else call.labels) for call in calls)
    return tuple(map(optional_strings, zip(*cells, strict=True)))


def calls_in(batch: pa.RecordBatch, prefix: str = "") -> CodedCalls:
    """A batch's calls, from the columns whose names have the prefix."""
    labels = batch[f"{prefix}labels"]
    if f"{prefix}placeholder" in batch.schema.names:
        labels = pc.coalesce(labels, batch["placeholder"])
    codes, distinct = coded_pairs(batch[f"{prefix}label"], labels)
    return CodedCalls(codes, [Call(*pair) for pair in distinct])


def count_calls(batches: Iterable[pa.RecordBatch], prefix: str = "") -> Counter[Call]:
    counts: Counter[Call] = Counter()
    for codes, distinct in (calls_in(batch, prefix) for batch in batches):
        counts.update(dict(zip(distinct, np.bincount(codes).tolist(), strict=True)))
    return counts


def with_words_as_labels(batch: pa.RecordBatch, words: Sequence[str]) -> pa.RecordBatch:
    columns = dict(zip(batch.schema.names, batch.columns, strict=True))
    placeholders = batch["placeholder"]
    is_label = pc.is_in(placeholders, strings(words))
    for name in ("label", "labels"):
        columns[name] = pc.if_else(is_label, placeholders, columns[name])
    columns["placeholder"] = pc.if_else(is_label, pa.nulls(len(batch), pa.string()), placeholders)
    return pa.RecordBatch.from_arrays(list(columns.values()), list(columns))


def meaning(call: Call) -> str:
    """The same text for calls that differ only in spelling."""
    if not call.label:
        return ""
    return "|".join([spelling(call.label), *sorted(map(spelling, (call.labels or "").split("|")))])


def digest(summary: object, batches: Iterable[pa.RecordBatch], further: Sequence[str] = ()) -> str:
    rows = Hashes()
    for batch in batches:
        row = hashes(batch["id"])
        for prefix in ("", *(f"{slug}." for slug in further)):
            codes, distinct = calls_in(batch, prefix)
            row = mixed(row) + hashes(strings(list(map(meaning, distinct))))[codes]
        rows.add(row)
    whole = hashlib.sha256(json.dumps(summary).encode())
    whole.update(rows.ordered().astype("<u8", copy=False).data)
    return whole.hexdigest()
