import random
import subprocess
import sys

import pyarrow as pa
import pytest

from distributions.analysis.joins import index_id_map, listed, match, require_overlap
from distributions.analysis.overlap import on_shared_proteins, overlaps_among
from distributions.analysis.proteins import line_up
from predictors.domain.errors import InputError
from predictors.formats.callset import CallSet


def calls(*rows, **facts):
    """Each row is an id, or an id with its aliases after a colon. Its label is its id in lower case."""
    ids, _, aliases = zip(*(row.partition(":") for row in rows), strict=True)
    columns = {"id": ids, "label": [id.lower() for id in ids], "aliases": [names or None for names in aliases]}
    return CallSet.from_table(pa.table(columns), format="table", name="test", **facts)


@pytest.mark.parametrize(
    ("ours", "theirs", "id_map", "places", "ambiguous"),
    [
        (["A", "sp|P12345|X", "C"], ["P12345", "A"], [], [1, 0, -1], 0),
        (["G1:A|x", "G2:B|x"], ["B", "A"], [], [1, 0], 0),
        (["G1", "G2"], ["B", "A"], [("G1", "A"), ("B", "G2")], [1, 0], 0),
        (["G1:gene"], ["A"], [("gene", "A")], [0], 0),
        # A key outranks an alias, and an id map outranks a gene name that two proteins share.
        (["A:B", "C"], ["A", "B", "D"], [], [0, -1], 0),
        (["G1:n", "G2:n"], ["A", "B"], [("G1", "A", "n"), ("G2", "B", "n")], [0, 1], 0),
        # Ambiguous, from either side.
        (["G1:A", "G2:A"], ["A", "B"], [], [-1, -1], 2),
        (["G1:A|B"], ["A", "B"], [], [-1], 1),
        (["G1"], ["A", "B"], [("G1", "A"), ("G1", "B")], [-1], 1),
        (["A", "G1:A"], ["A", "B"], [], [0, -1], 1),
        (["A:n", "G1:n"], ["A", "n"], [], [0, -1], 1),
        # Aliases do not join each other, and a repeated id joins nothing.
        (["G1:n"], ["A:n"], [], [-1], 0),
        (["A:B", "A:B", "C"], ["A", "A", "B", "C"], [], [-1, -1, 3], 0),
    ],
)
def test_match(ours, theirs, id_map, places, ambiguous):
    first, second = calls(*ours).table(), calls(*theirs).table()
    id_map = index_id_map(id_map)
    joined, back = match(first, second, id_map), match(second, first, id_map)
    assert joined.places.tolist() == places
    assert joined.ambiguous.sum() == ambiguous
    assert {(row, place) for place, row in enumerate(back.places) if row >= 0} == {
        (row, place) for row, place in enumerate(places) if place >= 0
    }


def test_a_list_names_a_protein_by_any_of_its_ids():
    table = calls("A", "B:x", "C:x", "D", "E").table()
    assert listed(table, {"A", "x", "G"}, index_id_map([("G", "D")])).tolist() == [True, True, True, True, False]


def test_ids_that_barely_match_are_shown():
    ours, theirs = calls("A", *(f"G{n}" for n in range(20))).table(), calls(*(f"P{n}" for n in range(20)), "A").table()
    with pytest.raises(InputError, match=r"1 are shared.*'A', 'G0'.*'P0', 'P1'"):
        require_overlap(match(ours, theirs, {}), ours, theirs, ("one", "other"))


def test_overlaps_go_through_the_id_map_and_aliases():
    genes, proteins = calls("G1", "G2", "G3"), calls("B", "A")
    assert overlaps_among({1: genes, 2: proteins}, index_id_map([("G1", "A")])) == {(1, 2): {("g1", "a"): 1}}
    linking = calls("R1:G1|A", "R2:G3", experimental=True)
    cut = on_shared_proteins([genes, proteins, linking], {})
    assert [one.label_counts for one in cut] == [{"g1": 1}, {"a": 1}, {"r1": 1}]


def lined_up(id_map, **tools):
    """For each protein, the ids that the tools list it under."""
    table = line_up({name: calls(*rows).table() for name, rows in tools.items()}, index_id_map(id_map))
    ids = {name: [*table.tables[name]["id"].to_pylist(), None] for name in tools}
    return {tuple(ids[name][table.rows[name][place]] for name in tools) for place in range(len(table))}


def test_a_protein_that_one_tool_names_by_anothers_alias_counts_once():
    found = lined_up([], a=["P1", "P2", "P3"], b=["P1", "G2:P2"], c=["P1", "G2"])
    assert found == {("P1", "P1", "P1"), ("P2", "G2", "G2"), ("P3", None, None)}


def test_links_that_would_make_one_protein_of_two_are_not_followed():
    id_map = [("A1", "B1"), ("B1", "C1"), ("C1", "A2")]
    found = lined_up(id_map, a=["X", "A1", "A2"], b=["X", "B1"], c=["X", "C1"])
    assert found == {("X", "X", "X"), ("A1", None, None), ("A2", None, None)}


def test_two_isoforms_of_a_gene_in_the_map_stay_two_proteins():
    found = lined_up([("G", "P1"), ("G", "P2")], a=["X", "P1"], b=["X", "P2"])
    assert found == {("X", "X"), ("P1", None), (None, "P2")}


@pytest.mark.parametrize("seed", range(20))
def test_a_chain_of_map_rows_joins_every_protein_whichever_tool_is_largest(seed):
    rng = random.Random(seed)
    id_map = [(f"b{n}", f"{kind}{n}") for kind in "ac" for n in range(60)]
    # The map links only to b, so b lists whatever both others do.
    listing = {name: set(rng.sample(range(60), rng.randint(40, 58))) for name in "abc"}
    listing["b"] |= listing["a"] & listing["c"]
    tools = {name: {n: f"{rng.choice([name, 'a'])}{n}" for n in own} for name, own in listing.items()}
    tools["b"] = {n: f"b{n}" for n in listing["b"]}
    expected = {tuple(own.get(n) for own in tools.values()) for n in set().union(*listing.values())}
    assert lined_up(id_map, **{name: list(own.values()) for name, own in tools.items()}) == expected


@pytest.mark.parametrize("seed", range(10))
def test_a_chain_through_an_id_that_no_tool_lists_counts_no_protein_twice(seed):
    rng = random.Random(seed)
    id_map = [(f"b{n}", f"{kind}{n}", "Human") for kind in "ac" for n in range(60)]
    listing = {name: set(rng.sample(range(60), rng.randint(40, 58))) for name in "abc"}
    found = lined_up(id_map, **{name: [f"{name}{n}" for n in own] for name, own in listing.items()})
    numbers = [int(max(filter(None, ids))[1:]) for ids in found]
    assert len(set(numbers)) == len(numbers) >= max(map(len, listing.values()))


def test_isoforms_in_a_map_of_whole_rows_are_all_kept():
    id_map = [(f"a{n}", f"b{n}", f"c{n}", f"gene{n // 3}") for n in range(60)]
    tools = {name: [f"{name}{n}" for n in range(60) if n % 6 != skipped] for skipped, name in enumerate("abc")}
    found = lined_up(id_map, **tools)
    assert len(found) == 60 and sum(ids.count(None) for ids in found) == 30


def test_importing_needs_neither_pandas_nor_pyarrow():
    code = "import sys, distributions.analysis.overlap; assert not {'pandas', 'pyarrow'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
