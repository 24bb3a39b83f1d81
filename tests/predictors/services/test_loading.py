"""Each test loads a changed copy of the shipped catalogue, as a later release would."""

from copy import deepcopy
from dataclasses import replace

import pytest

from predictors.catalogue import document_of, parse, shipped
from predictors.models import ConfusionMatrix, Event, LabelRule, Predictor, Scheme, Version
from predictors.services.entries import delete_entry, save_entry
from predictors.services.loading import load_catalogue
from predictors.services.matrices import retract_matrix
from predictors.services.snapshot import load_registry
from tests.lab import PAPER

pytestmark = pytest.mark.django_db


@pytest.fixture
def release():
    """With one more predictor, `new`, which has a rule and a matrix."""
    document = deepcopy(document_of(shipped()))
    rule = {"scheme": "membrane", "labels": ["TM yes"], "classes": ["membrane"]}
    versions = [{"version": "1", "rules": [rule]}]
    document["predictors"].append({"slug": "new", "name": "New", "scheme": "membrane", "versions": versions})
    facts = {"name": "new-1", "version": "new@1", "scheme": "membrane", "benchmark": "simulated", "source": "a test"}
    document["matrices"].append(facts | deepcopy(PAPER))
    return document


def load(document):
    return dict(load_catalogue(parse(document)))


def statuses():
    return list(ConfusionMatrix.objects.filter(version__ref="new@1").values_list("status", flat=True))


def test_every_shipped_matrix_is_loaded_and_a_second_load_does_nothing(django_assert_max_num_queries):
    assert {row.catalogue_name for row in ConfusionMatrix.objects.filter(status="approved")} == set(shipped().matrices)
    events = Event.objects.count()
    with django_assert_max_num_queries(5):
        assert not load_catalogue(shipped())
    assert Event.objects.count() == events


def test_a_release_updates_only_the_fields_that_no_curator_has_edited(release):
    assert load(release) == {"added": 4}
    predictor = Predictor.objects.get(slug="new")
    predictor.name = "Our name for it"
    save_entry(predictor, actor=None)
    for number in "12":
        release["predictors"][-1] |= {"name": f"New {number}", "citation": f"Citation {number}"}
        load(release)
        predictor.refresh_from_db()
        assert (predictor.name, predictor.citation) == ("Our name for it", f"Citation {number}")


def test_a_deleted_rule_stays_deleted_when_a_release_changes_it(release):
    load(release)
    delete_entry(LabelRule.objects.get(label="TM yes"), actor=None)
    release["predictors"][-1]["versions"][0]["rules"][0]["classes"] = ["other"]
    load(release)
    assert not LabelRule.objects.filter(version__ref="new@1")


def test_a_curators_rule_is_kept_over_a_new_one_for_the_same_label(release):
    load(release)
    version = Version.objects.get(ref="new@1")
    save_entry(LabelRule(version=version, scheme=version.predictor.scheme, label="half_in", classes=[]), actor=None)
    release["predictors"][-1]["versions"][0]["rules"][0]["labels"].append("Half In")
    load(release)
    assert dict(version.rules.values_list("label", "classes")) == {"TM yes": ["membrane"], "half_in": []}


def test_a_corrected_matrix_supersedes_the_earlier_unless_that_was_retracted(release):
    load(release)
    release["matrices"][-1]["counts"][0][0] += 1
    assert load(release) == {"updated": 1}
    assert statuses() == ["superseded", "approved"]
    retract_matrix(ConfusionMatrix.objects.last(), actor=None, reason="wrong for us")
    release["matrices"][-1]["counts"][0][0] += 1
    load(release)
    assert statuses() == ["approved", "retracted"]


def test_what_a_release_takes_back_stops_making_numbers(release):
    load(release)
    release["matrices"][-1]["counts"][0][0] += 1
    load(release)
    release["matrices"].pop()
    del release["predictors"][-1]["versions"][0]["rules"]
    load(release)
    assert statuses() == ["retracted", "retracted"]
    assert not LabelRule.objects.filter(version__ref="new@1")
    assert not load(release)


@pytest.mark.parametrize(("name", "expected"), [("Something of ours", []), ("New", ["approved"])])
def test_a_labs_own_predictor_gets_shipped_matrices_only_if_it_is_the_same_tool(
    release, curator, caplog, name, expected
):
    curator.create("predictors/", slug="new", name=name, scheme="membrane")
    curator.add_version("new@1")
    for _ in range(2):
        load(release)
        assert statuses() == expected
        assert LabelRule.objects.filter(version__ref="new@1").count() == len(expected)
    assert ("the predictor 'new' here is not the shipped one" in caplog.text) == (not expected)


def test_a_labs_own_scheme_holds_back_only_the_fields_that_name_it(release, curator):
    load(release)
    classes = [{"name": "in"}, {"name": "out"}]
    curator.create("schemes/", slug="taken", name="Ours", classes=[{"name": "day"}, {"name": "night"}])
    release["schemes"].insert(0, {"slug": "taken", "name": "Theirs", "classes": classes})
    membrane = next(one for one in release["schemes"] if one["slug"] == "membrane")
    membrane["groups"]["taken"] = {"in": "membrane", "out": "other"}
    release["predictors"][-1]["versions"][0] |= {"schemes": ["membrane", "taken"], "linked_to": "tmhmm@2.0"}
    release["matrices"][-1]["counts"][0][0] += 1
    load(release)
    version = curator.read("versions/new@1/")
    assert (version["linked_to"], "taken" in version["schemes"]) == ("tmhmm@2.0", False)
    assert "taken" not in curator.read("schemes/membrane/")["groups"]
    assert statuses() == ["superseded", "approved"]
    assert not load(release)

    delete_entry(Scheme.objects.get(slug="taken"), actor=None)
    load(release)
    assert "taken" in curator.read("versions/new@1/")["schemes"]


@pytest.mark.parametrize("slug", shipped().predictors)
def test_the_rows_and_the_catalogue_make_the_same_tools(slug):
    registries = shipped(), load_registry().by_name

    def described(registry, ref):
        tool = registry.tool(ref)
        matrices = [[replace(one, key=0, place=0) for one in some] for some in (tool.matrices, tool.unlinked)]
        return tool.schemes, tool.rules, tool.mode_organisms, matrices, registry.modes(slug)

    for version in shipped().predictors[slug].versions:
        offline, served = (described(registry, f"{slug}@{version.version}") for registry in registries)
        assert offline == served
