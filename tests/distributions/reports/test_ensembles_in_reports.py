from django.utils import timezone

from predictors.models import Predictor
from tests.studies import MEMBERS, add_all, done, edit, simulated
from tests.visitor import Visitor


def test_an_ensemble_is_shown_with_its_members_until_it_is_retired(lab, visitor):
    truth, calls = simulated(150)
    sets = add_all(lab, calls | {"ref@1": truth})
    made = done(lab, "ensembles/", slug="joint", name="Joint", members=MEMBERS, method="vote", reference=sets["ref@1"])
    methods = lab.read(f"results/{lab.result(made['prediction_set'])['id']}/")["methods"]
    assert "Joint 1 (a weighted vote of good 1, fair 1 and weak 1, trained on 150 proteins from" in methods
    text = lab.get(f"prediction-sets/{made['prediction_set']}/download/", file="methods.txt").content.decode()
    assert text.strip() == methods
    board, then = f"leaderboards/{made['matrix']}/", timezone.now().isoformat()
    edit(lab, "predictors/fair/", name="Renamed")
    result = f"results/{lab.result(made['prediction_set'])['id']}/"
    assert "Renamed 1" in lab.read(result)["methods"] and lab.read(result, as_of=then)["methods"] == methods
    scores = {one["name"]: one["right"]["value"] for one in lab.read(board)["members"]["joint@1"]}
    assert list(scores) == ["joint@1", *MEMBERS]
    assert scores["weak@1"] == sum(calls["weak@1"][protein] == truth[protein] for protein in truth) / 150
    assert "Joint 1 and its members" in visitor.read("leaderboards/", matrix=made["matrix"])

    lab.create(f"ensembles/{made['ensemble']}/retire/", reason="superseded")
    assert (lab.get(board).status_code, lab.get(board, as_of=then).status_code) == (404, 200)
    assert "joint@1" not in [one["best"] for one in lab.read("leaderboards/", page_size=1000)["results"]]
    assert visitor.get(f"distributions/ensemble/{made['ensemble']}/retire/").status_code == 400
    for listed in ("version", "confusionmatrix"):
        assert "retired" in visitor.read(f"predictors/{listed}/", q="Joint")
    assert "Statusretired" in visitor.read(f"distributions/ensemble/{made['ensemble']}/change/")
    predictor = Predictor.objects.get(slug="joint").pk
    assert "Joint 1 (retired)" in visitor.read(f"predictors/predictor/{predictor}/performance/")
    assert "Joint 1 (retired)" in visitor.read(f"predictors/confusionmatrix/{made['matrix']}/change/")
    assert "Joint 1 retired" in visitor.read(f"predictors/predictor/{predictor}/change/")
    for form in ("distributions/pin/add/", "predictors/confusionmatrix/add/"):
        page = Visitor(lab).read(form)
        assert "Joint 1 (joint@1) (retired)" in page and "joint@1 (retired): matrix" in page
