"""Tools that name proteins differently give the same answer in any order. The calls are invented."""

from itertools import permutations

import pandas as pd
import pytest

import protcensus
from tests.config.running import write


def calls(name, nuclear, first=0):
    """100 proteins from the `first` on, whose ids start with the tool's name."""
    labels = ["nucleus"] * nuclear + ["cytoplasm"] * (100 - nuclear)
    return pd.Series(labels, [f"{name}{first + n}" for n in range(100)], name=name)


def id_map(folder, *pairs, proteins=100):
    return write(folder, "ids.csv", "from,to", *(f"{a}{n},{b}{n}" for a, b in pairs for n in range(proteins)))


@pytest.mark.parametrize(("mapped", "known"), [(120, 120), (110, 100)])
def test_proteins_that_only_one_tool_lists_count_if_the_map_names_them_all(tmp_path, mapped, known):
    tools = {"loctree@2": calls("a", 60), "wolfpsort@0.2": calls("b", 50, first=20)}
    truth = pd.Series("Nucleus", [f"a{n}" for n in range(120)])
    options = {"organism": "human", "known": truth, "id_map": id_map(tmp_path, "ab", proteins=mapped)}
    for order in permutations(tools):
        found = protcensus.correct([tools[ref] for ref in order], version=list(order), **options)
        assert found.labels.known == known
        assert ("unjoined" in {note.code for note in found.notes}) == (mapped < 120)


@pytest.mark.parametrize("order", ["abc", "bca", "cab"])
@pytest.mark.parametrize("own_ids", [100, 50, 5])
def test_two_tools_are_joined_by_way_of_a_third(tmp_path, order, own_ids):
    tools = {"a": calls("a", 60), "b": calls("b", 50), "c": calls("c", 40)}
    tools["c"] = tools["c"].rename({f"c{n}": f"a{n}" for n in range(own_ids, 100)})
    sets, ids = [tools[name] for name in order], id_map(tmp_path, "ba", "bc")
    ruled = protcensus.correct(sets, rule=" and ".join(f"{name} = nucleus" for name in order), id_map=ids)
    assert (ruled.rule.proteins, len(ruled.rule.ids)) == (100, 40)
    assert [result.proteins for result in protcensus.correct(sets, shared=True, id_map=ids).results] == [100] * 3
