"""What the groups that run a real `protcensus serve` share."""

import contextlib
import time
from pathlib import Path

import httpx

from tests.benchmarks.speed.timing import run
from tests.service import COMMAND, Service

LOG_IN = """
from django.test import Client
from predictors.models import User
client = Client()
client.force_login(User.objects.get(username="test-curator"), "django.contrib.auth.backends.ModelBackend")
print(client.cookies["sessionid"].value)
"""


@contextlib.contextmanager
def serving(folder):
    """The service, and a curator's client for both REST and the admin."""
    with Service(folder, "--no-example") as service, service.client() as api:
        api.timeout = httpx.Timeout(600)
        api.cookies["sessionid"] = run(COMMAND, "shell", "-v", "0", "-c", LOG_IN, env=service.environment).strip()
        yield service, api


def page(api, address):
    """By its whole path."""
    return api.get(str(api.base_url.join(address)), follow_redirects=True).raise_for_status()


def poll(probe):
    """Asks again after a twentieth of the time so far, which bounds both the overshoot and the load."""
    started = time.monotonic()
    while not (value := probe()):
        waited = time.monotonic() - started
        assert waited < 600, "the service did not finish"
        time.sleep(max(waited / 20, 0.02))
    return value


def finished(api, path):
    return poll(lambda: (state := api.read(path))["status"] in ("done", "failed") and state)


def upload(api, path: Path, **fields):
    """From the request to the result, which it returns."""
    with path.open("rb") as file:
        batch = api.start_batch({path.name: file}, organism="human", **fields)
    (sent,) = finished(api, f"batches/{batch['id']}/")["uploads"]
    assert sent["status"] == "done", sent
    return api.read(f"prediction-sets/{sent['prediction_sets'][0]}/result/")


def study(api, path, **fields):
    job = finished(api, f"jobs/{api.create(path, **fields)['id']}/")
    assert job["status"] == "done", job["error"]
    return job["result"]


def register(api, slug, **fields):
    api.create("predictors/", slug=slug, name=slug, scheme="localization", **fields)
    return api.create("versions/", predictor=slug, version="1")["ref"]


def send(service, api, *arguments):
    """`protcensus upload`."""
    token = {"PROTCENSUS_TOKEN": api.headers["Authorization"].split()[1], "NO_PROXY": "127.0.0.1"}
    command = COMMAND, "upload", *arguments, "--url", service.url, "--organism", "human"
    return run(*command, env=service.environment | token)
