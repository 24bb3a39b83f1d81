"""What every reader must do, on a simulated file of each of its layouts."""

import gzip
import random
import re
from functools import cache

import pytest

from predictors.domain.errors import InputError
from predictors.formats.limits import Limits
from predictors.formats.reading import read_file, reader_names
from tests.predictors.formats.simulated import LAYOUTS, protein_id, write

PROTEINS = 12
PIPELINES = ("funannotate", "interproscan", "predector")  # their files hold several methods, and have their own tests
every_layout = pytest.mark.parametrize("layout", LAYOUTS)


@pytest.fixture(scope="module")
def simulate(tmp_path_factory):
    path = tmp_path_factory.mktemp("simulated") / "file"

    @cache
    def text_and_counts(layout, proteins=PROTEINS, **arguments):
        expected = write(layout, path, proteins, **arguments)
        return path.read_text(), expected

    return text_and_counts


def test_every_reader_of_proteins_has_a_layout_here():
    assert {layout.format for layout in LAYOUTS.values()} == set(reader_names()) - {"counts", *PIPELINES}


@every_layout
def test_it_is_detected_and_counted(layout, simulate, read):
    text, expected = simulate(layout, 300)
    calls, stated = read(text), LAYOUTS[layout]
    assert (calls.format, calls.version, calls.mode) == (stated.format, stated.version, stated.mode)
    assert (calls.proteins, calls.label_counts, calls.combination_counts) == (300, expected.main, expected.labels)
    assert calls.predictor == (None if layout == "table" else stated.format)
    assert calls.experimental == (layout in ("uniprot", "hpa"))
    assert calls.table()["id"].to_pylist() == list(map(protein_id, range(300)))


@every_layout
def test_the_way_it_was_saved_does_not_matter(layout, simulate, read):
    text, _ = simulate(layout)
    forms = {
        "windows": "\ufeff" + text.replace("\n", "\r\n"),
        "old mac": text.replace("\n", "\r"),
        "no last line feed": text[:-1],
        "title and blank lines": f"Results of the second run\n\n{text}\n\n",
        "gzip": gzip.compress(text.encode()),
    }
    clean = read(text).digest()
    assert {form: read(content).digest() for form, content in forms.items()} == dict.fromkeys(forms, clean)


@pytest.mark.parametrize(
    "layout",
    sorted(
        set(LAYOUTS) - {"table", "deeploc1", "deeploc2.0", "deeploc2.1", "uniprot", "hpa", "psortb-long", "deeplocpro"}
    ),
)
def test_tabs_may_have_become_spaces(layout, simulate, read):
    text, _ = simulate(layout)
    assert read(text.replace("\t", "    ")).digest() == read(text).digest()


@every_layout
def test_records_may_straddle_blocks(layout, simulate, read, small_blocks):
    text, expected = simulate(layout)
    assert read(text).label_counts == expected.main


@every_layout
def test_runs_may_be_joined_with_their_headers(layout, simulate, read):
    (first, some), (second, more) = simulate(layout), simulate(layout, seed=1, first=PROTEINS)
    calls = read(first + second)
    assert (calls.proteins, calls.label_counts) == (2 * PROTEINS, some.main + more.main)


@every_layout
@pytest.mark.parametrize("gap", ["\t", "    "])
@pytest.mark.parametrize("with_header", [False, True])
def test_runs_joined_without_a_line_feed_lose_no_protein(layout, gap, with_header, simulate, read):
    for seed in range(8):
        (first, some), (second, more) = simulate(layout, 2, seed=seed), simulate(layout, 2, seed=seed + 1, first=2)
        second = second if with_header else second.removeprefix(LAYOUTS[layout].header)
        try:
            calls = read((first.rstrip("\n") + second).replace("\t", gap))
        except InputError as error:
            assert error.line
        else:
            assert (calls.proteins, calls.label_counts) == (4, some.main + more.main)


@every_layout
def test_a_repeated_record_counts_once_with_a_note(layout, simulate, read):
    text, _ = simulate(layout)
    twice = read(text + text)
    assert twice.digest() == read(text).digest()
    assert "repeated-records" in [note.code for note in twice.notes]


@every_layout
def test_one_id_with_two_values_is_refused_naming_both_lines(layout, simulate, refusal, small_blocks):
    (first, _), (second, _) = simulate(layout), simulate(layout, 1, seed=7, first=5)
    error = refusal(first + second)
    id = protein_id(5)
    lines = [first[: first.index(id)].count("\n") + 1, (first + second[: second.index(id)]).count("\n") + 1]
    assert id in error.cause
    assert list(map(int, re.findall(r"line (\d+)", error.cause))) == lines


@pytest.mark.parametrize("layout", [name for name in LAYOUTS if LAYOUTS[name].header])
def test_a_header_alone_is_refused(layout, refusal):
    assert refusal(LAYOUTS[layout].header + LAYOUTS[layout].footer).cause


@every_layout
def test_the_limit_on_proteins_holds(layout, simulate, refusal):
    assert "limit of 11" in refusal(simulate(layout)[0], limits=Limits(proteins=PROTEINS - 1)).cause


@pytest.mark.parametrize("layout", sorted(set(LAYOUTS) - {"table"}))
def test_a_file_cut_anywhere_is_refused_or_has_only_right_calls(layout, simulate, read):
    text, _ = simulate(layout, 3)
    whole = read(text).table().select(["id", "labels"]).to_pylist()
    start = text.index(protein_id(2))
    refused = 0
    for cut in [start + 5, *random.Random(0).sample(range(start + 1, len(text)), 12)]:
        try:
            rows = read(text[:cut]).table().select(["id", "labels"]).to_pylist()
        except InputError:
            refused += 1
            continue
        # Nothing marks the end of these records: a cut can leave a whole, shorter one.
        checked = 2 if layout in ("tmbed-table", "uniprot") else 3
        assert rows[:checked] == whole[:checked], text[:cut]
    assert refused


@every_layout
def test_a_damaged_file_gives_calls_or_a_clean_error(layout, simulate, saved):
    data, rng = simulate(layout, 4)[0].encode(), random.Random(layout)
    pieces = [*(bytes([byte]) for byte in b'\n\t ,;"|#>*:_0\0\xff'), b"", b"<pre>", b"NA", b"1e999", "\u00e9".encode()]
    for _ in range(25):
        damaged = bytearray(data)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(damaged))
            damaged[at : at + rng.choice((0, 1, 1, 20))] = rng.choice(pieces)
        try:
            sets = read_file(saved(bytes(damaged)))
        except InputError as error:
            assert error.file == "upload"
        else:
            assert all(len(calls.table()) == calls.proteins > 0 for calls in sets)
