from dataclasses import replace
from datetime import date

import pytest

from predictors.catalogue import shipped
from predictors.domain.choice import Candidate, Evidence, choose_matrix, evidence
from predictors.domain.labels import LabelMap
from predictors.domain.matrix import Matrix
from predictors.domain.organisms import Organism, could_be

TREE = shipped().organisms


def candidate(key, *organisms, version="tool@2", **more):
    matrix = Matrix.of(["membrane", "other"], ["membrane", "other"], [[9, 1], [1, 9]])
    scope = tuple(TREE[slug] for slug in organisms)
    return Candidate(key, version, shipped().schemes["membrane"], matrix, "set", "source", "derived", scope, **more)


def choice_among(*candidates, organism="human", mode="", shares=None, sizes=None):
    return choose_matrix(
        candidates,
        version="tool@2",
        mode=mode,
        organism=TREE.get(organism),
        possible=could_be(TREE.get(organism), TREE.values()),
        weigh=lambda one: Evidence((shares or {}).get(one.key, 1), (sizes or {}).get(one.key, 500)),
    )


def choose(*candidates, **facts):
    """The chosen key, or the code of the note that says why there is none."""
    choice = choice_among(*candidates, **facts)
    return choice.candidate.key if choice.candidate else choice.notes[0].code


@pytest.mark.parametrize(
    ("organism", "expected"),
    [
        ("mouse", "human"),
        ("fungi", "yeast"),
        ("rice", "arabidopsis"),
        ("e-coli", "no-matrix"),
        ("eukaryotes", "organism-needed"),
        (None, "organism-needed"),
    ],
)
def test_the_nearest_organism_wins_and_an_unknown_one_is_asked_for(organism, expected):
    assert choose(*(candidate(slug, slug) for slug in ("human", "yeast", "arabidopsis")), organism=organism) == expected


def test_a_matrix_for_the_whole_stated_group_needs_no_species():
    both = candidate("plants", "plants"), candidate("arabidopsis", "arabidopsis")
    assert choose(*both, organism="plants") == "plants"
    assert choose(*both, organism="arabidopsis") == "arabidopsis"


def test_a_matrix_for_any_organism_needs_none():
    assert choose(candidate("any"), organism=None) == "any"


def test_observing_more_beats_independence_which_beats_age():
    old, new = candidate("independent", independent=True), candidate("trained", independent=False)
    assert choose(old, new) == "independent"
    assert choose(old, new, shares={"independent": 0.9}) == "trained"


def test_only_an_independent_matrix_is_said_to_be_so():
    sure, unknown, trained = (candidate(str(said), independent=said) for said in (True, None, False))
    assert choice_among(sure, unknown).reason.endswith("it is independent of the tool's training set")
    assert choose(unknown, trained) == "None"
    assert choice_among(unknown, trained).reason.endswith("it is not known to overlap the tool's training set")


def test_the_newest_wins_a_tie():
    assert choose(candidate("first"), candidate("second")) == "second"
    assert choose(candidate("first", measured=date(2024, 1, 1)), candidate("x", measured=date(2020, 1, 1))) == "first"


def test_a_linked_version_wins_only_where_the_own_benchmark_misses_much():
    both = candidate("own"), candidate("linked", version="tool@1")
    assert choose(*both, shares={"own": 0.98}) == "own"
    assert choose(*both, shares={"own": 0.85}) == "linked"


def test_a_stated_mode_excludes_other_modes():
    both = candidate("fast", mode="fast"), candidate("accurate", mode="accurate")
    assert choose(*both, mode="fast") == "fast"
    assert choose(*both, mode="slow") == "no-matrix"


@pytest.mark.parametrize("lines", [["hela"], ["hela", "hek"]])
def test_a_cell_lines_matrix_does_not_displace_that_of_its_species(lines):
    below = [Organism(slug, (*TREE["human"].lineage, slug)) for slug in lines]
    choice = choose_matrix(
        [candidate("human", "human"), replace(candidate("hela"), organisms=(below[0],))],
        version="tool@2",
        mode="",
        organism=TREE["human"],
        possible=could_be(TREE["human"], [*TREE.values(), *below]),
        weigh=lambda one: Evidence(1, 500),
    )
    assert choice.candidate.key == "human"


def test_a_far_smaller_matrix_loses_before_organism_independence_and_date():
    both = candidate("large", "yeast", independent=False), candidate("small", "human", independent=True)
    assert choose(*both, sizes={"large": 5000, "small": 900}) == "large"
    assert choose(*both, sizes={"large": 4000, "small": 900}) == "small"
    assert choose(*both, sizes={"large": 50_000, "small": 1000}) == "small"


def test_a_large_matrix_from_another_domain_of_life_is_no_rival():
    assert choose(candidate("large", "e-coli"), candidate("small", "human"), sizes={"small": 20}) == "small"


def test_a_small_matrix_for_a_whole_group_does_not_settle_the_organism():
    three = candidate("human", "human"), candidate("yeast", "yeast"), candidate("all", "eukaryotes")
    assert choose(*three, organism="eukaryotes") == "all"
    assert choose(*three, organism="eukaryotes", sizes={"all": 36}) == "organism-needed"


def test_a_small_matrix_loses_even_where_both_lack_a_class_that_is_called():
    large = replace(candidate("large"), matrix=Matrix.of("ab", "ab", [[900, 100], [100, 900]]))
    assert choose(large, candidate("small"), sizes={"large": 44, "small": 15}) == "large"


def test_a_correction_keeps_its_place():
    assert choose(candidate("newer", place=2), candidate("correction", place=1)) == "newer"


@pytest.mark.parametrize(
    ("counts", "size"),
    [([[200, 49], [50, 699]], 1000), ([[4000, 999], [0, 0]], 1 / (0.25**2 / 5000 + 0.75**2))],
    ids=["in proportion", "only one call tested"],
)
def test_evidence_is_the_size_that_counts_for_these_calls(counts, size):
    one = replace(candidate("one"), matrix=Matrix.of(["membrane", "other"], ["membrane", "other"], counts))
    assert evidence(one, LabelMap(one.scheme), {"membrane": 25, "other": 75}).size == pytest.approx(size)


def test_a_tiny_matrix_of_another_mode_does_not_win_a_run_whose_mode_is_unstated():
    large = replace(candidate("large", mode="fast"), matrix=Matrix.of("ab", "ab", [[900, 100], [100, 900]]))
    assert choose(large, candidate("tiny", mode="accurate")) == "large"


def test_stray_calls_of_a_class_that_the_organism_lacks_do_not_make_a_matrix_thin():
    matrix = Matrix.of(["Nucleus", "Plastid"], ["Nucleus", "Cytoplasm"], [[800, 99], [9, 90]])
    one = replace(candidate("one"), scheme=shipped().schemes["localization"], matrix=matrix)
    sizes = [
        evidence(one, LabelMap(one.scheme), {"Nucleus": 9, "Plastid": 1}, TREE[slug]).size for slug in ("yeast", "rice")
    ]
    assert sizes == pytest.approx([1000, 1 / (0.81 / 900 + 0.01)])
