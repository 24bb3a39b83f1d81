"""A mend is shown before it changes anything. The run is simulated, in chunks of 50, 50 and 14 proteins."""

import io
import re

import pandas as pd
import pytest

from distributions.models import Part, Upload
from tests.distributions.test_batches import zipped
from tests.distributions.test_repairs import BROKEN, HERE, RUN, Y1, Y2, Y3, holds, ids, repair, waiting
from tests.lab import attached, calls_table, ok, work
from tests.visitor import Visitor


@pytest.fixture(params=["contributor", "curator"])
def member(request, lab):
    return request.getfixturevalue(request.param)


def preview(visitor, upload, content, name="mended.csv"):
    return visitor.do(f"distributions/upload/{upload}/mend/", file=attached(name, content))


def state(lab):
    return holds(), waiting(lab), list(Part.objects.values())


def test_a_failed_chunk_s_mend_shows_the_whole_run_first(lab, member):
    visitor = Visitor(member)
    _, y2, _ = ids(member.upload({"run.zip": zipped(RUN | {"y2.csv": BROKEN})}, **HERE))
    before = state(lab)
    broken = preview(visitor, y2, BROKEN + "9")
    assert "mended.csv: Line 52" in visitor.read(broken)
    assert "Nothing has changed" in visitor.refused(broken, reason="all the same")
    first, second = (preview(visitor, y2, Y2) for _ in range(2))
    assert "Afterwards from mended.csv, y1.csv, y3.csv 0 114" in visitor.read(first)
    assert state(lab) == before
    assert visitor.do(first, reason="a test") == visitor.do(second, reason="twice")
    assert (holds(), waiting(lab), Part.objects.count()) == (114, [], 3)
    mended = Upload.objects.filter(filename="mended.csv", step="done").get().pk
    assert [repair(member, mended, "undo") for _ in range(2)] == [{"cell": 0}, {"cell": 114}]


def test_a_stored_file_s_mend_is_shown_done_and_undone(lab, member):
    visitor = Visitor(member)
    _, y2, _ = ids(member.upload(RUN, **HERE))
    assert "one call in y1.csv" in visitor.read(preview(visitor, y2, calls_table(other=50)))
    shown = preview(visitor, y2, calls_table(50, other=45))
    assert "114 109" in visitor.read(shown) and holds() == 114
    visitor.do(shown, reason="five were contaminants")
    assert holds() == 109
    assert "five were contaminants" in visitor.read(f"distributions/batch/{Upload.objects.first().batch_id}/change/")
    assert repair(member, y2, "undo") == {"cell": 114}


def test_a_preview_names_the_other_chunk_that_is_still_broken(lab):
    visitor = Visitor(lab)
    y1, *_ = ids(lab.upload(RUN | {"y1.csv": Y1 + "P", "y2.csv": BROKEN}, **HERE))
    shown = preview(visitor, y1, Y1)
    assert "y2.csv: Line 52" in visitor.read(shown) and "0 0" in visitor.read(shown)
    copy = Upload.objects.filter(filename="y2.csv").last().pk
    assert "only a preview's copy" in lab.post(f"uploads/{copy}/retry/").content.decode()
    visitor.do(shown, reason="a test")
    shown = preview(visitor, Upload.objects.filter(filename="y2.csv").last().pk, Y2)
    assert "0 114" in visitor.read(shown)
    visitor.do(shown, reason="a test")
    assert (holds(), waiting(lab)) == (114, [])


def test_a_chunk_that_is_given_up_on_meanwhile_makes_a_new_preview(lab):
    visitor = Visitor(lab)
    y1, y2, _ = ids(lab.upload(RUN | {"y2.csv": BROKEN}, **HERE))
    shown = preview(visitor, y2, Y2)
    visitor.do(f"distributions/upload/{y1}/dismiss/")
    again = visitor.get(visitor.do(shown, reason="a test")).url
    assert "0 64" in visitor.read(again) and holds() == 0


def test_a_mended_archive_is_previewed_over_rest_and_makes_no_proteome(lab):
    files = {"a.csv": Y1, "b.csv": Y3}
    (failed,) = ids(lab.upload({"all.zip": zipped(files)[:-30]}, proteome_per_file=True, version="tool@1"))
    fields = {"file": attached("all.zip", zipped(files)), "preview": True}
    number = ok(lab.client.post(f"/api/v1/uploads/{failed}/mend/", fields))["id"]
    work()
    batch = lab.read(f"batches/{number}/")
    assert {one["proteome"]: one["proteins"] for one in batch["holdings"]} == {"a": 50, "b": 14}
    assert {one["status"] for one in batch["uploads"]} == {"previewed"}
    assert (lab.read("proteomes/")["count"], waiting(lab)) == (1, ["all.zip"])


def asked(visitor, shown):
    """Where the question of a preview is answered."""
    page = visitor.get(shown).content.decode()
    assert 'id="confirm"' not in page and "Nothing has changed" in visitor.refused(shown, reason="too soon")
    return re.search(r'href="(\S+/retry/)"', page)[1]


@pytest.mark.parametrize("meanwhile", [False, True])
def test_a_mend_that_needs_its_version_is_shown_after_the_answer(lab, member, meanwhile):
    visitor = Visitor(member)
    (failed,) = ids(member.upload({"y2.csv": ""}, proteome="cell"))
    before, first = state(lab), preview(visitor, failed, Y2)
    shown = visitor.get(visitor.do(asked(visitor, first), proteome="cell", version="tool@1")).url
    assert "Afterwards from mended.csv 0 50" in visitor.read(shown)
    assert state(lab) == before and visitor.get(visitor.get(first).url).url == shown
    if meanwhile:
        member.upload({"y3.csv": Y3}, **HERE)
        again = visitor.get(visitor.do(shown, reason="a test")).url
        answered = visitor.do(asked(visitor, again), proteome="cell", version="tool@1", existing="add")
        shown = visitor.get(answered).url
        assert "14 64" in visitor.read(shown) and holds() == 14
    visitor.do(shown, reason="a test")
    assert (holds(), waiting(lab)) == (64 if meanwhile else 50, [])


def test_a_stored_file_s_mend_keeps_the_sheet_that_was_named(lab, tmp_path):
    visitor = Visitor(lab)
    _, y2, _ = ids(lab.upload(RUN, **HERE))
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for name, table in {"old": Y2, "new": calls_table(50, other=45)}.items():
            pd.read_csv(io.StringIO(table)).to_excel(book, sheet_name=name, index=False)
    first = preview(visitor, y2, (tmp_path / "book.xlsx").read_bytes(), "book.xlsx")
    shown = visitor.get(visitor.do(asked(visitor, first), sheet="new", **HERE)).url
    assert "114 109" in visitor.read(shown) and holds() == 114
    visitor.do(shown, reason="a test")
    assert holds() == 109
    assert repair(lab, y2, "undo") == {"cell": 114}
