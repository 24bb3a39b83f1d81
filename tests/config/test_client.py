import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from distributions.cli.client import Client, Unreachable
from predictors.domain.errors import InputError


@pytest.fixture(autouse=True)
def token(monkeypatch):
    monkeypatch.setenv("PROTCENSUS_TOKEN", "secret\n")


@pytest.fixture
def server():
    """Gives `server.reply` to every request, and notes each in `server.seen`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            running.seen.append((self.path, self.headers["Authorization"]))
            status, body = running.reply
            self.send_response(status)
            self.send_header("Location", f"{running.url}/elsewhere")
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.url, running.seen, running.reply = f"http://127.0.0.1:{running.server_port}", [], (200, "{}")
        threading.Thread(target=running.serve_forever, args=[0.01]).start()
        yield running
        running.shutdown()


@pytest.mark.parametrize("ending", ["", "/", "/api/v1/", "/admin/"])
def test_the_api_is_found_from_any_of_the_services_addresses(server, ending):
    with Client(f"{server.url}/lab{ending}") as client:
        assert client.call("GET", "batches/") == {}
    assert server.seen == [("/lab/api/v1/batches/", "Token secret")]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((307, ""), "not sent on"),
        ((200, "<html>"), "is this the address of a protcensus service"),
        ((403, '{"detail": "Viewers only read."}'), "^Viewers only read.$"),
        ((413, "<html>"), "answered 413"),
    ],
)
def test_other_answers_are_errors_and_lead_to_no_second_request(server, reply, message):
    server.reply = reply
    with Client(server.url) as client, pytest.raises(InputError, match=message):
        client.call("GET", "batches/")
    assert len(server.seen) == 1


def test_a_proxy_without_its_service_may_recover(server):
    server.reply = 502, "Bad gateway"
    with Client(server.url) as client, pytest.raises(Unreachable):
        client.call("GET", "batches/")


@pytest.mark.parametrize("url", ["", "no-scheme", "ftp://127.0.0.1", "http://127.0.0.1:port"])
def test_what_is_no_address_is_refused(url):
    with pytest.raises(InputError, match="--url"):
        Client(url)


def test_a_token_is_needed(server, monkeypatch):
    monkeypatch.delenv("PROTCENSUS_TOKEN")
    with pytest.raises(InputError, match="PROTCENSUS_TOKEN"):
        Client(server.url)
