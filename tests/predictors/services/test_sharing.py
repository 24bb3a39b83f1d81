"""The other lab is this registry, in a transaction that is rolled back once it has been exported."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from django.core.management import call_command
from django.db import connections, transaction

from predictors.catalogue import parse, shipped
from predictors.domain.errors import InputError
from predictors.models import ConfusionMatrix, Event, Predictor, Version
from predictors.services import snapshot
from predictors.services.catalogue_rows import entries_of
from predictors.services.loading import load_catalogue
from tests.lab import PAPER, attached, calls_table, ok, work

OTHER_COUNTS = [[4000, 10], [1000, 14990]]


@pytest.fixture
def theirs(curator, contributor, tmp_path):
    """An export with a scheme, a predictor and a matrix of the other lab's own."""
    with transaction.atomic():
        curator.create("schemes/", slug="size", name="Size", classes=[{"name": "small"}, {"name": "large"}])
        curator.add_version("ruler@1", scheme="size")
        curator.add_matrix("ruler@1", predicted=["small", "large"], observed=["small", "large"])
        curator.add_version("tool@1")
        curator.add_matrix("tool@1", counts=OTHER_COUNTS)
        contributor.add_matrix("tool@1", benchmark="still a draft")
        call_command("export", tmp_path / "theirs.json")
        transaction.set_rollback(True)
    return tmp_path / "theirs.json"


def rewrite(path, change):
    document = json.loads(path.read_text())
    change(document)
    path.write_text(json.dumps(document))


def named(entries, slug):
    return next(entry for entry in entries if entry["slug"] == slug)


def matrices(ref):
    return list(ConfusionMatrix.objects.filter(version__ref=ref).values_list("status", "counts", "catalogue_name"))


def test_a_new_registry_exports_the_shipped_catalogue(db, capsys):
    # As in the real command, the registry has not been read yet, and the thread's connection is in no transaction.
    snapshot._read.cache_clear()
    with ThreadPoolExecutor(1) as thread:
        export = thread.submit(call_command, "export")
        thread.submit(connections.close_all)
    export.result()
    exported = parse(json.loads(capsys.readouterr().out))
    assert {e.key: e.fields for e in entries_of(exported)} == {e.key: e.fields for e in entries_of(shipped())}
    assert {name: entry.matrix for name, entry in exported.matrices.items()} == {
        name: entry.matrix for name, entry in shipped().matrices.items()
    }


def test_approved_matrices_arrive_and_a_second_import_changes_nothing(theirs, curator, capsys):
    call_command("import", theirs)
    assert matrices("tool@1") == [("approved", OTHER_COUNTS, "")]
    curator.create("proteomes/", slug="cell", name="A cell")
    number = curator.add_set(calls_table(small=6450, large=13550), proteome="cell", version="ruler@1")
    assert curator.result(number)["estimates"]["ratio"]["small"]["fraction"] == pytest.approx(0.25)

    curator.create(f"matrices/{ConfusionMatrix.objects.last().pk}/retract/", reason="not for us")
    events = Event.objects.count()
    call_command("import", theirs)
    assert capsys.readouterr().out.endswith("Nothing in it is new.\n")
    assert Event.objects.count() == events and matrices("tool@1") == [("retracted", OTHER_COUNTS, "")]
    assert not load_catalogue(shipped())


def test_a_matrix_for_a_version_that_is_here_is_a_draft_and_changes_no_number(theirs, lab, capsys):
    lab.add_matrix("tool@1")
    number = lab.add_set(calls_table(membrane=30, other=70), proteome="cell", version="tool@1")
    before = lab.result(number)
    call_command("import", theirs)
    work()
    assert "A draft until a curator approves it" in capsys.readouterr().out
    assert matrices("tool@1") == [("approved", PAPER["counts"], ""), ("draft", OTHER_COUNTS, "")]
    assert lab.result(number) == before


def test_another_thing_of_the_same_name_stops_the_import_or_is_left_out(theirs, curator, capsys):
    curator.create("schemes/", slug="size", name="Size", classes=[{"name": n} for n in ("small", "medium", "large")])
    with pytest.raises(InputError, match=r"nothing was imported.*the scheme 'size' differs in its classes"):
        call_command("import", theirs)
    assert not Predictor.objects.filter(slug__in=["tool", "ruler"])

    call_command("import", theirs, "--skip-different")
    assert [row.slug for row in Predictor.objects.filter(slug__in=["tool", "ruler"])] == ["tool"]
    assert "Left out: the predictor 'ruler', which needs" in capsys.readouterr().out


def test_a_changed_matrix_is_not_taken_for_the_shipped_one_of_its_name(theirs):
    def change(document):
        document["matrices"][0]["counts"][0][0] += 1

    rewrite(theirs, change)
    with pytest.raises(InputError, match=f"'{next(iter(shipped().matrices))}' has other counts"):
        call_command("import", theirs)


def test_their_label_rules_do_not_change_what_ours_mean(theirs, lab):
    swapped = [
        {"scheme": "membrane", "labels": [a], "classes": [b]} for a, b in (PAPER["observed"], PAPER["observed"][::-1])
    ]
    rewrite(theirs, lambda document: named(document["predictors"], "tool")["versions"][0].update(rules=swapped))
    with pytest.raises(InputError, match=r"has a rule there and none here.*labels that mean something else here"):
        call_command("import", theirs)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"name": "x" * 300}, "the predictor 'tool' cannot be stored: name"),
        ({"name": "a\0b"}, "U.0000"),
        ({"name": "\ud800"}, "U.D800"),
        ({"scheme": "absent"}, "not a known scheme"),
        ({"versions": [{"version": "1", "linked_to": "tool@1"}]}, "linked to itself"),
    ],
)
def test_a_bad_file_is_refused_whole(theirs, change, cause):
    rewrite(theirs, lambda document: named(document["predictors"], "tool").update(change))
    with pytest.raises(InputError, match=cause):
        call_command("import", theirs)
    assert not Predictor.objects.filter(slug="ruler")


def test_export_overwrites_nothing(theirs):
    with pytest.raises(InputError, match="exists"):
        call_command("export", theirs)


@pytest.mark.parametrize("has_sizes", [True, False])
def test_counts_of_100_are_doubted_after_an_import_only_if_they_were_before(curator, tmp_path, has_sizes):
    table = "predicted/observed,membrane,other\nmembrane,90,20\nother,10,80\nn,100,100\n"
    with transaction.atomic():
        fields = {"version": curator.add_version("own@1"), "benchmark": "simulated", "source": "a test"}
        if has_sizes:
            ok(
                curator.client.post(
                    "/api/v1/matrices/", fields | {"file": attached("m.csv", table), "rows": "predicted"}
                )
            )
        else:
            curator.add_matrix("own@1", counts=[[90, 20], [10, 80]])
        call_command("export", tmp_path / "theirs.json")
        transaction.set_rollback(True)
    call_command("import", tmp_path / "theirs.json")
    assert matrices("own@1") == [("approved", [[90, 20], [10, 80]], "")]
    curator.create("proteomes/", slug="cell", name="A cell")
    number = curator.add_set(calls_table(membrane=30, other=70), proteome="cell", version="own@1")
    assert ("maybe-percentages" in str(curator.result(number)["notes"])) != has_sizes


def test_a_matrix_whose_label_has_a_meaning_only_in_its_organism_arrives(curator, tmp_path):
    with transaction.atomic():
        ref = curator.add_version("own@1")
        curator.create(
            "label-rules/", version=ref, scheme="membrane", label="in", classes=["membrane"], organism="plants"
        )
        curator.add_matrix(ref, predicted=["in", "other"], organisms=["plants"])
        call_command("export", tmp_path / "theirs.json")
        transaction.set_rollback(True)
    call_command("import", tmp_path / "theirs.json")
    assert matrices(ref) == [("approved", PAPER["counts"], "")]


def test_the_manuals_example_can_be_imported(db, tmp_path):
    manual = (Path(__file__).parents[3] / "docs" / "catalogue.md").read_text()
    (tmp_path / "example.toml").write_text(manual.split("```toml")[1].split("```")[0])
    call_command("import", tmp_path / "example.toml")
    assert matrices("example@1.0") == [("approved", [[40, 15], [10, 935]], "")]


def test_a_loop_of_links_from_an_earlier_release_is_named_and_not_exported(curator, tmp_path):
    version = Version.objects.get(ref=curator.add_version("tool@1"))
    Version.objects.filter(pk=version.pk).update(linked_to=version)
    curator.add_version("later@1")  # The registry is read again.
    with pytest.raises(InputError, match="tool@1 is linked to itself"):
        call_command("export", tmp_path / "ours.json")
    assert not (tmp_path / "ours.json").exists()
