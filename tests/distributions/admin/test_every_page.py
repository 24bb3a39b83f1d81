"""What holds for every list and row page: users' text stays text, and size costs no queries."""

import pytest
from django.contrib import admin
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from distributions.models import Batch, PredictionSet, Proteome, Result, Upload
from predictors.admin.base import url_of
from tests.lab import calls_table
from tests.visitor import Visitor

pytestmark = pytest.mark.slow

MARKUP = "=1+1 <blink x='1'>"
FILE = "=it's <blink>.csv"


def lists():
    return [url_of(model) for model in admin.site._registry]


def rows():
    newest = (model.objects.order_by("pk").last() for model in admin.site._registry)
    return [url_of(type(row), row.pk) for row in newest if row]


def fill(lab, contributor, number):
    """One more of everything, named in markup and formulas."""
    slug, classes = f"thing{number}", [MARKUP, "other"]
    lab.create("organisms/", slug=slug, name=f"{MARKUP} {number}")
    lab.create("schemes/", slug=slug, name=MARKUP + slug, classes=[{"name": name} for name in classes])
    lab.create("predictors/", slug=slug, name=MARKUP + slug, scheme=slug)
    lab.create("proteomes/", slug=slug, name=MARKUP)
    ref, names = lab.add_version(f"{slug}@1"), {"predicted": classes, "observed": classes, "benchmark": MARKUP}
    first = lab.add_matrix(ref, **names, source=MARKUP)["id"]
    lab.upload({FILE: calls_table(**{MARKUP: 3, "other": 5})}, proteome=slug, version=ref)
    lab.upload({FILE: calls_table(**{"<blink>": 3})}, proteome=slug, version="tool@1")
    lab.upload({FILE: "id,<blink>,b\nP1,other,other\n"}, proteome="cell")
    Visitor(lab).do("distributions/pin/add/", matrix=first, proteome="cell", reason=MARKUP)
    contributor.add_matrix(ref, **names, supersedes=first, counts=[[5, 1], [1, 5]])


@pytest.mark.parametrize("role", ["curator", "viewer"])
def test_every_page_opens_and_shows_text_as_text(lab, contributor, role, request):
    fill(lab, contributor, 0)
    visitor = Visitor(request.getfixturevalue(role))
    pages = ["/admin/", *lists(), *rows(), *(url_of(Batch, batch.pk) for batch in Batch.objects.all())]
    if role == "curator":
        undo = f"/admin/distributions/predictionset/{PredictionSet.objects.last().pk}"
        pages += [
            *("/admin/upload/", "/admin/labels/tool@1/membrane/", "/admin/organism-of/thing0/"),
            *("/admin/predictors/confusionmatrix/add/", "/admin/distributions/pin/add/"),
            *(f"{undo}/move/", f"{undo}/withdraw/", f"/admin/distributions/upload/{Upload.objects.last().pk}/retry/"),
        ]
    shown = 0
    for address in pages:
        response = visitor.client.get(address, follow=True)
        refused = role == "viewer" and "/user/" in address
        assert response.status_code == (403 if refused else 200), address
        assert b"<blink" not in response.content, address
        shown += b"&lt;blink" in response.content
    assert shown > len(pages) / 2


def test_every_list_is_a_safe_csv_that_follows_its_filters(lab, contributor):
    fill(lab, contributor, 0)
    visitor = Visitor(lab)
    tables = {
        model._meta.model_name: visitor.table(f"csv/{model._meta.label_lower}/") for model in admin.site._registry
    }
    cells = [cell for table in tables.values() for row in table for cell in row]
    assert not [cell for cell in cells if cell.startswith("=") or "<a " in cell or "<span" in cell]
    assert tables["predictionset"][-1][:4] == ["thing0@1", f"'{MARKUP}", "8", "current"]
    assert len(tables["labelrule"]) > admin.site._registry[Upload].list_per_page
    assert [row[:2] for row in visitor.table("csv/distributions.upload/", outcome="open")[1:]] == [
        [f"'{FILE}", "failed"]
    ]


def test_queries_do_not_grow_with_the_registry(lab, contributor):
    visitor = Visitor(lab)

    def queries():
        counts = []
        visitor.get("")  # reads the registry once
        for address in ["/admin/", "/admin/upload/", *lists(), url_of(Batch, batch.pk)]:
            with CaptureQueriesContext(connection) as seen:
                visitor.get(address)
            counts.append((address.replace(str(batch.pk), ""), len(seen)))
        return counts

    for number, files in enumerate((1, 6)):
        for more in range(1 + 2 * number):
            fill(lab, contributor, f"{number}{more}")
        calls = {f"p{number}{n}.csv": calls_table(membrane=2, other=3) for n in range(files)}
        lab.upload(calls, proteome_per_file=True, version="tool@1")
        batch = Batch.objects.first()
        if not number:
            few = queries()
    assert queries() == few


@pytest.mark.parametrize("row", ["distributions/batch", "distributions/predictionset", "predictors/confusionmatrix"])
def test_a_row_that_is_not_there_is_not_found(viewer, row):
    for number in ("999999", "x", "9" * 30):
        assert Visitor(viewer).get(f"{row}/{number}/change/").status_code == 404


def test_an_unknown_address_and_a_stale_form_lead_back_home(viewer):
    lost, stale = Visitor(viewer).get("nothing/"), Client(enforce_csrf_checks=True).post("/admin/login/")
    assert (lost.status_code, stale.status_code) == (404, 403)
    assert all('href="/admin/"' in response.text for response in (lost, stale))


def test_a_downloaded_figure_says_what_its_bars_are(lab):
    lab.create("proteomes/", slug="large", name="Large", size=1000)
    number = lab.add_set(calls_table(membrane=30, other=70), proteome="large", version="tool@1")

    def figure():
        return Visitor(lab).get(url_of(Result, lab.result(number)["id"]), download="shares.svg").text

    assert all(words in figure() for words in ("Raw shares (not corrected)", "Share of a partial set"))
    lab.add_matrix("tool@1")
    assert all(words in figure() for words in ("Corrected shares (robust)", "Share of a partial set"))


def test_side_questions_are_folded_away(lab):
    lab.create("proteomes/", slug="human", name="Human", organism="human")
    for ref, labels in (("wolfpsort@0.2", {"nucl": 5, "cyto": 5}), ("deeptmhmm@1.0", {"TM": 3, "SP": 7})):
        lab.add_set(calls_table(**labels), proteome="human", version=ref)
    questions = Visitor(lab).get(url_of(Proteome, Proteome.objects.get(slug="human").pk)).context["questions"]
    offered = {one.scheme for one, _ in questions if not one.derived}
    assert {"localization", "membrane"} <= offered and "plastid-or-not" not in offered
