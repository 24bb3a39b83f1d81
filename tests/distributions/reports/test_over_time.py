import pytest

from distributions.services.reports import timeline
from tests.lab import PAPER, calls_table


def changes(found):
    return [[(one["name"], one["change"]) for one in step["changes"]] for step in found["steps"]]


@pytest.fixture
def history(two_tools, contributor):
    lab = two_tools
    lab.add_version("tool@2")
    newer = contributor.add_set(calls_table(membrane=500, other=1500), proteome="cell", version="tool@2")
    lab.add_matrix("tool@2")
    lab.add_matrix("tool@1", benchmark="for a version that is no longer compared")
    lab.add_set(calls_table(membrane=450, other=1550), proteome="cell", version="rival@1")
    lab.create(f"prediction-sets/{newer}/withdraw/", reason="the wrong file")
    return lab


def test_each_step_has_its_cause_and_is_the_comparison_of_its_moment(history):
    found = history.read("proteomes/cell/timeline/", metric="hellinger")
    assert changes(found) == [
        [("tool@1", "added")],
        [("rival@1", "added")],
        [("tool@2", "version")],
        [("tool@2", "matrix")],
        [("rival@1", "calls")],
        [("tool@1", "version")],
    ]
    assert found["steps"][2]["cause"]["author"] == "test-contributor"
    assert found["steps"][5]["cause"]["reason"] == "the wrong file"
    assert found["steps"][2]["distances"][0]["method"] == "raw"
    for step in found["steps"]:
        then = history.read("proteomes/cell/comparison/", as_of=step["at"], metric="hellinger")
        assert [row["shares"] for row in step["results"]] == [
            row["estimates"][row["default"]] for row in then["results"]
        ]
        assert step["best"]["shares"] == then["best"]
        assert [one["value"] for one in step["distances"]] == pytest.approx([one["value"] for one in then["distances"]])
    assert (
        history.read("proteomes/cell/timeline/", metric="hellinger", as_of=history.then)["steps"] == found["steps"][:2]
    )


def test_checked_proteins_are_a_step_of_the_best_estimate(two_tools, visitor, cell):
    lab = two_tools
    sheet = lab.create("sheets/", proteome="cell", size=100)
    labels = {id: "membrane" if int(id[1:]) < 500 else "other" for id in sheet["labels"]}
    lab.create(f"sheets/{sheet['id']}/labels/", labels=labels)
    *_, before, after = lab.read("proteomes/cell/timeline/")["steps"]
    best, now = after["best"], lab.read("proteomes/cell/comparison/")
    assert (after["changes"], best["labels"]["checked"], best["shares"]) == ([], 100, now["best"])
    moved = best["shares"]["membrane"]["fraction"] - before["best"]["shares"]["membrane"]["fraction"]
    assert best["largest_move"] == {"name": "membrane", "value": pytest.approx(moved)}
    assert "with 100 checked proteins" in visitor.read(f"{cell}/timeline/")
    assert "is from rival 1, tool 1 and 100 checked proteins." in visitor.read(f"{cell}/class/")
    one = lab.read("proteomes/cell/class/", name="membrane")
    assert (one["best"], one["labels"]) == (best["shares"]["membrane"], best["labels"])
    assert f"Last change: {after['cause']['summary'][:40]}" in visitor.read(f"{cell}/change/")
    last = visitor.table(f"{cell}/timeline/", download="best-over-time.csv")[-1]
    assert float(last[1]) == now["best"]["membrane"]["fraction"]


def test_one_class_carries_the_caveats_of_its_best_estimate(two_tools, visitor, cell):
    sheet = two_tools.create("sheets/", proteome="cell", size=40)
    labels = {id: "other" if place % 2 else "?" for place, id in enumerate(sheet["labels"])}
    two_tools.create(f"sheets/{sheet['id']}/labels/", labels=labels)
    _, best, *_ = visitor.table(f"{cell}/class/", download="class.csv")
    assert best[0] == "Best estimate" and "could not be settled" in best[-1]


@pytest.mark.parametrize(
    ("page", "table", "query"), [("class", "class.csv", {"name": "Nucleus"}), ("change", "shares.csv", {})]
)
def test_a_caveat_of_the_best_estimate_and_of_a_method_is_stated_once(lab, visitor, cell, page, table, query):
    lab.patch("proteomes/cell/", organism="human")
    # Both call a class that humans lack. The partial set is shown, but is not behind the best estimate.
    for ref, scale in (("whole@1", 10), ("part@1", 1)):
        lab.add_version(ref, "localization")
        calls = calls_table(Nucleus=60 * scale, Cytoplasm=40 * scale, Plastid=20 * scale)
        lab.add_set(calls, proteome="cell", version=ref)
    sheet = lab.create("sheets/", proteome="cell", size=40)
    lab.create(f"sheets/{sheet['id']}/labels/", labels=dict.fromkeys(sheet["labels"], "Nucleus"))
    shown = visitor.table(f"{cell}/{page}/", download=table, **query)
    assert "Best estimate" in str(shown)
    assert shown[1][-1].count("a class that the organism lacks") == 1


def test_an_upload_that_only_had_to_say_its_tool_is_no_retry(lab):
    (asked,) = lab.upload({"calls.csv": calls_table(membrane=5, other=5)}, proteome="cell")
    lab.create(f"uploads/{asked['id']}/retry/", version="tool@1")
    (step,) = lab.read("proteomes/cell/timeline/")["steps"]
    assert step["cause"]["summary"] == "Uploaded calls.csv"


def test_a_long_timeline_is_read_in_parts(history, monkeypatch):
    whole = history.read("proteomes/cell/timeline/")
    monkeypatch.setattr(timeline, "STEPS", 4)
    last = history.read("proteomes/cell/timeline/")
    first = history.read("proteomes/cell/timeline/", as_of=last["earlier"])
    assert (first["steps"] + last["steps"], first["earlier"]) == (whole["steps"], None)


def test_a_proteome_whose_sets_are_all_withdrawn_keeps_its_timeline(two_tools, visitor, cell):
    for number in two_tools.sets:
        two_tools.create(f"prediction-sets/{number}/withdraw/", reason="a mix-up")
    assert changes(two_tools.read("proteomes/cell/timeline/"))[2:] == [
        [("tool@1", "removed")],
        [("rival@1", "removed")],
    ]
    assert "a mix-up" in visitor.read(f"{cell}/timeline/")


def test_changed_calls_are_matched_by_id_and_compared_by_class(two_tools, visitor, cell):
    lab = two_tools
    lab.add_version("tool@2")
    rows = [f"P{n},{'TM' if n < 643 else 'other'}\n" for n in range(1, 1999)] + ["P1999,\n", "Q1,TM\n", "Q2,TM\n"]
    lab.add_set("id,location\n" + "".join(reversed(rows)), proteome="cell", version="tool@2")
    found = lab.read("proteomes/cell/changed-calls/", a="tool@1", b="tool@2", page_size=2)
    assert [found[key] for key in ("shared", "changed", "only_a", "only_b")] == [1999, 3, 1, 2]
    assert found["proteins"] == [{"id": f"P{n}", "a": "membrane", "b": "other"} for n in (643, 644)]
    assert lab.client.get(found["next"]).json()["proteins"] == [{"id": "P1999", "a": "other", "b": "no call"}]
    assert [move["proteins"] for move in found["moves"]] == [1354, 642, 2, 1]
    # The page starts with one predictor's last two versions.
    assert visitor.table(f"{cell}/two-versions/", download="changed.csv")[-1] == ["P1999", "other", "no call"]
    *_, (name, a, _, _, b, _, _, difference, *_), _ = visitor.table(f"{cell}/two-versions/", download="difference.csv")
    assert (name, float(difference)) == ("membrane", pytest.approx(float(b) - float(a)))
    assert lab.get("proteomes/cell/changed-calls/", a="tool@1", b="tool@2", as_of=lab.then).status_code == 400


def test_a_step_links_to_its_result_and_to_the_change_between_two_uploads(history, visitor, cell):
    (change,) = history.read("proteomes/cell/timeline/")["steps"][4]["changes"]
    pair = {"a": change["before"], "b": change["after"]}
    page = visitor.get(f"{cell}/timeline/").content.decode()
    assert f"/result/{pair['b']}/change/" in page and f"two-versions/?a={pair['a']}&amp;b={pair['b']}" in page
    found = history.read("proteomes/cell/changed-calls/", **pair)
    assert (found["changed"], found["proteins"][0]) == (50, {"id": "P400", "a": "other", "b": "membrane"})
    _, membrane, _ = visitor.table(f"{cell}/two-versions/", **pair, method="raw", download="difference.csv")
    assert float(membrane[7]) == pytest.approx(50 / 2000)
    assert history.get("proteomes/cell/changed-calls/", **pair, as_of=history.then).status_code == 404
    assert visitor.get(f"{cell}/two-versions/", a=pair["a"], b=10**17).status_code == 404


def test_counts_have_shares_to_compare_but_no_proteins(two_tools, visitor, cell):
    two_tools.add_version("tool@2")
    two_tools.add_set("class,count\nmembrane,500\nother,1500\n", proteome="cell", version="tool@2")
    page = visitor.read(f"{cell}/two-versions/")
    assert "Shares side by side: raw" in page
    assert "is a table of counts, and proteins are joined by their ids" in page


def test_a_leaderboard_ranks_the_approved_matrices_of_one_benchmark(two_tools, contributor):
    lab = two_tools
    for ref in ("best@1", "draft@1", "plant@1"):
        lab.add_version(ref)
    best = lab.add_matrix("best@1", counts=[[4990, 10], [10, 14990]])["id"]
    contributor.add_matrix("draft@1", counts=[[5000, 0], [0, 15000]])
    lab.add_matrix("plant@1", organisms=["plants"])
    board = lab.read(f"leaderboards/{best}/")
    assert [(row["version"], row["accuracy"]["value"]) for row in board["matrices"]] == [
        ("best@1", 0.999),
        ("tool@1", 0.9225),
        ("rival@1", 0.9225),
    ]
    assert board["same_sizes"]
    assert [row["version"] for row in lab.read(f"leaderboards/{best}/", as_of=lab.then)["matrices"]] == [
        "tool@1",
        "rival@1",
    ]
    listed = [one for one in lab.read("leaderboards/")["results"] if one["benchmark"] == "simulated"]
    assert [(one["entries"], one["best"]) for one in listed] == [(3, "best@1"), (1, "plant@1")]
    lab.add_matrix("draft@1", counts=[[5, 0], [0, 15]])
    assert not lab.read(f"leaderboards/{best}/")["same_sizes"]


def test_performance_follows_the_versions_not_the_order_of_entry(lab):
    for ref in ("tool@10", "tool@2"):
        lab.add_matrix(lab.add_version(ref))
    rows = lab.read("predictors/tool/performance/")["matrices"]
    assert [row["version"] for row in rows] == ["tool@2", "tool@10"]
    assert rows[0]["classes"]["membrane"]["recall"]["value"] == PAPER["counts"][0][0] / 5000
