"""Every call in the OpenAPI schema, so that a new one cannot be left open."""

import re

import pytest
from drf_spectacular.generators import SchemaGenerator
from rest_framework.test import APIClient

from predictors.accounts.access import revoke_token
from predictors.models import ApiToken

CURATORS_ONLY = re.compile(r"/(approve|retract|pins|known-references)/|/sheets/(1/(withdraw|restore)/)?$")


@pytest.fixture
def calls(db):
    paths = SchemaGenerator().get_schema(public=True)["paths"]
    return [(method, re.sub(r"{\w+}", "1", path)) for path, operations in paths.items() for method in operations]


def answers(client, calls):
    return {(method, path): getattr(client, method)(path).status_code for method, path in calls}


@pytest.mark.parametrize("headers", [{}, {"HTTP_AUTHORIZATION": "Token wrong"}])
def test_nothing_is_open_without_a_login(calls, headers):
    every = [*calls, ("get", "/api/v1/schema/"), ("get", "/api/v1/docs/")]
    assert len(every) > 50 and set(answers(APIClient(**headers), every).values()) == {401}


def test_a_viewer_reads_everything_and_changes_nothing(calls, viewer):
    for (method, path), status in answers(viewer.client, calls).items():
        assert (status == 403) == (method != "get" and not re.search("/(correct|contrast)/", path)), (method, path)


def test_only_a_curator_edits_deletes_approves_retracts_and_pins(calls, contributor, curator):
    for (method, path), status in answers(contributor.client, calls).items():
        reserved = method in ("patch", "delete") or (method == "post" and bool(CURATORS_ONLY.search(path)))
        # A contributor may remove a proteome that is theirs alone.
        reserved = reserved and (method, path) != ("delete", "/api/v1/proteomes/1/")
        assert (status == 403) == reserved, (method, path)
    assert 403 not in answers(curator.client, calls).values()


def test_a_token_is_kept_only_as_a_hash_and_can_be_revoked(viewer):
    secret = viewer.client.defaults["HTTP_AUTHORIZATION"].split()[1]
    assert secret not in str(list(ApiToken.objects.values())) and viewer.get("schemes/").status_code == 200
    revoke_token(viewer.user.tokens.get(), actor=viewer.user)
    assert viewer.get("schemes/").status_code == 401


def test_a_deactivated_user_s_token_stops_working(viewer):
    viewer.user.is_active = False
    viewer.user.save()
    assert viewer.get("schemes/").status_code == 401
