"""The real service, as `protcensus serve` runs it, on a free port and a data folder of its own."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx

COMMAND = str(Path(sys.executable).with_name("protcensus"))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(probe, what, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := probe()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(0.05)
    return value


def clean_environment(home, **more):
    """Nothing of the test run's own settings reaches the service."""
    ours = ("DATABASE_URL", "REDIS_URL", "DJANGO_SETTINGS_MODULE")
    return (
        {name: value for name, value in os.environ.items() if name not in ours} | {"PROTCENSUS_HOME": str(home)} | more
    )


class Client(httpx.Client):
    def __init__(self, url, token):
        super().__init__(
            base_url=f"{url}/api/v1/", headers={"Authorization": f"Token {token}"}, timeout=60, trust_env=False
        )

    def read(self, path, **query):
        return _json(self.get(path, params=query))

    def create(self, path, **fields):
        return _json(self.post(path, json=fields))

    def start_batch(self, files, **fields):
        """`files` maps each name to its text or bytes."""
        return _json(self.post("batches/", files=[("files", item) for item in files.items()], data=fields))

    def finish(self, path, seconds=60):
        return wait_for(lambda: (state := self.read(path))["status"] in ("done", "failed") and state, path, seconds)

    def upload(self, files, **fields):
        return self.finish(f"batches/{self.start_batch(files, **fields)['id']}/")["uploads"]


class Service:
    def __init__(self, folder, *options, **environment):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.home, self.log = folder / "home", folder / "serve.log"
        self.environment = clean_environment(self.home, **environment)
        self.options = options

    def __enter__(self):
        with self.log.open("a") as output:
            command = [COMMAND, "serve", "--port", str(self.port), *self.options]
            self.process = subprocess.Popen(
                command, env=self.environment, stdout=output, stderr=output, start_new_session=True
            )
        try:
            wait_for(self._healthy, "the service to start")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def run(self, *arguments):
        """Another protcensus command, on the same data."""
        return subprocess.run([COMMAND, *map(str, arguments)], env=self.environment, capture_output=True, text=True)

    def token(self, role):
        done = self.run("token", f"test-{role}", "--role", role)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def client(self, role="curator"):
        return Client(self.url, self.token(role))

    def _healthy(self):
        assert self.process.poll() is None, self.log.read_text()
        with contextlib.suppress(httpx.TransportError):
            return httpx.get(f"{self.url}/healthz", trust_env=False).status_code == 200


def _json(response):
    assert response.is_success, f"{response.request.url} gave {response.status_code}: {response.text[:500]}"
    return response.json()
