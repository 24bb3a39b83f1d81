"""Contrasts and rules in the command, REST and the admin. All calls here are simulated."""

import csv
import json

import pandas as pd
import pytest
from django.utils import timezone

import protcensus
from config.cli import main
from distributions.services.uploads import sets
from tests.config.running import codes
from tests.lab import attached, calls_table, ok, work
from tests.studies import done, edit, refusal, rows_of, table
from tests.visitor import Visitor, text_of

MEMBRANE = {"p1": 300, "p2": 320, "p3": 290, "c1": 150, "c2": 170, "c3": 145}
FILES = {f"{name}.csv": calls_table(membrane=count, other=1000 - count) for name, count in MEMBRANE.items()}
MANIFEST = "file,proteome,version,organism,group\n" + "".join(
    f"{name}.csv,{name},tmhmm@2.0,human,{'pathogens' if name[0] == 'p' else 'commensals'}\n" for name in MEMBRANE
)
LISTED = [f"P{number}" for number in range(240, 340)]
SECRETED = "Extracellular if signalp = Signal peptide and not tmhmm = TM"


@pytest.fixture
def folder(tmp_path):
    for name, text in {**FILES, "genomes.csv": MANIFEST, "ids.txt": "\n".join([*LISTED, "Q404"])}.items():
        (tmp_path / name).write_text(text)
    return tmp_path


@pytest.fixture
def genomes(contributor):
    assert {upload["status"] for upload in contributor.upload(FILES, manifest=MANIFEST)} == {"done"}
    return contributor


def command(capsys, *arguments):
    assert main(["contrast", *map(str, arguments)]) == 0
    return capsys.readouterr().out


def test_every_interface_gives_the_same_numbers(genomes, viewer, folder, capsys):
    tool = {"version": "tmhmm@2.0", "organism": "human"}
    options = ["--version", "tmhmm@2.0", "--organism", "human", "--json"]
    p1, c1, ids, manifest = (folder / name for name in ("p1.csv", "c1.csv", "ids.txt", "genomes.csv"))
    cases = [
        (
            protcensus.contrast(manifest=manifest),
            ["--manifest", manifest],
            {"group_a": "pathogens", "group_b": "Commensals"},
        ),
        (protcensus.contrast(p1, c1, **tool), [p1, c1], {"a": "p1", "b": "c1"}),
        (protcensus.contrast(p1, subset=ids, **tool), [p1, "--subset", ids], {"a": "p1", "subset": [*LISTED, "Q404"]}),
    ]
    for python, arguments, query in cases:
        assert python.corrected and python.differences["membrane"].differs
        others = json.loads(command(capsys, *arguments, *options)), viewer.read("contrast/", **query)
        for other in (*others, ok(viewer.post("contrast/", **query))):
            for field in ("differences", "ratios", "not_found", "design"):
                assert other[field] == python.to_json()[field]


def test_one_file_under_two_names_differs_from_itself_by_exactly_nothing(genomes, folder):
    genomes.add_set(FILES["p1.csv"], proteome="copy", version="tmhmm@2.0", organism="human")
    (folder / "copy.csv").write_text(FILES["p1.csv"])
    python = protcensus.contrast(folder / "p1.csv", folder / "copy.csv", version="tmhmm@2.0", organism="human")
    assert genomes.read("contrast/", a="p1", b="copy")["differences"] == python.to_json()["differences"]
    assert python.differences["membrane"].high == 0


def test_from_a_manifest_to_a_figure(folder, capsys):
    printed = command(capsys, "--manifest", folder / "genomes.csv", "--out", folder / "out")
    assert printed.startswith("The share is larger in pathogens than in commensals for membrane (+1")
    (row, _) = csv.DictReader((folder / "out/differences.csv").open())
    assert (row["a"], row["class"], row["differs"]) == ("pathogens", "membrane", "True")
    for name in ("differences.csv", "differences.svg", "contrast-methods.txt"):
        assert "Related genomes are not" in (folder / "out" / name).read_text()


def test_stored_groups_need_no_file_and_follow_the_past(genomes, curator, monkeypatch, django_assert_max_num_queries):
    query = {"group_a": "pathogens", "group_b": "commensals"}
    before, then = curator.read("contrast/", **query), timezone.now().isoformat()
    edit(curator, "proteomes/p3/", group="commensals")
    curator.create("proteomes/", slug="empty", name="No calls yet", group="pathogens")
    monkeypatch.setattr(sets, "local_copy", None)
    with django_assert_max_num_queries(16):
        after = curator.read("contrast/", **query)
    assert [[one["name"] for one in after[side]["proteomes"]] for side in "ab"] == [
        ["p1", "p2"],
        ["c1", "c2", "c3", "p3"],
    ]
    assert after["notes"][0]["message"] == "Left out, for having no such result: No calls yet."
    assert curator.read("contrast/", **query, as_of=then) == before


def test_rest_refuses_with_the_cause(genomes):
    causes = {
        "give `a` and `b`": {"a": "p1"},
        "p1 cannot be in both groups": {"a": ["p1", "p2"], "b": ["p1", "c1"]},
        "'group A' has only one proteome": {"a": "p1", "b": ["c2", "c1"]},
        "phobius@1.01 has no result": {"a": "p1", "b": "c1", "version": "phobius@1.01"},
        "no result in the scheme 'localization'": {"a": "p1", "b": "c1", "scheme": "localization"},
    }
    for cause, query in causes.items():
        assert cause in refusal(genomes, "contrast/", **query)
    assert genomes.get("contrast/", group_a="pathogens", group_b="nobody").status_code == 404
    assert genomes.read("contrast/", a="p1", b="p1")["differences"]["membrane"]["high"] == 0
    assert "Fisher" in genomes.get("contrast/download/", a="p1", b="c1", file="contrast-methods.txt").content.decode()


def test_the_pages_give_the_verdict_and_their_downloads(genomes, viewer):
    visitor, larger = Visitor(viewer), "The share is larger in"
    assert "pathogens (3)" in visitor.read("compare-groups/")
    assert f"{larger} pathogens than in commensals" in visitor.read(
        "compare-groups/", group_a="pathogens", group_b="commensals"
    )
    assert f"{larger} p1 than in c1" in visitor.read("compare-groups/two/", a="p1", b="c1")
    ticked = visitor.post("compare-groups/chosen/", a=["p1", "p2", "p3"], b=["c1", "c2", "c3"], group_a="<b>ill")
    assert f"{larger} <b>ill than in group B" in text_of(ticked)
    pasted = visitor.post("compare-groups/list/", a="p1", ids=", ".join([*LISTED, "Q404"]))
    sent = visitor.post("compare-groups/list/", a="p1", file=attached("up.csv", "\n".join(["id", *LISTED, "Q404"])))
    for page in (pasted, sent):
        assert f"{larger} the list than in the rest for membrane" in text_of(
            page
        ) and "and left out: 'Q404'" in text_of(page)
        assert '<input type="hidden" name="ids" value="P240\nP241' in page.content.decode()
    download = visitor.post("compare-groups/list/?download=not-found.csv", a="p1", ids="P1\nQ404")
    assert rows_of(download) == [{"Id": "Q404"}]
    assert "Paste the list's ids" in text_of(visitor.post("compare-groups/list/", a="p1"))


def test_across_proteomes_leads_with_one_class_where_there_are_two(genomes):
    figure, *_ = Visitor(genomes).get("across-proteomes/", method="raw").context["charts"]
    dots = [(dot["row"], dot["value"]) for dot in figure.spec["data"]["values"]]
    assert dots == [(name, MEMBRANE[name] / 1000) for name in sorted(MEMBRANE, key=MEMBRANE.get, reverse=True)]


def add_tools(lab, proteome, peptides, listed=200):
    """The first `peptides` of 200 proteins have a signal peptide, and every fourth a helix."""
    signal = {f"P{number}": "SP" if number < peptides else "other" for number in range(200)}
    helix = {f"P{number}": "other" if number % 4 else "TM" for number in range(listed)}
    for ref, calls in (("signalp@4.1", signal), ("tmhmm@2.0", helix)):
        lab.add_set(table(calls), proteome=proteome, version=ref, organism="gram-positive")


def test_a_rule_is_a_predictor_like_any_other(curator):
    add_tools(curator, "one", 80, listed=196)
    built = done(curator, "ensembles/", slug="secretome", name="Secretome", method="rule", rule=SECRETED)
    address = f"ensembles/{built['ensemble']}/"
    add_tools(curator, "two", 20)
    ensemble = curator.read(address)
    assert ensemble["rule"] == "Extracellular if signalp@4.1 = Signal peptide and not tmhmm@2.0 = membrane"
    one, two = ensemble["applied"]
    assert [(step["removed"], step["left"]) for step in one["steps"]] == [(4, 196), (116, 80), (20, 60)]
    meeting = rows_of(curator.get(f"{address}list/two/"))
    assert [row["id"] for row in meeting] == [f"P{number}" for number in range(20) if number % 4]
    raw = curator.result(one["prediction_set"])
    assert (raw["default"], raw["uncalled"]) == ("raw", 4)
    assert raw["estimates"]["raw"]["Extracellular"]["fraction"] == pytest.approx(60 / 196)
    query = {"a": "one", "b": "two", "version": "secretome@1"}
    assert curator.read("contrast/", **query)["differences"]["Extracellular"]["value"] == pytest.approx(
        60 / 196 - 0.075
    )

    curator.add_version("ref@1", "bacterial-localization", kind="experimental")
    truth = {f"P{number}": "Secreted" if number < 70 else "Cytoplasm" for number in range(200)}
    reference = curator.add_set(table(truth), proteome="one", version="ref@1")
    done(curator, "benchmarks/", name="Simulated", predictions=one["prediction_set"], reference=reference)
    assert curator.result(two["prediction_set"])["default"] == "robust"
    contrast = curator.read("contrast/", **query)
    assert contrast["corrected"] and "signalp@4.1 = Signal peptide" in contrast["tools"][0]["description"]

    curator.create(f"{address}retire/", reason="Tried")
    assert curator.get(f"{address}list/two/").status_code == 404


def test_every_interface_says_that_the_calls_are_too_few_for_a_proteome(curator):
    add_tools(curator, "one", 80)
    add_tools(curator, "two", 20)
    done(curator, "ensembles/", slug="secretome", name="Secretome", method="rule", rule=SECRETED)
    ids = [f"P{number}" for number in range(200)]
    calls = pd.DataFrame({"signalp": ["SP", "other"] * 100, "tmhmm": "other"}, ids)
    stated = {"organism": "gram-positive", "version": "signalp@4.1"}
    ruled = stated | {"version": ["signalp@4.1", "tmhmm@2.0"], "rule": SECRETED}
    for found in (
        curator.read("contrast/", a="one", b="two", version="signalp@4.1"),
        curator.read("contrast/", a="one", subset=ids[:50], version="secretome@1"),
        protcensus.contrast(calls["signalp"], calls["signalp"][:150], **stated).to_json(),
        protcensus.contrast(calls, subset=ids[:50], **ruled).to_json(),
        protcensus.correct(calls, **ruled).to_json()["results"][-1],
    ):
        assert "few-proteins" in codes(found)


def test_a_rule_repeats_the_caveats_of_its_members_calls(curator, tmp_path):
    record = "Name=P{}\tSP='NO' D=0.1 D-cutoff=0.450 Networks=SignalP-noTM\n"
    (path := tmp_path / "signalp.txt").write_text("".join(map(record.format, range(3))))
    curator.add_set(path.read_text(), proteome="one", organism="human")
    done(curator, "ensembles/", slug="mine", name="Mine", method="rule", rule=(rule := "signalp@4.1 = SP"))
    caveat = "signalp@4.1: The tool's version was assumed."
    assert caveat in curator.get("proteomes/one/download/", scheme="mine", file="shares.csv").content.decode()
    assert caveat in protcensus.correct(path, rule=rule).methods_text()
    assert caveat not in protcensus.correct(path, rule=rule, version="4.1").methods_text()


def test_a_checked_sample_corrects_a_rule(curator):
    add_tools(curator, "one", 80)
    done(curator, "ensembles/", slug="secretome", name="Secretome", method="rule", rule=SECRETED)
    sheet = curator.create("sheets/", proteome="one", scheme="secretome", size=150)
    labels = {id: "Extracellular" if int(id[1:]) < 100 else "other" for id in sheet["labels"]}
    curator.create(f"sheets/{sheet['id']}/labels/", labels=labels)
    best = curator.read("proteomes/one/comparison/", scheme="secretome")["best"]["Extracellular"]
    assert 60 / 200 < best["low"] < 100 / 200 < best["high"] < 0.6


def test_a_manifest_gives_a_rule_each_proteomes_files(tmp_path, capsys):
    rows = ["file,proteome,group,version"]
    for name, peptides in {"a1": 80, "a2": 84, "b1": 20, "b2": 24}.items():
        (tmp_path / f"{name}.sp").write_text(calls_table(SP=peptides, other=200 - peptides))
        (tmp_path / f"{name}.tm").write_text(calls_table(TM=10, other=190))
        rows += [f"{name}.sp,{name},{name[0]},signalp@4.1", f"{name}.tm,{name},,tmhmm@2.0"]
    (tmp_path / "genomes.csv").write_text("\n".join(rows))
    found = json.loads(command(capsys, "--manifest", tmp_path / "genomes.csv", "--rule", SECRETED, "--json"))
    assert [found[side]["shares"]["Extracellular"]["fraction"] for side in "ab"] == pytest.approx([0.36, 0.06])
    assert (found["corrected"], found["differences"]["Extracellular"]["differs"]) == (False, True)


def test_a_rule_in_the_admin(contributor):
    add_tools(contributor, "one", 80)
    visitor, form = Visitor(contributor), "distributions/ensemble/rule/"
    assert "tmhmm@2.0" in visitor.read(form)
    assert "has no class 'Golgi'" in visitor.refused(form, name="Mine", rule="tmhmm = Golgi")
    page = visitor.do(form, name="Mine", rule="signalp = signal peptide and not tmhmm = TM")
    work()
    _, row = visitor.table(page, download="steps.csv")
    assert row[:6] == ["one", "200", "0", "120", "20", "60"]
    assert len(visitor.table(page.replace("change/", "list/one/"))) == 61
    assert "already a" in visitor.refused(form, name="Mine", rule="tmhmm = TM")


def test_a_request_for_a_rule_is_checked(contributor, viewer):
    request = {"slug": "mine", "name": "Mine", "method": "rule", "rule": "tmhmm = TM"}
    causes = {
        "'signalp' in the rule could be any of": {"rule": "signalp = SP"},
        "no predictor's short name": {"rule": "guess = SP"},
        "members are computational": {"rule": "uniprot = Nucleus"},
        "no other method takes one": {"method": "vote"},
        "takes no `scheme`": {"scheme": "membrane"},
        "does not name 'signalp@4.1'": {"members": ["signalp@4.1"]},
    }
    for cause, fields in causes.items():
        assert cause in refusal(contributor, "ensembles/", **request | fields)
    assert viewer.post("ensembles/", **request).status_code == 403


def test_a_rule_cannot_ask_an_old_signalp_for_kinds_of_peptide(contributor):
    request = {"slug": "mine", "name": "Mine", "method": "rule"}
    assert "has no class 'Sec/SPII'" in refusal(contributor, "ensembles/", **request, rule="signalp@4.1 = Sec/SPII")
    done(contributor, "ensembles/", **request, rule="signalp@5.0 = Sec/SPII")


def test_plain_counts_claim_no_interval(folder, capsys):
    files = folder / "p1.csv", folder / "c1.csv"
    assert "95%" not in command(capsys, *files, "--out", folder / "out")
    with (folder / "out" / "differences.csv").open() as table:
        row = next(row for row in csv.DictReader(table) if row["class"] == "membrane")
    assert [row[name] for name in ("difference", "low", "high", "ratio_low", "ratio_high")] == ["0.15", "", "", "", ""]
    shown = protcensus.contrast(*files)._repr_html_()
    assert "95%" not in shown
    assert all(text in shown for text in ("30.0%", "15.0%", "+15.0 pt", "2.00"))
