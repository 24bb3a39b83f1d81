"""What a bucket's answers mean, from a simulated one that misbehaves on request."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from config.bucket import Bucket


class Misbehaving(BaseHTTPRequestHandler):
    """Answers with the status that a file's name gives. With 200, it sends only half of the file."""

    def do_HEAD(self):
        self.send_response(int(self.path.rpartition("/")[2]))
        self.send_header("Content-Length", "1000")
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(bytes(500))

    def log_message(self, *_):
        pass


@pytest.fixture
def bucket(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with ThreadingHTTPServer(("127.0.0.1", 0), Misbehaving) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        yield Bucket(bucket_name="census", endpoint_url=address, access_key="a", secret_key="b", region_name="here")
        server.shutdown()


@pytest.mark.parametrize(("name", "error"), [("200", ConnectionError), ("429", ConnectionError), ("403", OSError)])
def test_a_cut_download_or_a_busy_bucket_is_an_outage_and_a_refusal_is_not(bucket, name, error):
    with pytest.raises(OSError, match="the bucket") as raised:
        bucket.open(name)
    assert raised.type is error
