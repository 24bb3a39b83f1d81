import json
from copy import deepcopy
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from predictors.catalogue import document_of, parse, shipped
from predictors.domain.errors import InputError

DOCUMENT = {
    "organisms": [{"slug": "life", "name": "Life"}, {"slug": "moss", "name": "Moss", "parent": "life"}],
    "schemes": [
        {"slug": "fine", "name": "Fine", "classes": [{"name": "a", "absent_from": ["moss"]}, {"name": "b"}]},
        {
            "slug": "coarse",
            "name": "Coarse",
            "classes": [{"name": "a"}, {"name": "other"}],
            "groups": {"fine": {}},
            "rest": "other",
        },
    ],
    "predictors": [
        {
            "slug": "tool",
            "name": "Tool",
            "scheme": "fine",
            "mode_organisms": {"green": "moss"},
            "rules": [{"scheme": "fine", "classes": [], "labels": ["?"]}],
            "versions": [{"version": "1", "released": "2020-02-29"}, {"version": "2", "linked_to": "tool@1"}],
        }
    ],
    "matrices": [
        {
            "name": "first",
            "version": "tool@1",
            "scheme": "fine",
            "benchmark": "Made up",
            "independent": False,
            "measured": date(2021, 3, 4),
            "predicted": ["a", "b", "?"],
            "observed": ["a", "b"],
            "counts": [[3, 1], [1, 3], [1, 0]],
        }
    ],
}


def changed(path, value):
    document = place = deepcopy(DOCUMENT)
    for step in path[:-1]:
        place = place[step]
    place[path[-1]] = value
    return document


def paths(value, path=()):
    for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield (*path, step)
        if isinstance(inner, dict | list):
            yield from paths(inner, (*path, step))


def test_shorthands_are_filled_in():
    catalogue = parse(DOCUMENT)
    assert catalogue.schemes["coarse"].groups == {"fine": {"a": "a", "b": "other"}}
    tool = catalogue.tool("tool@2")
    assert [matrix.key for matrix in tool.matrices] == ["first"]
    assert tool.label_map(catalogue.schemes["coarse"], None).count({"b": 1, "?": 2}) == {"other": 1, "no call": 2}
    assert catalogue.versions["tool@1"].released == date(2020, 2, 29)


@pytest.mark.parametrize("catalogue", [parse(DOCUMENT), shipped()], ids=["small", "shipped"])
def test_a_catalogue_survives_json_even_with_sorted_keys(catalogue):
    text = json.dumps(document_of(catalogue), sort_keys=True)
    assert "null" not in text
    again = parse(json.loads(text))
    assert again == catalogue
    assert document_of(again) == document_of(catalogue)


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (("organisms", 1, "parent"), "mars", "organism 'moss': 'mars' is not a known organism"),
        (("organisms", 1, "slug"), "life", "listed twice"),
        (("organisms", 1, "slug"), "a b", "organism 'a b': .* matching regex .*slug"),
        (("schemes", 1, "rest"), "c", "the class 'b' of 'fine' falls in none"),
        (("predictors", 0, "kind"), "magic", "predictor 'tool': .*'magic' .*kind"),
        (("predictors", 0, "default_version"), "3", "'3' is not a known version"),
        (("predictors", 0, "rules", 0, "classes"), ["c"], "'c' is not a known class"),
        (("predictors", 0, "rules", 0, "classes"), None, r"Expected `array`.*rules\[0\].classes"),
        (("predictors", 0, "versions", 1, "linked_to"), "tool@0", "linked to 'tool@0'"),
        (("predictors", 0, "versions", 0, "released"), "May", r"date .*versions\[0\].released"),
        (("matrices", 0, "counts", 0, 0), 0.5, r"matrix 'first': Expected `int`.*counts\[0\]\[0\]"),
        (("matrices", 0, "counts", 0, 0), True, "Expected `int`"),
        (("matrices", 0, "predicted", 2), "c", "matrix 'first': no class .* matches 'c'"),
        (("matrices", 0, "independant"), True, "matrix 'first': .*unknown field `independant`"),
    ],
)
def test_a_fault_is_named_with_its_place(path, value, message):
    with pytest.raises(InputError, match=message):
        parse(changed(path, value))


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(list(paths(DOCUMENT))),
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "a", "fine", "tool@1", "@"]),
        lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["a", "fine"]), inner),
        max_leaves=3,
    ),
)
def test_any_damage_gives_a_clean_error_or_a_catalogue_that_round_trips(path, value):
    try:
        catalogue = parse(changed(path, value))
    except InputError as error:
        assert error.cause
    else:
        assert parse(document_of(catalogue)) == catalogue
