"""Whatever a curator does, the results in force are those that would be computed afresh."""

import random

import pytest

from distributions.models import PredictionSet, Result
from distributions.services.results.planning import draft_results, pinned_candidates
from predictors.models import ConfusionMatrix, LabelRule, Organism
from predictors.services.snapshot import load_registry
from tests.lab import PAPER, calls_table, work

VERSIONS = ["tool@1", "tool@2", "rival@1", "tmhmm@2.0", "psortb@3.0"]
PROTEOMES = {"cell": None, "man": "human", "pond": "eukaryotes", "germ": "e-coli"}
MODES = ["", "fast", "slow"]


def an_edit(pick):
    """A call's method, path and fields. Some are refused, which must leave all as it was."""
    organism, version, proteome = (
        pick(list(Organism.objects.values_list("slug", flat=True))),
        pick(VERSIONS),
        pick([*PROTEOMES]),
    )
    group = pick(["animals", "human", "eukaryotes", "bacteria", organism])
    matrix = pick(list(ConfusionMatrix.objects.filter(version__ref__in=VERSIONS).values_list("pk", flat=True)))
    rule = pick([0, *LabelRule.objects.filter(version__ref__in=VERSIONS[:3]).values_list("pk", flat=True)])
    scope, meaning = pick([[], [group]]), pick([["membrane"], ["other"], []])
    new_matrix = {"version": version, "benchmark": "simulated", "source": "a test", "mode": pick(MODES)}
    new_rule = {"version": version, "scheme": "membrane", "label": pick(["odd", "other"]), "classes": meaning}
    classes = [{"name": "membrane", "absent_from": scope, "synonyms": pick([[], ["odd"]])}, {"name": "other"}]
    return pick(
        [
            ("post", "organisms/", {"slug": f"new{pick(range(99))}", "name": "New", "parent": pick([group, None])}),
            ("patch", f"organisms/{organism}/", {"parent": group, "name": f"Renamed {organism}"}),
            ("delete", f"organisms/{organism}/", {}),
            ("patch", "schemes/membrane/", {"classes": classes, "organisms": pick([[], [], scope])}),
            ("patch", "predictors/tool/", {"mode_organisms": {pick(MODES[1:]): group}, "organisms": scope}),
            ("patch", "predictors/rival/", {"kind": pick(["experimental", "computational"])}),
            ("patch", f"versions/{version}/", {"default_mode": pick(MODES), "linked_to": pick([None, *VERSIONS])}),
            ("post", "label-rules/", new_rule | {"organism": pick([None, group])}),
            ("patch", f"label-rules/{rule}/", {"classes": meaning}),
            ("delete", f"label-rules/{rule}/", {}),
            ("post", "matrices/", new_matrix | PAPER | {"organisms": scope, "supersedes": pick([None, None, matrix])}),
            ("post", "matrices/", new_matrix | PAPER | {"organisms": scope, "independent": pick([True, False])}),
            ("post", f"matrices/{matrix}/retract/", {"reason": "a test"}),
            ("post", "pins/", {"proteome": proteome, "version": version, "matrix": matrix}),
            ("patch", f"proteomes/{proteome}/", {"organism": pick([None, group]), "size": pick([None, 100, 500])}),
        ]
    )


def stale_results():
    registry, wanted = load_registry(), set()
    for row in PredictionSet.objects.current().select_related("proteome"):
        pinned = pinned_candidates([row.proteome], registry)[row.proteome_id, row.version_id]
        wanted |= {(row.pk, draft.result.fingerprint) for draft in draft_results(row, row.proteome, registry, pinned)}
    return wanted ^ set(Result.objects.in_force().values_list("prediction_set", "fingerprint"))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_no_edit_leaves_a_stale_result(lab, seed):
    pick = random.Random(seed).choice
    for ref in VERSIONS[1:3]:
        lab.add_version(ref)
    for slug, organism in list(PROTEOMES.items())[1:]:
        lab.create("proteomes/", slug=slug, name=slug, organism=organism)
    for slug in PROTEOMES:
        for ref in VERSIONS[:4]:
            lab.add_set(calls_table(membrane=30, other=70, odd=pick([0, 0, 5])), proteome=slug, version=ref)
    lab.add_set(calls_table(Cytoplasmic=70, OuterMembrane=30), proteome="germ", version=VERSIONS[4])
    accepted = 0
    for _ in range(50):
        method, path, fields = edit = an_edit(pick)
        status = getattr(lab.client, method)(f"/api/v1/{path}", fields, format="json").status_code
        work()
        assert status < 500 and not stale_results(), edit
        accepted += status < 300
    assert accepted > 20
