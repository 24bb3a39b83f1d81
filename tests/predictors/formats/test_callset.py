import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from predictors.domain.errors import InputError
from predictors.formats import spool, storage
from predictors.formats.callset import CallSet
from predictors.formats.merge import merge, shared_keys
from tests.predictors.formats.simulated import DEEPLOC20_HEADER, TARGETP1_FOOTER, TARGETP1_HEADER

CALLS = "id,location\nsp|P12345|ONE desc,b|a\ntr|Q1|X,a\ntr|Q1|Y,\n"


def stored(calls):
    calls.write(file := io.BytesIO())
    return io.BytesIO(file.getvalue())


def test_the_stored_form_is_plain_parquet(read):
    table = pq.read_table(stored(read(CALLS)))
    assert table.to_pydict() == {
        "id": ["sp|P12345|ONE desc", "tr|Q1|X", "tr|Q1|Y"],
        "key": ["P12345", "tr|Q1|X", "tr|Q1|Y"],
        "label": ["b", "a", None],
        "labels": ["a|b", "a", None],
        "aliases": [None, None, None],
    }
    assert json.loads(table.schema.metadata[b"protcensus"])["stored_format"] == 1


@pytest.mark.parametrize("text", [CALLS + "P9,NA\n", "class,count\na,2\nno call,1\n"])
def test_a_set_is_the_same_after_storing(read, text):
    calls = read(text)
    loaded = CallSet.load(stored(calls))
    assert {**vars(loaded), "batches": None} == {**vars(calls), "batches": None}
    assert (loaded.table(), loaded.digest()) == (calls.table(), calls.digest())


def test_rows_that_went_to_a_temporary_file_come_back(read, monkeypatch, small_blocks):
    monkeypatch.setattr(spool, "IN_MEMORY_BYTES", 100)
    ids = [f"P{number}" for number in range(200)]
    calls = read("id,location\n" + "".join(f"sp|{id}|X,a\n" for id in ids + ids[::7]))
    assert CallSet.load(stored(calls)).table()["key"].to_pylist() == ids


@pytest.mark.parametrize("in_memory", [0, 10**6])
def test_loaded_calls_outlive_their_file(read, monkeypatch, tmp_path, in_memory):
    monkeypatch.setattr(storage, "IN_MEMORY_BYTES", in_memory)
    calls, path = read(CALLS), tmp_path / "calls.parquet"
    calls.write(path)
    loaded = CallSet.load(path)
    path.unlink()
    assert (loaded.table(), loaded.digest()) == (calls.table(), calls.digest())


def test_derived_calls_keep_their_extra_columns():
    table = pa.table({"id": ["sp|P1|A", "P2"], "confidence": [0.9, 0.1], "label": ["a", None]})
    calls = CallSet.load(stored(CallSet.from_table(table, format="ensemble", name="Vote")))
    assert (calls.proteins, calls.uncalled, calls.label_counts) == (2, 1, {"a": 1})
    assert calls.table().select(["key", "confidence"]).to_pydict() == {"key": ["P1", "P2"], "confidence": [0.9, 0.1]}


def test_the_digest_follows_the_calls_and_not_their_order(read):
    digest = read("id,x\nP1,a\nP2,b\n").digest()
    assert digest == read("ID;Y\nP2;B\nP1;A\n").digest()
    assert digest not in {read(text).digest() for text in ("id,x\nP1,b\nP2,a\n", "id,x\nP1,a\nP3,b\n", "id,x\nP1,a\n")}
    # Digests are kept in databases, so this one must never change.
    assert digest == "7c174d84e9564942a3f71a9bc71e74eb580a8d208b528e79ba53ef75bac4d280"


def test_chunks_merge_and_their_overlap_counts_once(read):
    merged = merge([read("id,x\nsp|P1|A,a\nP2,b\n"), read("id,x\nP2,B\ntr|P1|B,NA\n")])
    assert (merged.proteins, merged.uncalled, sum(merged.label_counts.values())) == (3, 1, 2)
    assert merged.table()["key"].to_pylist() == ["sp|P1|A", "P2", "tr|P1|B"]
    assert [note.code for note in merged.notes] == ["repeated-records", "no-call-words"]


def test_counts_add_up(read):
    merged = merge([read("class,count\na,5\nno call,1\n"), read("class,count\nA,2\nb,3\n")])
    assert (merged.label_counts, merged.uncalled, merged.has_ids) == ({"a": 7, "b": 3}, 1, False)


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ("id,x\nP1,a\n", "id,x\nP1,b\n", "'P1' has one call in one and another in two"),
        ("id,x\nP1,a\n", "class,count\na,1\n", "one has format table and two has format counts"),
        (
            DEEPLOC20_HEADER + "P1,Nucleus," + ",0.1" * 10 + "\n",
            "Protein_ID,Localizations,Signals,Membrane types\nP2,Nucleus,,\n",
            "one has version 2.0 and two has version 2.1",
        ),
    ],
)
def test_what_is_not_one_run_is_refused_naming_both_files(read, first, second, cause):
    with pytest.raises(InputError, match=cause):
        merge([CallSet.load(stored(read(first, "one"))), read(second, "two")])


def test_cut_ids_in_different_chunks_are_different_proteins(read):
    chunk = (TARGETP1_HEADER + "{}  {}  0.1  0.1  0.1  0.7  _  2\n{}" + TARGETP1_FOOTER).format
    first, second = read(chunk("x" * 20, 100, "")), read(chunk("x" * 20, 200, "P1  90  0.1  0.1  0.1  0.7  _  2\n"))
    assert merge([first, second, first]).table()["key"].to_pylist() == [None, None, "P1"]


def test_shared_keys(read):
    assert shared_keys(read(CALLS), read("id,x\nP12345,a\nQ1,a\nP7,a\n")) == 1
    assert shared_keys(read(CALLS), read("class,count\na,1\n")) == 0
