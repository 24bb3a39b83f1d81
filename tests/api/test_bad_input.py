"""Values that a database or an encoder chokes on get a short refusal, wherever they are sent."""

import re

import pytest
from drf_spectacular.generators import SchemaGenerator

from tests.lab import calls_table
from tests.visitor import Visitor

HUGE = "9" * 23


@pytest.fixture(scope="module")
def calls():
    return SchemaGenerator().get_schema(public=True)["paths"]


def filled(path, value):
    return re.sub(r"\{\w+\}", value, path)


def assert_refused(response, *others):
    assert response.status_code in (400, 404, *others), response.request
    assert response.status_code == 200 or len(response.content) < 1000


@pytest.mark.parametrize(
    "body",
    [
        "[" * 1000 + "]" * 1000,
        '{"counts": ' + '{"a":' * 400 + "1" + "}" * 401,
        r'{"counts": {"\ud800": 1}}',
        r'["\u0000"]',
    ],
    ids=["1000 deep", "400 deep", "surrogate", "nul"],
)
def test_bad_json_is_refused_by_every_call_that_takes_json(lab, calls, body):
    paths = [
        path
        for path, methods in calls.items()
        if "application/json" in methods.get("post", {}).get("requestBody", {}).get("content", ())
    ]
    assert "/api/v1/correct/" in paths
    for path in paths:
        assert_refused(lab.client.post(filled(path, "1"), body, content_type="application/json"))
    assert_refused(lab.client.patch("/api/v1/proteomes/cell/", body, content_type="application/json"))
    assert_refused(lab.send({"a.csv": calls_table(membrane=1)}, proteome="cell", version="tool@1", options=body))


@pytest.mark.parametrize("value", ["a%00b", HUGE, f"-{HUGE}"])
def test_no_address_or_filter_chokes_the_database(lab, calls, value):
    for path, methods in calls.items():
        for parameter in methods.get("get", {}).get("parameters", ()):
            if parameter["in"] == "path":
                assert_refused(lab.client.get(filled(path, value)))
            elif "{" not in path:
                assert_refused(lab.client.get(f"{path}?{parameter['name']}={value}"), 200)


def test_nor_does_a_huge_number_in_a_body(lab):
    assert_refused(lab.post("benchmarks/", name="a", predictions=int(HUGE), reference=int(HUGE)))
    assert_refused(lab.patch("proteomes/cell/", size=int(HUGE)))


def test_nor_does_the_admin(lab):
    visitor = Visitor(lab)
    for address in (
        f"distributions/upload/?batch={HUGE}",
        f"predictors/labelrule/?version__id__in={HUGE}",
        f"predictors/confusionmatrix/{HUGE}/change/",
        f"predictors/event/?at_from={HUGE}",
        "predictors/organism/?q=a%00",
        "organism-of/a%00/",
    ):
        assert visitor.get(address).status_code in (200, 302, 400, 404), address
    assert visitor.post("predictors/organism/1/change/", name="Eukaryotes", reason="a\0").status_code == 400


@pytest.mark.parametrize("path", ["correct/", "matrices/"])
def test_a_matrix_of_text_cells_gets_one_short_cause(curator, path):
    matrix = {"predicted": ["a", "b"], "observed": ["a", "b"], "counts": [["x"] * 400] * 400}
    response = curator.post(path, matrix=matrix, **matrix | ({"counts": {"a": 1}} if path == "correct/" else {}))
    assert (response.status_code, len(response.content) < 1000) == (400, True)
    assert "counts: 0: 0: A valid integer is required." in response.json()["detail"]
