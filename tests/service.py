"""The real service, as `protcensus serve` runs it, on a free port and a data folder of its own."""

import contextlib
import os
import signal
import subprocess
import sys
from pathlib import Path

import httpx

from tests.servers import Redis, free_port, new_database, wait_for

COMMAND = str(Path(sys.executable).with_name("protcensus"))


def clean_environment(home, **more):
    """Nothing of the test run's own settings reaches the service."""
    ours = ("DATABASE_URL", "REDIS_URL", "DJANGO_SETTINGS_MODULE")
    inherited = {name: value for name, value in os.environ.items() if name not in ours}
    return inherited | {"PROTCENSUS_HOME": str(home)} | more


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
    """With TEST_DATABASE_URL and TEST_REDIS_URL set, it has a PostgreSQL database and a Redis of its own."""

    command = COMMAND

    def __init__(self, folder, *options, **environment):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.home, self.log = folder / "home", folder / "serve.log"
        self.environment = clean_environment(self.home, **environment)
        self.options = options
        if os.environ.get("TEST_DATABASE_URL") and "DATABASE_URL" not in environment:
            self.environment["DATABASE_URL"] = new_database(os.environ["TEST_DATABASE_URL"])
        self.needs_redis = os.environ.get("TEST_REDIS_URL") and "REDIS_URL" not in environment

    def __enter__(self):
        with contextlib.ExitStack() as started:
            if self.needs_redis:
                self.environment["REDIS_URL"] = started.enter_context(Redis()).url
            self.process = launch(
                [self.command, "serve", "--port", self.port, *self.options], self.environment, self.log
            )
            started.callback(kill_group, self.process)
            self.wait_until_healthy(self.process)
            self.started = started.pop_all()
        return self

    def __exit__(self, *_):
        self.started.close()

    def run(self, *arguments):
        """Another protcensus command, on the same data."""
        return subprocess.run(
            [self.command, *map(str, arguments)], env=self.environment, capture_output=True, text=True
        )

    def token(self, role):
        done = self.run("token", f"test-{role}", "--role", role)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def client(self, role="curator"):
        return Client(self.url, self.token(role))

    def wait_until_healthy(self, process):
        def healthy():
            assert process.poll() is None, self.log.read_text()
            with contextlib.suppress(httpx.TransportError):
                return client.get(f"{self.url}/healthz").status_code == 200

        with httpx.Client(trust_env=False) as client:
            wait_for(healthy, "the service to start", 120)


def launch(command, environment, log, **options):
    """In a process group of its own."""
    with log.open("a") as output:
        return subprocess.Popen(
            list(map(str, command)), env=environment, stdout=output, stderr=output, start_new_session=True, **options
        )


def kill_group(process):
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _json(response):
    assert response.is_success, f"{response.request.url} gave {response.status_code}: {response.text[:500]}"
    return response.json()
