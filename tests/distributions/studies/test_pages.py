import re

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from tests.lab import attached, work
from tests.studies import CLASSES, MEMBERS, add, add_all, done, rows_of, simulated

TRUTH, CALLS = simulated(120)
ADMIN = "/admin/distributions"
NAME = "<b>=1+1</b>"


@pytest.fixture
def sets(lab):
    return add_all(lab, CALLS | {"ref@1": TRUTH})


def logged_in(member):
    client = Client()
    client.force_login(member.user, "django.contrib.auth.backends.ModelBackend")
    return client


def submitted(client, address, **fields):
    """The address of the page that follows the job, and its text once that is done."""
    response = client.post(address, fields)
    assert response.status_code == 302, response.context["form"].errors
    assert 'http-equiv="refresh"' in client.get(response.url).text
    work()
    text = client.get(response.url).text
    assert 'http-equiv="refresh"' not in text and NAME not in text
    return response.url, text


def test_a_benchmark_and_a_validation(lab, sets):
    client, pair = logged_in(lab), {"predictions": sets["good@1"], "reference": sets["ref@1"]}
    training = attached("train.txt", "".join(f"P{n}\n" for n in range(60)))
    address, text = submitted(
        client, f"{ADMIN}/benchmark/add/", **pair, name=NAME, exclude=training, independent="True"
    )
    assert "Left out: on the list to exclude" in text and "Yes: none was used in training" in text
    assert len(rows_of(client.get(address, {"download": "proteins.csv"}))) == 60
    # Even a curator's matrix waits here until they have seen what it would move.
    assert "It would be used for" in text and lab.result(sets["good@1"])["matrix"] is None
    matrix = lab.read("matrices/", status="draft")["results"][0]["id"]
    assert "Results that would move" in text and f"/confusionmatrix/{matrix}/change/" in text
    lab.create(f"matrices/{matrix}/approve/")
    assert "It is used for" in client.get(address).text

    page, text = submitted(client, f"{ADMIN}/validation/add/", reference=sets["ref@1"], metric="hellinger")
    assert "used to build the matrix: 60" in text
    assert [row["Proteins"] for row in rows_of(client.get(page, {"download": "distances.csv"}))] == ["60"] * 3
    assert b"good 1" in client.get(page, {"download": "validation.svg"}).content

    lab.create(f"prediction-sets/{sets['ref@1']}/withdraw/", reason=NAME)
    assert "which was withdrawn: &lt;b&gt;" in client.get(address).text
    assert "in doubt" in client.get(f"{ADMIN}/benchmark/").text and "is in doubt" in client.get("/admin/").text
    assert [row["page"] for row in lab.read("attention/")["doubts"]["first"]] == [address, page]


def test_from_candidates_to_an_ensemble_and_its_retirement(lab, viewer, sets):
    client = logged_in(lab)
    choice, text = submitted(client, f"{ADMIN}/ensemble/add/", reference=sets["ref@1"])
    assert "good 1 (suggested)" in text
    assert "2 to 50 members" in client.post(choice, {"members": MEMBERS[:1], "method": "vote", "name": "x"}).text
    for method, shown in {"vote": "best-ranked", "tree": "good 1 says", "stack": "log odds"}.items():
        address, text = submitted(client, choice, members=MEMBERS, method=method, name=f"{method} {NAME}")
        assert shown in text and "against its best member" in text
    (calls,) = set(re.findall(r'href="([^"]+)">Shares, and each protein', text))
    assert "?download=calls.csv" in client.get(calls).text
    proteins = rows_of(client.get(calls, {"download": "calls.csv"}))
    assert {row["id"] for row in proteins} == set(TRUTH) and "confidence" in proteins[0]

    reader = logged_in(viewer)
    assert reader.get(address).status_code == 200 and 'id="build"' not in reader.get(choice).text
    for path in ("benchmark/add/", "validation/add/", "ensemble/add/", "ensemble/vote/"):
        assert reader.get(f"{ADMIN}/{path}").status_code == 403
    reader.post(choice, {"members": MEMBERS, "method": "vote", "name": "mine"})
    assert lab.read("ensembles/")["count"] == 3

    client.post(address.replace("change", "retire"), {"reason": "no longer needed"})
    assert "no longer needed" in client.get(address).text


def test_a_vote_from_matrices_and_a_failure(lab, sets):
    client = logged_in(lab)
    for ref in MEMBERS:
        lab.add_matrix(ref, predicted=CLASSES[:2], observed=CLASSES[:2])
    assert "no out-of-fold matrix" in submitted(client, f"{ADMIN}/ensemble/vote/", members=MEMBERS, name="Vote")[1]
    strange = add(lab, "ref-two@1", {"G1": "NUC", "G2": "CYT"})
    _, text = submitted(client, f"{ADMIN}/benchmark/add/", predictions=sets["good@1"], reference=strange, name="x")
    assert "It failed: the ids barely match" in text


def test_lists_take_as_many_queries_for_more_rows(lab, sets):
    client, reference, counts = logged_in(lab), sets["ref@1"], []
    for number, ref in enumerate(MEMBERS[:2]):
        done(lab, "benchmarks/", name="x", predictions=sets[ref], reference=reference)
        done(lab, "validations/", reference=reference)
        done(lab, "member-choices/", reference=reference)
        done(lab, "ensembles/", slug=f"e{number}", name="x", method="vote", members=MEMBERS, reference=reference)
        with CaptureQueriesContext(connection) as queries:
            for name in ("benchmark", "validation", "ensemble", "member-choice"):
                assert lab.read(f"{name}s/")["count"] == number + 1
                assert client.get(f"{ADMIN}/{name.replace('-', '')}/").status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]
