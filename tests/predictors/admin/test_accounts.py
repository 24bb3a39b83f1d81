import re

from django.test import Client

from predictors.accounts.access import find_token
from predictors.models import ApiToken, Event, User
from tests.visitor import Visitor

PASSWORD = "a long phrase for a test"


def edit(member):
    return f"predictors/user/{member.user.pk}/change/"


def test_a_curator_adds_someone_who_can_then_log_in(curator):
    Visitor(curator).do("predictors/user/add/", username="new", role="viewer", is_active="on", new_password=PASSWORD)
    client = Client()
    assert client.get("/admin/").status_code == 302
    client.post("/admin/login/", {"username": "new", "password": PASSWORD})
    assert client.get("/admin/").status_code == 200


def test_a_change_of_role_is_logged_without_the_password(curator, viewer):
    fields = {"username": viewer.user.username, "is_active": "on"}
    Visitor(curator).do(edit(viewer), **fields, role="contributor", new_password=PASSWORD)
    event = Event.objects.first()
    assert (event.actor, event.changes) == (curator.user, {"role": ["viewer", "contributor"]})
    assert event.summary.endswith("role, password")
    assert "too short" in Visitor(curator).refused(edit(viewer), **fields, role="viewer", new_password="x1")


def test_only_a_curator_sees_or_changes_people(contributor):
    visitor, fields = Visitor(contributor), {"role": "curator", "is_active": "on"}
    assert visitor.get("predictors/user/").status_code == 403
    assert visitor.get("csv/predictors.user/").status_code == 403
    assert visitor.post(edit(contributor), username=contributor.user.username, **fields).status_code == 403
    assert visitor.post("predictors/user/add/", username="second", **fields).status_code == 403
    assert not User.objects.filter(role="curator").exists()


def test_the_last_curator_stays(curator):
    page = Visitor(curator).refused(edit(curator), username=curator.user.username, role="viewer", is_active="on")
    assert "only curator" in page
    assert User.objects.get(pk=curator.user.pk).role == "curator"


def test_a_superuser_who_is_made_a_viewer_is_one(curator, contributor):
    User.objects.filter(pk=contributor.user.pk).update(is_superuser=True)
    Visitor(curator).do(edit(contributor), username=contributor.user.username, role="viewer", is_active="on")
    assert contributor.post("proteomes/", slug="a", name="A").status_code == 403


def test_a_token_is_shown_once_and_only_its_owner_revokes_it(viewer, contributor):
    visitor = Visitor(viewer)
    response = visitor.post("predictors/apitoken/add/", name="my script")
    secret = re.search(r"pc_[\w-]{43}", response.content.decode())[0]
    token = find_token(secret)
    assert token.user == viewer.user
    assert "no-store" in response["Cache-Control"]
    listed = visitor.read("predictors/apitoken/")
    assert "my script" in listed
    assert secret not in listed
    assert "my script" not in Visitor(contributor).read("predictors/apitoken/")
    assert Visitor(contributor).post(f"predictors/apitoken/{token.pk}/revoke/").status_code == 404
    visitor.do(f"predictors/apitoken/{token.pk}/revoke/")
    assert find_token(secret) is None
    assert ApiToken.objects.get(pk=token.pk).revoked
