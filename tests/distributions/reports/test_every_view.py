"""What holds for every page of figures and for its REST call."""

import html
import re
from xml.etree import ElementTree

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from distributions.models import Proteome, Result
from predictors.models import Version
from tests import crowd
from tests.lab import calls_table
from tests.visitor import Visitor

pytestmark = pytest.mark.slow

AWKWARD = ["a.b[0] 'x' \"y\"", "<b>&amp;</script>", "=1+1", "constructor", "bell\x07" + "\N{MICROBE}" * 40]


def pages(result):
    proteome = f"/admin/distributions/proteome/{result.proteome_id}"
    return [
        *(f"{proteome}/{tab}/" for tab in ("change", "class", "timeline", "two-versions")),
        f"/admin/distributions/result/{result.pk}/change/",
        f"/admin/predictors/predictor/{result.version.predictor_id}/performance/",
        f"/admin/leaderboards/?matrix={result.matrix_id}",
        f"/admin/across-proteomes/?version={result.version.ref}",
    ]


def calls(result):
    paths = ["comparison/?", "schemes/?", "class/?name=membrane", "timeline/?", "changed-calls/?a=tool@1&b=rival@1"]
    paths = [f"proteomes/cell/{path}" for path in paths]
    paths += [f"results/{result.pk}/?", f"results/{result.pk}/archive/?", "predictors/tool/performance/?"]
    paths += ["leaderboards/?", f"leaderboards/{result.matrix_id}/?", "across-proteomes/tool@1/?"]
    return [f"/api/v1/{path}" for path in paths]


def test_queries_do_not_grow_with_the_registry(two_tools, visitor):
    result = Result.objects.get(version__ref="tool@1")
    lists = ["/admin/distributions/proteome/", "/admin/distributions/result/", "/api/v1/results/"]

    def queries(address):
        assert visitor.client.get(address).status_code == 200, address
        with CaptureQueriesContext(connection) as made:
            visitor.client.get(address)
        return len(made)

    crowd.add_results(
        result, [result.proteome], [Version.objects.get(ref=two_tools.add_version("rival@2"))], draws=True
    )
    addresses = [*pages(result), *calls(result), *lists, "/api/v1/across-proteomes/"]
    few = {address: queries(address) for address in addresses}
    versions = crowd.add_versions(result, 3, 4)
    crowd.add_results(result, [result.proteome], versions, draws=True)
    crowd.add_results(result, crowd.add_proteomes(60), [result.version, *versions[:3]])
    assert {address: queries(address) for address in addresses} == few


def test_bad_parameters_are_refused_with_their_cause(two_tools, visitor):
    result = Result.objects.get(version__ref="tool@1")
    names = ["scheme", "method", "metric", "versions", "version", "name", "a", "matrix", "download", "page"]
    for address in [*pages(result), *calls(result)]:
        joined = address + ("&" if "?" in address else "?")
        if "/result/" not in address:
            refused = visitor.client.get(f"{joined}as_of=soon")
            assert (refused.status_code, b"is not a date" in refused.content) == (400, True), address
            assert visitor.client.get(f"{joined}as_of=2001-01-01").status_code == 404, address
        for name in names:
            assert visitor.client.get(f"{joined}{name}=a__0%22{'%00' * (name < 'n')}").status_code < 500
    for path in ("timeline/?method=x", "timeline/?scheme=x", "class/?name=x", "changed-calls/?a=tool@1&b=tool@1"):
        assert visitor.client.get(f"/api/v1/proteomes/cell/{path}").status_code == 400
    for path in ("proteome/x/change/", f"result/{'9' * 30}/change/", f"proteome/{'9' * 30}/class/"):
        assert visitor.client.get(f"/admin/distributions/{path}").status_code == 404


def test_pages_with_nothing_to_show_say_so(lab, visitor, cell):
    for address in (f"{cell}/change/", f"{cell}/class/", f"{cell}/timeline/", "/admin/across-proteomes/"):
        assert "no results here yet" in visitor.read(address)
    lab.add_version("seen@1", kind="experimental")
    lab.add_set(calls_table(membrane=1, other=3), proteome="cell", version="seen@1")
    for tab in ("change", "class"):
        assert "25.0%" in visitor.read(f"{cell}/{tab}/")
    assert "Corrected" not in visitor.read(f"{cell}/change/")
    assert "needs two versions" in visitor.read(f"{cell}/two-versions/")


@pytest.fixture
def awkward(curator):
    curator.create("schemes/", slug="odd", name=AWKWARD[1], classes=[{"name": name} for name in AWKWARD])
    curator.create("proteomes/", slug="cell", name=AWKWARD[1])
    counts = [[50 if row == column else 3 for column in AWKWARD] for row in AWKWARD]
    for shift, slug in enumerate(("tool", "rival")):
        curator.create("predictors/", slug=slug, name=AWKWARD[shift + 1], scheme="odd")
        curator.create("versions/", predictor=slug, version="1")
        curator.add_matrix(f"{slug}@1", benchmark=AWKWARD[2], predicted=AWKWARD, observed=AWKWARD, counts=counts)
        rows = "".join(f"P{n}\t{AWKWARD[(n + shift) % 4]}\n" for n in range(41))
        curator.add_set(f"id\tlocation\n{rows}", proteome="cell", version=f"{slug}@1")
    assert Proteome.objects.get().results.filter(problem="").count() == 2
    return Result.objects.get(version__ref="tool@1")


def test_users_text_stays_text_in_every_page_and_download(awkward, viewer):
    visitor, drawn = Visitor(viewer), set()
    for address in pages(awkward):
        page = visitor.client.get(address).content.decode()
        assert "<b>" not in page
        assert page.count("<script") == page.count("</script>")
        links = [html.unescape(link) for link in re.findall(r'href="([^"]*download=[^"]*\.(?:svg|csv))"', page)]
        assert len(links) == page.count('class="pc-chart"') > 0
        for link in links:
            if link.endswith(".svg"):
                drawn |= set(ElementTree.fromstring(visitor.client.get(link).content).itertext())
            else:
                assert not [cell for row in visitor.table(link) for cell in row if cell.startswith("=")]
    assert {*AWKWARD[:4], AWKWARD[4].replace("\x07", "\\x07")} <= drawn
