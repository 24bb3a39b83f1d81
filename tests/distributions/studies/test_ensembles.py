import csv
import json

import pytest

from distributions.jobs import ensemble as training
from distributions.models import Job
from distributions.queue.kinds import Outdated
from distributions.services.attention import doubts
from tests.lab import attached, ok, work
from tests.shared_data import SHARED, needs_shared
from tests.studies import CLASSES, MEMBERS, add, add_all, cells, done, edit, ended, refusal, rows_of, simulated

TRUTH, CALLS = simulated(300)
TRAINING = dict(list(TRUTH.items())[:210])
NUC, CYT, MIT = CLASSES
NAMED = {"slug": "joint", "name": "Joint", "members": MEMBERS}


@pytest.fixture
def sets(lab):
    return add_all(lab, CALLS | {"ref@1": TRAINING})


@pytest.fixture
def vote(lab, sets):
    return done(lab, "ensembles/", **NAMED, method="vote", reference=sets["ref@1"])


def current(lab, proteome):
    found = lab.read("prediction-sets/", version="joint@1", proteome=proteome, status="current")["results"]
    return found[0] if found else None


def calls_on(lab, proteome):
    return {
        row["id"]: row["label"] for row in rows_of(lab.get(f"prediction-sets/{current(lab, proteome)['id']}/calls/"))
    }


def codes(thing):
    return [note["code"] for note in thing["notes"]]


@pytest.mark.parametrize("method", ["vote", "tree", "stack"])
def test_an_ensemble_is_corrected_and_compared_like_any_other(lab, sets, method):
    made = done(lab, "ensembles/", **NAMED, method=method, reference=sets["ref@1"], exclude=["P0"])
    assert sum(cells(lab, made["matrix"]).values()) == 209
    assert lab.result(made["prediction_set"])["matrix"] == made["matrix"]
    assert "joint@1" in [one["name"] for one in lab.read("proteomes/cell/comparison/")["results"]]
    rows = rows_of(lab.get(f"prediction-sets/{made['prediction_set']}/calls/"))
    assert {row["id"]: row["weak@1"] for row in rows} == CALLS["weak@1"]
    assert all(0 < float(row["confidence"]) <= 1 for row in rows)
    assert sum(row["label"] == TRUTH[row["id"]] for row in rows) > 0.8 * 300
    detail = lab.read(f"ensembles/{made['ensemble']}/")
    assert (detail["members"], detail["best_member"], bool(detail["rules"])) == (MEMBERS, "good@1", method == "tree")
    assert detail["applied"] == [
        {"proteome": "cell", "prediction_set": made["prediction_set"], "problem": "", "steps": []}
    ]
    assert lab.read("prediction-sets/", version="joint@1")["count"] == 1


@pytest.mark.parametrize("method", ["vote", "tree", "stack"])
def test_its_matrix_counts_proteins_in_several_places_as_a_benchmark_does(lab, method):
    """The members agree, so the ensemble calls what they do. Half of those that they call nuclear are in two places."""
    observed = TRUTH | dict.fromkeys(list(TRUTH)[::6], f"{NUC}|{CYT}")
    reference, member, *_ = add_all(lab, {"ref@1": observed} | dict.fromkeys(MEMBERS, TRUTH)).values()
    made = done(lab, "ensembles/", **NAMED, method=method, reference=reference)
    benchmark = done(lab, "benchmarks/", name="x", predictions=member, reference=reference)
    expected = {(NUC, NUC): 75, (NUC, CYT): 25, (CYT, CYT): 100, (MIT, MIT): 100}
    assert cells(lab, made["matrix"]) == cells(lab, benchmark["matrix"]) == expected
    assert lab.read(f"matrices/{made['matrix']}/")["several"] == {f"{CYT}|{NUC}": 50}
    assert (made["tally"], made["right"]["value"]) == (benchmark["tally"], pytest.approx(275 / 300))
    choice = done(lab, "member-choices/", reference=reference)
    assert choice["members"][0]["accuracy"]["value"] == pytest.approx(275 / 300)


def test_it_is_never_scored_on_its_training_proteins(lab, vote):
    whole = add(lab, "ref-all@1", TRUTH)
    tally = done(lab, "benchmarks/", name="x", predictions=vote["prediction_set"], reference=whole, exclude=["P299"])[
        "tally"
    ]
    assert (tally["used"], tally["left_out"]["trained_on"]) == (89, 210)
    (row,) = done(lab, "validations/", reference=whole, versions=["joint@1"])["rows"]
    assert row["proteins"] == 1


def test_it_follows_its_members_sets(lab, sets):
    later = {ref: add(lab, ref, {"A": NUC, "B": CYT}, "early") for ref in MEMBERS}
    done(lab, "ensembles/", **NAMED, method="vote", reference=sets["ref@1"])
    assert calls_on(lab, "early") == {"A": NUC, "B": CYT}

    newer = add(lab, "good@1", {"A": MIT, "B": CYT}, "early")
    assert calls_on(lab, "early") == {"A": MIT, "B": CYT}
    from_newer = current(lab, "early")["id"]
    lab.create(f"prediction-sets/{newer}/withdraw/", reason="wrong")
    assert calls_on(lab, "early") == {"A": NUC, "B": CYT}
    assert lab.read(f"prediction-sets/{from_newer}/")["status"] == "withdrawn"

    for ref in MEMBERS[:2]:
        add(lab, ref, {"A": CYT, "B": MIT}, "late")
    assert current(lab, "late") is None
    lab.create(f"prediction-sets/{later['weak@1']}/move/", proteome="late", reason="wrong")
    assert calls_on(lab, "late") == {"A": CYT, "B": MIT}
    assert current(lab, "early") is None
    assert "joint@1" not in [one["name"] for one in lab.read("proteomes/early/comparison/")["results"]]
    assert doubts() == []


def test_it_follows_label_rules_and_the_organism(lab, vote):
    for ref, label in zip(MEMBERS, ("odd", "Plastid", CYT), strict=True):
        add(lab, ref, {"A": label, "B": CYT}, "new")
    assert current(lab, "new") is None
    (problem,) = (one.problem for one in doubts())
    assert "good@1" in problem and "'odd'" in problem

    lab.create("label-rules/", version="good@1", scheme="localization", label="odd", classes=["Plastid"])
    assert (calls_on(lab, "new")["A"], doubts()) == ("Plastid", [])
    assert current(lab, "cell")["id"] == vote["prediction_set"]
    edit(lab, "proteomes/new/", organism="fungi")
    assert calls_on(lab, "new")["A"] == CYT
    edit(lab, "proteomes/new/", organism="bacteria")
    assert current(lab, "new") is None


def test_members_abstain_outside_their_proteins_and_organisms(lab, vote):
    edit(lab, "predictors/good/", organisms=["plants"])
    lab.create("proteomes/", slug="yeast", name="Yeast", organism="fungi")
    add(lab, "fair@1", {"A": NUC, "B": NUC, "C": ""}, "yeast")
    add(lab, "weak@1", {"A": CYT, "D": MIT}, "yeast")
    assert calls_on(lab, "yeast") == {"A": NUC, "B": NUC, "C": "", "D": MIT}
    assert set(codes(lab.result(current(lab, "yeast")["id"]))) >= {
        "member-abstains",
        "member-incomplete",
        "other-members",
    }


def test_members_with_other_ids_are_not_counted_twice(lab, vote):
    for ref, prefix in zip(MEMBERS, "AAG", strict=True):
        add(lab, ref, {f"{prefix}{n}": NUC for n in range(5)}, "new")
    assert current(lab, "new") is None and "ids barely match" in doubts()[0].problem

    id_map = attached("map.csv", "".join(f"A{n},G{n}\n" for n in range(4)))
    ok(lab.client.post("/api/v1/proteomes/new/id-map/", {"file": id_map}, format="multipart"))
    work()
    assert (current(lab, "new")["proteins"], codes(current(lab, "new"))[0]) == (5, "unjoined")


def test_a_vote_from_published_matrices_has_no_matrix_and_says_so(lab, sets):
    assert "no approved one for good@1" in refusal(lab, "ensembles/", **NAMED, method="vote")
    for ref, right in zip(MEMBERS, (5, 9, 7), strict=True):
        matrix = lab.add_matrix(ref, predicted=[NUC, CYT], observed=[NUC, CYT], counts=[[right, 1], [1, right]])
    made = done(lab, "ensembles/", **NAMED, method="vote")
    assert (made["version"], made["matrix"], codes(made)) == ("joint@1", None, ["no-matrix"])
    assert lab.read(f"ensembles/{made['ensemble']}/")["trained"]["fitted"]["weights"] == [1, 3, 2]
    assert calls_on(lab, "cell") == CALLS["fair@1"]  # the other two can at most tie with it
    assert lab.result(current(lab, "cell")["id"])["default"] == "raw"
    lab.create(f"matrices/{matrix['id']}/retract/", reason="wrong")
    assert "retracted" in doubts()[0].problem


def test_a_withdrawn_reference_flags_it_until_it_is_retired(lab, contributor, sets, vote):
    lab.create(f"prediction-sets/{sets['ref@1']}/withdraw/", reason="wrong")
    path = f"ensembles/{vote['ensemble']}/"
    assert len(lab.read(path)["flags"]) == len(doubts()) == 1
    assert contributor.post(f"{path}retire/", reason="so").status_code == 403
    assert lab.create(f"{path}retire/", reason="so")["applied"] == doubts() == []
    add(lab, "good@1", CALLS["weak@1"])
    assert current(lab, "cell") is None


def test_a_contributors_matrix_waits_for_approval(lab, contributor, sets):
    made = done(contributor, "ensembles/", **NAMED, method="vote", reference=sets["ref@1"])
    assert lab.result(made["prediction_set"])["matrix"] is None
    lab.create(f"matrices/{made['matrix']}/approve/")
    assert lab.result(made["prediction_set"])["matrix"] == made["matrix"]


def test_a_set_that_changes_during_training_restarts_it(lab, sets):
    job = ok(lab.post("ensembles/", **NAMED, method="vote", reference=sets["ref@1"]))
    commit = training.run(Job.objects.get(pk=job["id"]))
    ok(lab.post(f"prediction-sets/{sets['weak@1']}/withdraw/", reason="wrong"))
    with pytest.raises(Outdated):
        commit()
    work()
    assert "no calls by protein from weak@1" in lab.read(f"jobs/{job['id']}/")["error"]
    assert lab.get("predictors/joint/").status_code == 404


def test_bad_requests_are_refused_with_the_cause(lab, sets, vote):
    lab.add_version("absent@1", "localization")
    for fields, cause in [
        ({"slug": "joint"}, "already a predictor"),
        ({"reference": None}, "learned from a reference"),
        ({"method": "forest"}, "method"),
        ({"members": ["good@1"]}, "2 to 50 members"),
        ({"members": ["good@1", "good@1"]}, "twice"),
        ({"members": ["good@1", "ref@1"]}, "experimental"),
        ({"members": ["good@1", "joint@1"]}, "ensemble"),
        ({"members": ["good@1", "tool@1"]}, "not answered by tool@1"),
        ({"members": ["good@1", "absent@1"]}, "no calls by protein from absent@1"),
    ]:
        request = NAMED | {"slug": "new", "method": "tree", "reference": sets["ref@1"]} | fields
        assert cause in refusal(lab, "ensembles/", **request)
    tiny = add(lab, "ref-tiny@1", {"P0": NUC, "P1": CYT})
    assert (
        "needs two classes"
        in ended(lab, "ensembles/", **NAMED | {"slug": "new"}, method="stack", reference=tiny)["error"]
    )


def test_member_choice_compares_the_proteomes_predictors(lab, sets, vote):
    lab.add_set("id,location\nP1,membrane\n", proteome="cell", version="tool@1")
    result = done(lab, "member-choices/", reference=sets["ref@1"])
    assert [one["name"] for one in result["members"]] == sorted(MEMBERS)
    right = sum(CALLS["good@1"][protein] == label for protein, label in TRAINING.items())
    assert result["members"][1]["accuracy"]["value"] == right / 210
    assert set(result["suggested"]) == set(MEMBERS)
    assert lab.read(f"member-choices/{result['member_choice']}/")["subsets"] == result["subsets"]


@pytest.mark.slow
@needs_shared
def test_22_real_predictors_with_differing_classes(lab):
    text = (SHARED / "arabidopsis-22-predictors.csv").read_text().replace("cytoskeleton", "cytosol")
    text = text.replace("unclear", "")
    columns = {
        name: lab.add_version(f"m{n}@1", "localization")
        for n, name in enumerate(next(csv.reader([text.split("\n")[0]]))[3:])
    }
    lab.add_version("ref@1", "localization", kind="experimental")
    lab.upload({"all.csv": text}, proteome="cell", columns=json.dumps(columns | {"truth": "ref@1"}))
    request = {
        "members": list(columns.values()),
        "reference": lab.read("prediction-sets/", version="ref@1")["results"][0]["id"],
    }

    made = done(lab, "ensembles/", slug="joint", name="x", method="vote", **request)
    first = rows_of(lab.get(f"prediction-sets/{made['prediction_set']}/calls/"))[0]
    assert first[columns["TargetP1.1"]] == "Extracellular|Endoplasmic reticulum|Golgi apparatus"
    assert first["label"] == "Extracellular"  # four votes for the secretory pathway and one for this class alone
    # Most of the reference is mitochondrial, and a tree learns nothing but that.
    assert codes(done(lab, "ensembles/", slug="tree", name="x", method="tree", **request)) == ["at-chance"]


def test_calls_made_from_a_superseded_set_are_withdrawn_with_it(lab, sets, vote):
    rest = add(lab, "ref-rest@1", dict(list(TRUTH.items())[210:]))
    benchmark = done(lab, "benchmarks/", name="rest", predictions=vote["prediction_set"], reference=rest)["benchmark"]
    add(lab, "good@1", TRUTH)
    successor = current(lab, "cell")["id"]
    lab.create(f"prediction-sets/{sets['good@1']}/withdraw/", reason="wrong file")
    assert lab.read(f"prediction-sets/{vote['prediction_set']}/")["status"] == "withdrawn"
    assert "withdrawn: wrong file" in lab.read(f"benchmarks/{benchmark}/")["flags"][0]
    assert current(lab, "cell")["id"] == successor
