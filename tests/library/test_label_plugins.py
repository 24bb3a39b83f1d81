"""Installed estimators that need true labels, through Python, the command and REST. All data is simulated."""

import sys
from pathlib import Path

import pandas as pd
import pytest

import protcensus
from distributions.services.results.upgrades import follow_release
from distributions.stats import estimators
from predictors.catalogue import shipped
from tests.config.running import answer, printed, write
from tests.lab import work
from tests.studies import CLASSES, add, simulated, table
from tests.visitor import Visitor

TRUTH, CALLS = simulated(600)
TOOL, KNOWN = pd.Series(CALLS["good@1"]), dict(list(TRUTH.items())[:200])
SAMPLE = dict(list(TRUTH.items())[300:400])
MATRIX = pd.DataFrame([[250, 25, 25], [25, 251, 25], [25, 25, 252]], pd.Index(CLASSES, name="predicted"), CLASSES)
IN_THE_MANUAL = (Path(__file__).parents[2] / "docs" / "plugins.md").read_text().split("```python\n")[2].split("```")[0]
# It puts every protein that is not known in the class Nucleus.
NUCLEAR = """
import numpy as np
from distributions.stats.estimators import FunctionEstimator

def estimate(problem, random):
    shares = {scale} * (np.array(problem.classes) == "Nucleus")
    return shares, shares[None]

estimator = FunctionEstimator({name!r}, "1", estimate, {needs})
"""


def nuclear(name, *needs, scale=1.0):
    return NUCLEAR.format(name=name, needs=needs, scale=scale)


@pytest.fixture
def install(tmp_path, monkeypatch):
    def forget():
        for cached in (estimators._installed, estimators.estimators, estimators.label_estimators):
            cached.cache_clear()

    def install(*sources):
        modules = {f"label_plugin_{place}": source for place, source in enumerate(sources)}
        for name, source in modules.items():
            write(tmp_path, f"site/{name}.py", source)
            sys.modules.pop(name, None)
        points = (f"{name} = {name}:estimator" for name in modules)
        write(tmp_path, "site/plugins-1.dist-info/entry_points.txt", "[protcensus.estimators]", *points)
        write(tmp_path, "site/plugins-1.dist-info/METADATA", "Name: plugins", "Version: 1")
        monkeypatch.syspath_prepend(tmp_path / "site")
        forget()

    yield install
    forget()


def test_it_runs_only_where_its_needs_are_met_and_moves_nothing_else(install):
    before = protcensus.correct(TOOL, matrix=MATRIX, sample=SAMPLE, known=KNOWN)
    needs = {"s": ["sample"], "k": ["known"], "sk": ["sample", "known"], "sm": ["sample", "matrix"]}
    install(*(nuclear(name, *own) for name, own in needs.items()))

    def ran(**given):
        return set(protcensus.correct(TOOL, **given).labels.estimates)

    assert protcensus.correct(TOOL, matrix=MATRIX).labels is None
    assert (ran(sample=SAMPLE), ran(known=KNOWN), ran(sample=SAMPLE, matrix=MATRIX)) == ({"s"}, {"k"}, {"s", "sm"})
    assert ran(known=TRUTH) == set()
    after = protcensus.correct(TOOL, matrix=MATRIX, sample=SAMPLE, known=KNOWN)
    assert (after.best, after.results, set(after.labels.estimates)) == (before.best, before.results, set(needs))
    # The known proteins count as they are: 67, 67 and 66.
    found = [after.labels.estimates["k"][name].fraction for name in CLASSES]
    assert found == pytest.approx([(67 + 400) / 600, 67 / 600, 66 / 600])


def test_the_manuals_example_gives_the_same_everywhere(install, curator, tmp_path):
    add(curator, "good@1", CALLS["good@1"])
    curator.add_matrix("good@1", predicted=CLASSES, observed=CLASSES, counts=MATRIX.to_numpy().tolist())
    add(curator, "ref@1", KNOWN)
    curator.create("known-references/", proteome="cell", version="ref@1")
    sheet = curator.create("sheets/", proteome="cell", size=100)
    sample = {id: TRUTH[id] for id in sheet["labels"]}
    curator.create(f"sheets/{sheet['id']}/labels/", labels=sample)
    before = curator.read("proteomes/cell/comparison/")
    assert before["labels"]["estimates"] == {}

    install(IN_THE_MANUAL)
    follow_release(shipped())
    work()
    rest = curator.read("proteomes/cell/comparison/")
    assert (rest["best"], rest["results"]) == (before["best"], before["results"])
    assert curator.read(f"best-estimates/{rest['best_id']}/")["software"]["estimators"]["by-call"] == "1"

    python = protcensus.correct(TOOL, matrix=MATRIX, scheme="localization", known=KNOWN, sample=sample)
    files = {"known": table(KNOWN), "sample": table(sample), "matrix": MATRIX.to_csv(index_label="predicted\\observed")}
    options = [text for name, content in files.items() for text in (f"--{name}", write(tmp_path, name, content))]
    arguments = "correct", write(tmp_path, "calls", table(CALLS["good@1"])), "--scheme", "localization", *options
    found = python.to_json()["labels"]["estimates"]["by-call"]
    for other in (answer(*arguments), rest):
        assert other["labels"]["estimates"] == {"by-call": {name: pytest.approx(own) for name, own in found.items()}}
    assert found["Nucleus"]["low"] < 1 / 3 < found["Nucleus"]["high"] < 0.45

    assert "by-call" in printed(*arguments)
    assert "by-call (from true labels)" in Visitor(curator).read(
        f"distributions/bestestimate/{rest['best_id']}/change/"
    )
    row = python.to_frame().set_index(["method", "estimate", "class"]).loc["all", "by-call", "Nucleus"]
    assert (row.fraction, row.default) == (found["Nucleus"]["fraction"], False)
    coarse = curator.read("proteomes/cell/comparison/", scheme="nucleus-or-not")["labels"]["estimates"]["by-call"]
    assert (len(coarse), coarse["Nucleus"]) == (2, pytest.approx(found["Nucleus"]))


def test_it_does_not_speak_for_proteins_that_its_sample_could_not_draw(install, curator):
    install(nuclear("nuclear", "sample"))
    add(curator, "good@1", CALLS["good@1"])
    add(curator, "ref@1", KNOWN)
    known = curator.create("known-references/", proteome="cell", version="ref@1")
    sheet = curator.create("sheets/", proteome="cell", size=20)
    curator.create(f"sheets/{sheet['id']}/labels/", labels={id: TRUTH[id] for id in sheet["labels"]})
    assert list(curator.read("proteomes/cell/comparison/")["labels"]["estimates"]) == ["nuclear"]
    curator.client.delete(f"/api/v1/known-references/{known['id']}/")
    work()
    assert curator.read("proteomes/cell/comparison/")["labels"]["estimates"] == {}


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (nuclear("twice", "sample", scale=2.0), "not a distribution"),
        (nuclear("best", "sample"), "another estimate"),
        (nuclear("scored", "sample", "scores"), "needs 'scores'"),
    ],
)
def test_a_faulty_one_is_stopped(install, source, cause):
    install(source)
    with pytest.raises(ValueError, match=cause):
        protcensus.correct(TOOL, sample=SAMPLE)
