import pytest
from msgspec.structs import astuple

from distributions.services.attention import doubts
from tests.lab import attached, ok, work
from tests.studies import add, add_all, cells, done, edit, ended, refusal, rows_of, simulated

NUC, CYT = "Nucleus", "Cytoplasm"
CALLS = {"A": "NUC", "B": "CYT", "C": "NUC|CYT", "D": "", "E": "CYT", "F": "CYT", "G": "CYT", "X": "NUC"}
OBSERVED = {"A": NUC, "B": CYT, "C": CYT, "D": NUC, "E": "nuclear|Nucleus", "F": "NUC|CYT", "G": "", "Y": CYT}


@pytest.fixture
def sets(lab):
    predictions, reference = add_all(lab, {"loc@1": CALLS, "ref@1": OBSERVED}).values()
    return {"name": "small", "predictions": predictions, "reference": reference}


def test_every_reference_protein_is_counted_or_accounted_for(lab, sets):
    result = done(lab, "benchmarks/", **sets)
    # F is half in each class. The classes' totals of 2.5 and 3.5 are rounded so that no protein is lost.
    once = dict.fromkeys([(NUC, NUC), (NUC, CYT), ("no call", NUC), (CYT, NUC)], 1)
    assert cells(lab, result["matrix"]) == once | {(CYT, CYT): 2}
    left_out = {"no_label": 1, "several_classes": 0, "ambiguous_id": 0, "not_predicted": 1}
    assert result["tally"] == {"reference": 8, "predictions": 8, "matched": 7, "used": 6, "left_out": left_out}
    matrix = lab.read(f"matrices/{result['matrix']}/")
    assert (matrix["status"], matrix["origin"], matrix["independent"]) == ("approved", "derived", None)
    assert matrix["several"] == {"Cytoplasm|Nucleus": 1}
    assert lab.result(sets["predictions"])["matrix"] == matrix["id"]
    (listed,) = lab.read("benchmarks/", proteome="cell")["results"]
    assert (listed["status"], listed["matrix"], listed["tally"]) == ("done", matrix["id"], result["tally"])
    assert [row["reference_id"] for row in rows_of(lab.get(f"benchmarks/{listed['id']}/proteins/"))] == list("ABCDEF")


def test_a_contributors_matrix_is_a_draft_with_the_organism_and_mode(lab, contributor, viewer):
    lab.create("proteomes/", slug="yeast", name="Yeast", organism="fungi")
    sets = {"predictions": add(lab, "loc@1", CALLS, "yeast", mode="fast"), "reference": add(lab, "ref@1", OBSERVED)}
    assert viewer.post("benchmarks/", name="x", **sets).status_code == 403
    matrix = lab.read(f"matrices/{done(contributor, 'benchmarks/', name='x', independent=True, **sets)['matrix']}/")
    assert [matrix[name] for name in ("status", "organisms", "mode", "independent")] == [
        "draft",
        ["fungi"],
        "fast",
        True,
    ]


def test_proteins_are_excluded_by_list_or_file(lab, sets):
    assert done(lab, "benchmarks/", **sets, exclude=["sp|A|NAME", "other"])["tally"]["left_out"]["excluded"] == 1
    fields = sets | {"exclude_file": attached("train.fasta", ">A first\nMKV\n>B\nMLL\n")}
    job = ok(lab.client.post("/api/v1/benchmarks/", fields, format="multipart"))
    work()
    result = lab.read(f"jobs/{job['id']}/")["result"]
    assert (result["tally"]["used"], lab.read(f"matrices/{result['matrix']}/")["independent"]) == (4, None)
    assert (
        "none of the ids to exclude, such as 'ENSG1'" in ended(lab, "benchmarks/", **sets, exclude=["ENSG1"])["error"]
    )


def test_other_ids_fail_with_examples_until_there_is_an_id_map(lab):
    truth, calls = simulated(30)
    genes = {protein.replace("P", "GENE"): label for protein, label in truth.items()}
    sets = {
        "name": "x",
        "predictions": add(lab, "loc@1", calls["good@1"]),
        "reference": add(lab, "ref@1", genes, "atlas"),
    }
    error = ended(lab, "benchmarks/", **sets)["error"]
    assert "ids barely match" in error and "'GENE0'" in error and "'P0'" in error

    id_map = "".join(f"P{n},GENE{n}\n" for n in range(30)) + "P0,GENE1\n"
    ok(lab.client.post("/api/v1/proteomes/cell/id-map/", {"file": attached("map.csv", id_map)}, format="multipart"))
    tally = done(lab, "benchmarks/", **sets, exclude=["P5"])["tally"]
    assert (tally["used"], tally["left_out"]["ambiguous_id"], tally["left_out"]["excluded"]) == (27, 2, 1)


def test_the_atlas_joins_by_its_aliases_and_several_terms_of_one_class_are_kept(lab):
    atlas = "Gene\tGene name\tReliability\tMain location\n" + "".join(
        f"ENSG{n}\t{name}\tSupported\t{terms}\n"
        for n, (name, terms) in enumerate(
            {"A": "Nucleoli;Nucleoplasm", "B": "Cytosol", "E": "Cytosol;Nucleoli"}.items()
        )
    )
    result = done(
        lab,
        "benchmarks/",
        name="x",
        predictions=add(lab, "loc@1", CALLS),
        reference=lab.add_set(atlas, proteome="cell"),
    )
    assert cells(lab, result["matrix"]) == {(NUC, NUC): 1, (CYT, CYT): 2}


def test_a_rule_that_gives_a_class_name_another_meaning_does_not_move_a_row(lab, sets):
    lab.create("label-rules/", version="loc@1", scheme="localization", label="Nucleus", classes=[NUC, CYT])
    matrix = done(lab, "benchmarks/", **sets)["matrix"]
    assert lab.read(f"matrices/{matrix}/performance/")["classes"][NUC]["precision"]["value"] == 0.5
    assert lab.read(f"matrices/{matrix}/performance/")["classes"][NUC]["recall"]["value"] == 0.5


def test_a_coarser_scheme_keeps_proteins_whose_classes_it_groups(lab):
    observed = {"A": NUC, "B": "CYT|MIT"}
    sets = {"predictions": add(lab, "loc@1", CALLS), "reference": add(lab, "ref@1", observed)}
    result = done(lab, "benchmarks/", name="x", scheme="nucleus-or-not", **sets)
    assert cells(lab, result["matrix"]) == {(NUC, NUC): 1, ("other", "other"): 1}


def test_bad_requests_are_refused_with_the_cause(lab, sets):
    counts = lab.add_set("class,count\nmembrane,5\nother,9\n", proteome="cell", version="tool@1")
    membrane = lab.add_set("id,location\nA,membrane\nB,other\n", proteome="cell", version="tool@1", existing="replace")
    for fields, cause in [
        ({"reference": sets["predictions"]}, "experimental source"),
        ({"predictions": sets["reference"]}, "is experimental"),
        ({"predictions": counts}, "table of counts"),
        ({"predictions": membrane}, "no scheme in common"),
        ({"predictions": add(lab, "odd@1", {"A": "somewhere"})}, "'somewhere'"),
        ({"predictions": 10**6}, "no prediction set"),
        ({"predictions": 10**30}, "predictions"),
        ({"scheme": "nothing"}, "no scheme 'nothing'"),
    ]:
        assert cause in refusal(lab, "benchmarks/", **sets | fields)
    assert lab.read("benchmarks/")["count"] == 0
    one_class = add(lab, "ref-one@1", {"A": NUC, "B": NUC})
    assert "needs two classes" in ended(lab, "benchmarks/", **sets | {"reference": one_class})["error"]


@pytest.mark.parametrize(("action", "word"), [("withdraw", "withdrawn"), ("move", "moved")])
def test_it_is_flagged_when_a_set_is_taken_back_until_its_matrix_is_retracted(lab, sets, action, word):
    result = done(lab, "benchmarks/", **sets)
    assert doubts() == []
    lab.create("proteomes/", slug="other", name="Other")
    lab.create(f"prediction-sets/{sets['reference']}/{action}/", reason="wrong species", proteome="other")
    (flag,) = lab.read(f"benchmarks/{result['benchmark']}/")["flags"]
    assert f"was {word}: wrong species" in flag
    ((text, address),) = map(astuple, doubts())
    assert flag in text and address == f"/admin/distributions/benchmark/{result['benchmark']}/change/"
    lab.create(f"matrices/{result['matrix']}/retract/", reason="so")
    assert doubts() == []


def test_it_is_flagged_while_a_label_means_another_class(lab, sets):
    path = f"benchmarks/{done(lab, 'benchmarks/', **sets)['benchmark']}/"
    rule = {"version": "loc@1", "scheme": "localization", "label": "CYT", "classes": [NUC], "organism": "fungi"}
    lab.create("label-rules/", **rule)
    assert lab.read(path)["flags"] == []
    edit(lab, "proteomes/cell/", organism="fungi")
    assert "mapped to other classes" in lab.read(path)["flags"][0] and len(doubts()) == 1
    edit(lab, "proteomes/cell/", organism="plants")
    assert lab.read(path)["flags"] == []
    lab.create("label-rules/", **rule | {"organism": None})
    assert len(lab.read(path)["flags"]) == 1


def test_a_set_withdrawn_before_the_job_runs_fails_it(lab, sets):
    job = ok(lab.post("benchmarks/", **sets))
    lab.create(f"prediction-sets/{sets['predictions']}/withdraw/", reason="wrong")
    assert "is withdrawn" in lab.read(f"jobs/{job['id']}/")["error"]


def in_doubt(result):
    return [note["message"] for note in result["notes"] if note["code"] == "matrix-in-doubt"]


def test_results_elsewhere_say_when_their_matrix_lost_its_reference(lab, sets):
    matrix = done(lab, "benchmarks/", **sets)["matrix"]
    elsewhere = add(lab, "loc@1", CALLS, "other")
    before = lab.result(elsewhere)
    lab.create(f"prediction-sets/{sets['reference']}/withdraw/", reason="wrong species")
    after = lab.result(elsewhere)
    assert (after["matrix"], after["estimates"]) == (matrix, before["estimates"])
    assert "withdrawn: wrong species" in in_doubt(after)[0]
    assert in_doubt(lab.result(elsewhere, as_of=before["created"])) == []


def test_results_doubt_their_matrix_while_the_references_labels_mean_other_classes(lab, sets):
    done(lab, "benchmarks/", **sets)
    rule = lab.create("label-rules/", version="ref@1", scheme="localization", label=NUC, classes=[CYT])
    assert "mapped to other classes" in in_doubt(lab.result(sets["predictions"]))[0]
    lab.client.delete(f"/api/v1/label-rules/{rule['id']}/")
    work()
    assert in_doubt(lab.result(sets["predictions"])) == []


def test_a_labs_benchmark_corrects_the_shares_anywhere_and_a_reference_shares_its_proteins_out(lab):
    observed = {f"P{n}": [NUC, CYT, "NUC|CYT", NUC][n % 4] for n in range(400)}
    sets = {"predictions": add(lab, "loc@1", observed), "reference": add(lab, "ref@1", observed)}
    before = lab.result(sets["predictions"])
    assert (before["several"], before["anywhere"]["raw"][CYT]["fraction"]) == (100, 0.5)
    assert before["anywhere"]["corrected"] is None
    assert lab.result(sets["reference"])["estimates"]["raw"][CYT]["fraction"] == 0.375

    done(lab, "benchmarks/", name="x", **sets)
    for scheme in ("localization", "nucleus-or-not"):
        share = lab.result(sets["predictions"], scheme=scheme)["anywhere"]["corrected"][NUC]
        assert share["low"] < 0.75 < share["high"] and share["fraction"] == pytest.approx(0.75, abs=0.03)
