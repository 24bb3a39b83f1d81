import re

import pytest
from django.core.management import call_command
from django.test import Client

from predictors.accounts.access import find_token
from predictors.domain.errors import InputError
from predictors.models import ApiToken, Event, Role, User
from tests.lab import Member
from tests.visitor import Visitor, text_of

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


def test_reloading_a_new_token_shows_the_same_one_until_it_is_revoked(viewer):
    visitor, address = Visitor(viewer), "predictors/apitoken/add/"

    def secret(hidden):
        return re.search(r"pc_[\w-]{43}", visitor.post(address, name="mine", **hidden).content.decode())[0]

    hidden = visitor.opened(address)
    assert secret(hidden) == secret(hidden)
    token = ApiToken.objects.get(name="mine")
    assert find_token(secret(hidden)) == token
    assert secret(visitor.opened(address)) != secret(hidden)
    visitor.do(f"predictors/apitoken/{token.pk}/revoke/")
    assert visitor.post(address, name="mine", **hidden).status_code == 400


def test_a_form_opened_earlier_does_not_switch_an_account_back_on(curator, viewer):
    visitor, fields = Visitor(curator), {"username": viewer.user.username, "role": "viewer"}
    earlier = visitor.opened(edit(viewer))
    Visitor(viewer)  # Logging in makes no form stale.
    visitor.do(edit(viewer), **fields, **earlier | {"csrfmiddlewaretoken": "another"}, reason="left the lab")
    assert Event.objects.first().reason == "left the lab"
    response = visitor.post(edit(viewer), **fields, is_active="on", first_name="Vi", **earlier)
    assert "changed after you opened the form" in text_of(response)
    assert earlier["opened"] in response.content.decode()
    assert viewer.get("proteomes/").status_code == 401


def test_only_curators_read_addresses_in_the_change_log(curator, contributor):
    fields = {"username": contributor.user.username, "role": "contributor", "is_active": "on", "first_name": "Con"}
    Visitor(curator).do(edit(contributor), **fields, email="con@example.org")
    number = Event.objects.first().pk
    for member, sees in ((curator, True), (Member("viewer"), False)):
        visitor = Visitor(member)
        for shown in (
            member.read("events/"),
            member.read(f"events/{number}/", as_of="2999-01-01"),
            visitor.read("predictors/event/"),
            visitor.read(f"predictors/event/{number}/change/"),
            visitor.table("csv/predictors.event/"),
        ):
            assert "Con" in str(shown)
            assert ("con@example.org" in str(shown)) == sees


def test_a_name_that_differs_only_in_case_is_refused(curator):
    page = Visitor(curator).refused("predictors/user/add/", username="Test-Curator", role="viewer")
    assert "someone called 'test-curator' already" in page


@pytest.mark.parametrize("how", ["unlock", "new password"])
def test_a_curator_lets_in_a_locked_name(curator, viewer, settings, how):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    visitor, name = Visitor(curator), viewer.user.username
    fields = {"username": name, "role": "viewer", "is_active": "on", "new_password": PASSWORD}
    visitor.do(edit(viewer), **fields)

    def log_in(password):
        return Client().post("/admin/login/", {"username": name, "password": password}).status_code

    assert [log_in("wrong") for _ in range(5)][-1] == log_in(PASSWORD) == 429
    assert "Locked" in visitor.read("predictors/user/")
    if how == "unlock":
        visitor.do(f"predictors/user/{viewer.user.pk}/unlock/")
    else:
        visitor.do(edit(viewer), **fields)
    assert "Locked" not in visitor.read("predictors/user/")
    assert log_in(PASSWORD) == 302


def test_a_changed_password_is_logged(viewer, settings, monkeypatch):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    monkeypatch.setattr("getpass.getpass", lambda prompt: PASSWORD)
    call_command("changepassword", viewer.user.username)
    viewer.user.refresh_from_db()
    new = {"new_password1": PASSWORD + "!", "new_password2": PASSWORD + "!"}
    Visitor(viewer).refused("password_change/", old_password="wrong", **new)
    Visitor(viewer).do("password_change/", old_password=PASSWORD, **new)
    assert [event.actor for event in Event.objects.filter(summary__endswith="password")] == [viewer.user, None]


def test_the_token_command_sets_a_role_by_the_admins_rules(curator):
    User.objects.create_superuser("root")
    call_command("token", "root", "--role", "viewer")
    assert not User.objects.get(username="root").has_role(Role.CONTRIBUTOR)
    with pytest.raises(InputError, match="only curator"):
        call_command("token", curator.user.username, "--role", "viewer")
