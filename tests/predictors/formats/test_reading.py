import gzip
import json
import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from predictors.domain.errors import InputError
from predictors.formats.id_files import read_id_list, read_id_map
from predictors.formats.limits import Limits
from predictors.formats.manifests import read_manifest
from predictors.formats.matrices.reading import read_matrix
from predictors.formats.reading import read_file, reader_names
from predictors.formats.tables.counts import parse_counts
from tests.predictors.formats.simulated import write
from tests.shared_data import SHARED, needs_shared

TABLE = b"id,location\nP1,Nucleus\nP2,Cytoplasm\n"
WORDS = [
    *("id", "location", "class", "count", "file", "proteome", "predicted\\observed", "total", "n", "TP", "FP", "TN"),
    *("FN", "a", "b", "0", "1", "0.5", "1,000", "50%", "-", "NA", ",", ",", ",", ";", "\t", " ", "\n", "\n", '"', "#"),
]


@needs_shared
@pytest.mark.parametrize("folder", ["outputs", "more-outputs"])
def test_real_files_give_their_expected_counts(folder):
    cases = json.loads((SHARED / folder / "expected.json").read_text())
    cases = {name: case for name, case in cases.items() if case.keys().isdisjoint({"mentions", "not version"})}
    found = {}
    for name, expected in cases.items():
        try:
            summary = read_file(SHARED / folder / name)[0].to_json()
        except InputError as error:
            summary = {"refused": error.cause.removeprefix("the file holds ")}
        found[name] = {field: summary.get(field) for field in expected}
    assert found == cases


@settings(derandomize=True, max_examples=200, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.sampled_from([b"", b"\x1f\x8b\x08", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"id,x\n", b"class,count\n"]),
    st.binary(max_size=60) | st.lists(st.sampled_from(WORDS), max_size=40).map(lambda words: "".join(words).encode()),
    st.sampled_from([None, *reader_names()]),
)
def test_any_bytes_are_read_or_cleanly_refused(saved, start, rest, format):
    path = saved(start + rest)
    for read in (lambda path: read_file(path, format=format), read_matrix, read_manifest, read_id_list, read_id_map):
        try:
            assert read(path)
        except InputError as error:
            assert error.file == "upload"
    with suppress(InputError):
        assert sum(parse_counts(rest.decode(errors="replace")).values()) > 0


@pytest.mark.parametrize(
    ("content", "cause", "line"),
    [
        (b"", "empty", None),
        (b"\n \n", "empty", None),
        (b"id,location\n", "no proteins", None),
        (b">P1\nMKV\n", "does not start the output of a known tool", 1),
        (TABLE + b"P3,N\xe9cleus\n", "not UTF-8", 4),
        (TABLE.decode().encode("utf-16"), "not UTF-8", 1),
        (gzip.compress(TABLE)[:-5], "cut short", None),
        (b"PK\x03\x04 and so on", "zip archive", None),
        (TABLE + b"x" * 2_000_000, "a line is over the limit", 4),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_files_are_refused_with_the_cause(refusal, content, cause, line):
    error = refusal(content)
    assert cause in error.cause
    assert error.line == line


def test_a_missing_file_is_refused_by_its_given_name(tmp_path):
    with pytest.raises(InputError, match=r"run\.csv: cannot be read"):
        read_file(tmp_path / "absent", name="run.csv")


def test_the_size_limit_counts_unpacked_bytes(refusal):
    limits = Limits(unpacked_bytes=1_000_000)
    assert "limit of 1,000,000 bytes" in refusal(TABLE * 30_000, limits=limits).cause
    assert "limit of 1,000,000 bytes" in refusal(gzip.compress(TABLE + b"\n" * 1_000_000), limits=limits).cause


def test_a_tie_is_an_error_and_the_format_can_be_named(read, refusal):
    two_tools = "SeqID\tLocalization\tScore\nP1\tUnknown\t2.00\nSEQENCE ID TM SP PREDICTION\nP1 0 0 o\n"
    assert "phobius, psortb" in refusal(two_tools).cause
    assert read("SeqID\tLocalization\tScore\nP1\tUnknown\t2.00\n", format="table").name == "Localization"
    assert "signalp" in refusal(TABLE, format="nonesuch").cause
    assert "SignalP" in refusal(TABLE, format="signalp").cause


def test_progress_rises_to_one(tmp_path, small_blocks):
    write("signalp6", tmp_path / "run", 50)
    shares = []
    read_file(tmp_path / "run", progress=shares.append)
    assert len(shares) > 5
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_pandas_is_never_imported_and_pyarrow_only_for_rows(tmp_path):
    (tmp_path / "counts").write_text("class,count\na,1\n")
    for layout in ("deeploc2.1", "uniprot", "signalp6", "hpa"):
        write(layout, tmp_path / layout, 30, ids="sp|P{:05}|NAME".format)
    script = """
import sys
from pathlib import Path
from predictors.formats import archives, ids, manifests, merge, reading
from predictors.formats.matrices import reading as matrices
from predictors.formats.callset import CallSet
merge.merge(reading.read_file(Path("counts")) * 2)
matrices.parse_matrix("TP=1 FP=2 TN=3 FN=4")
assert "pyarrow" not in sys.modules
for name in ("deeploc2.1", "uniprot", "signalp6", "hpa"):
    (calls,) = reading.read_file(Path(name))
    calls.write(Path("stored"))
    both = merge.merge([calls, CallSet.load(Path("stored"))])
    merge.shared_keys(both, CallSet.from_table(both.table().select(["id", "label"]), format="x", name="x"))
    both.digest()
assert "pandas" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
