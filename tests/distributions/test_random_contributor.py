"""Whatever a contributor does, no one else's set gets other numbers."""

import random

import pytest

from distributions.models import PredictionSet, Proteome, Result, Upload
from predictors.models import ConfusionMatrix, Organism
from tests.lab import PAPER, Member, attached, calls_table, work
from tests.studies import add, simulated, table

TRUTH, CALLS = simulated(60)
VERSIONS = ["tool@1", "tool@2", "tmhmm@2.0", "good@1", "fair@1", "ref@1"]
PROTEOMES = {"cell": None, "frog": "animals", "man": "human"}
LABELS = ["membrane", "other", "TM", "NA", "none", "Nucleus"]
SCHEMES = ["membrane", "membrane-type", "localization"]


def an_action(pick):
    """A call's method, path and fields. Most are tried on other people's things, and many are refused."""
    organism = pick(list(Organism.objects.order_by("slug")))
    group, version = pick(["yeast", "human", "animals", organism.slug]), pick(VERSIONS)
    proteome, existing = pick([*PROTEOMES, "mine"]), pick(["", "add", "replace"])
    uploads, sets, matrices = (
        sorted(rows.values_list("pk", flat=True))
        for rows in (Upload.objects, PredictionSet.objects, ConfusionMatrix.objects.filter(version__ref__in=VERSIONS))
    )
    own = sorted(Upload.objects.filter(owner__username="meddler").values_list("pk", flat=True)) or uploads
    upload, row = pick(pick([uploads, own])), pick(sets)
    content = pick([calls_table(membrane=90, other=10), calls_table(200, TM=10), table(CALLS["weak@1"]), "id,x\nP"])
    file, why = attached("calls.csv", content), {"reason": "a test"}
    place = {"proteome": proteome, "version": version, "existing": existing}
    manifest = attached("list.csv", f"file,proteome,organism,version\ncalls.csv,{proteome},{group},{version}\n")
    scheme = pick(SCHEMES)
    meaning = pick([[], ["membrane"], ["other"], ["Cytoplasm"], ["alpha-helical", "beta-barrel"]])
    rule = {"version": version, "scheme": scheme, "label": pick(LABELS), "classes": meaning}
    matrix = {"version": version, "benchmark": "simulated", "source": "a test", "independent": True} | PAPER
    reference = pick(sorted(PredictionSet.objects.filter(version__ref="ref@1").values_list("pk", flat=True)))
    alias = pick([organism.name, *organism.synonyms])
    name = f"new{pick(range(999))}"
    return pick(
        [
            *[("batches/", place | {"files": [file], "organism": pick(["", group])})] * 3,
            ("batches/", {"files": [file], "manifest": manifest, "existing": existing}),
            (f"uploads/{upload}/retry/", place | {"organism": group}),
            (f"uploads/{upload}/mend/", {"file": file}),
            (f"uploads/{upload}/move/", place | why | {"existing": existing or "add"}),
            (f"uploads/{upload}/{pick(['withdraw', 'restore', 'undo'])}/", why),
            (f"prediction-sets/{row}/withdraw/", why),
            (f"prediction-sets/{row}/move/", why | {"proteome": proteome, "replace": True}),
            (f"proteomes/{proteome}/id-map/", {"file": attached("ids.csv", "a,b\nP1,P2\nP3,P4\n")}),
            *[("label-rules/", rule | {"organism": pick([None, group])})] * 2,
            ("organisms/", {"slug": name, "name": pick([name, alias]), "synonyms": [pick([name, alias])]}),
            ("schemes/", {"slug": name, "name": name, "classes": [{"name": "membrane"}, {"name": "other"}]}),
            ("versions/", {"predictor": "tool", "version": str(pick(range(2, 9))), "linked_to": pick([None, version])}),
            ("matrices/", matrix | {"organisms": [group], "supersedes": pick([None, *matrices])}),
            (f"matrices/{pick(matrices)}/{pick(['approve', 'retract'])}/", why),
            ("pins/", {"proteome": proteome, "version": version, "matrix": pick(matrices)}),
            ("benchmarks/", {"name": name, "predictions": row, "reference": reference}),
            ("ensembles/", {"slug": name, "name": name, "method": "vote", "members": ["good@1", "fair@1"]}),
        ]
    )


def numbers(sets):
    results = Result.objects.in_force().filter(prediction_set__in=sets, prediction_set__status="current")
    estimates = {(one.prediction_set_id, one.scheme_id): one.summary and one.summary.estimates for one in results}
    return estimates, dict(Proteome.objects.filter(slug__in=PROTEOMES).values_list("slug", "organism"))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_a_contributor_moves_no_one_else_s_numbers(lab, contributor, seed):
    pick, meddler = random.Random(seed).choice, Member("contributor", "meddler")
    lab.add_version("tool@2")
    lab.add_matrix("tool@1")
    for slug, organism in list(PROTEOMES.items())[1:]:
        lab.create("proteomes/", slug=slug, name=slug, organism=organism)
    theirs = [
        *(add(lab, ref, calls, "man") for ref, calls in (("ref@1", TRUTH), *list(CALLS.items())[:2])),
        lab.add_set(calls_table(membrane=30, other=70, NA=5), proteome="cell", version="tool@1"),
        contributor.add_set(calls_table(membrane=40, other=60), proteome="frog", version="tool@1"),
        contributor.add_set(calls_table(TM=25, none=75), proteome="frog", version="tmhmm@2.0"),
    ]
    before, accepted = numbers(theirs), 0
    assert all(before[0].values())
    for _ in range(60):
        path, fields = action = an_action(pick)
        format = "multipart" if {"file", "files"} & fields.keys() else "json"
        status = meddler.client.post(f"/api/v1/{path}", fields, format=format).status_code
        work()
        assert status < 500 and numbers(theirs) == before, action
        accepted += status < 300
    assert accepted > 15
