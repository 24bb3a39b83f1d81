import socket

import pytest
from django.test import Client

from distributions.models import StoredFile
from tests.lab import attached

PASSWORD = "a long and right one"


@pytest.fixture
def log_in(curator, viewer):
    for member in (curator, viewer):
        member.user.set_password(PASSWORD)
        member.user.save()

    def attempt(password=PASSWORD, name="test-curator", via=""):
        form = {"username": name, "password": password}
        return Client().post("/admin/login/", form, headers={"X-Forwarded-For": via}).status_code

    return attempt


def test_wrong_passwords_lock_only_that_name(log_in):
    assert [log_in("wrong", via=f"127.0.0.{number}") for number in range(5)] == [200] * 4 + [429]
    assert (log_in(), log_in(name="test-viewer")) == (429, 302)
    assert "locked for 15 minutes" in Client().post("/admin/login/", {"username": "test-curator", "password": "x"}).text


def test_behind_a_proxy_they_lock_only_that_caller(log_in, settings):
    settings.PROXIES = 1
    for number in range(5):
        log_in("wrong", via=f"127.0.1.{number}, 127.0.0.7")
    assert (log_in(via="127.0.0.7"), log_in(via="127.0.0.8"), log_in(via="not an address")) == (429, 302, 302)


@pytest.mark.parametrize("host", ["census.lab:8000", "127.0.0.9:8000", "[::1]", socket.gethostname()])
def test_it_answers_to_its_names_and_to_addresses(db, client, settings, host):
    settings.HOST_NAMES = ["census.lab"]
    assert client.get("/healthz", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize("host", ["other.example.org", "not a name"])
def test_it_says_how_to_make_it_answer_to_another(client, host):
    response = client.get("/admin/", headers={"Host": host})
    assert response.status_code == 400 and "PROTCENSUS_HOSTS" in response.json()["detail"]


def test_a_strangers_files_are_not_kept(db, client):
    response = client.post("/admin/login/", {"username": "x", "file": attached("file", "content")})
    assert not response.wsgi_request.FILES


def test_pages_may_load_nothing_from_other_sites(db, client):
    assert client.get("/admin/login/").headers["Content-Security-Policy"].startswith("default-src 'self' ")


def test_stored_files_have_no_address_of_their_own(lab, client):
    lab.add_set("class,count\nmembrane,1\nother,2\n", proteome="cell", version="tool@1")
    name = StoredFile.objects.first().name
    for place in ("/", "/files/", "/media/", "/static/", "/static/files/"):
        assert client.get(place + name).status_code == 404
