"""No Docker engine is needed: the file is validated, and its commands run as plain processes."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.deployment.stack import CALLS, Stack
from tests.servers import Postgres, Redis, program, wait_for
from tests.service import Client

ROOT = Path(__file__).resolve().parents[2]
PASSWORD = "any/char@cter: will#do"


def compose(env_file):
    command = [program("docker-compose"), "--env-file", env_file, "config", "--format", "json"]
    return subprocess.run(command, cwd=ROOT, env={"PATH": os.environ["PATH"]}, capture_output=True, text=True)


@pytest.fixture
def services(tmp_path):
    example = (ROOT / ".env.example").read_text()
    filled = example.replace("POSTGRES_PASSWORD=", f"POSTGRES_PASSWORD='{PASSWORD}'") + "PROTCENSUS_HOSTS=census\n"
    (tmp_path / ".env").write_text(filled)
    done = compose(tmp_path / ".env")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["services"]


def test_there_is_no_default_password():
    done = compose(ROOT / ".env.example")
    assert done.returncode and "set POSTGRES_PASSWORD" in done.stderr


def test_only_the_web_server_is_published_and_only_after_the_migrations(services):
    ports = {name: [port["host_ip"] for port in one["ports"]] for name, one in services.items() if "ports" in one}
    assert ports == {"web": ["127.0.0.1"]}
    assert {name for name, one in services.items() if "healthcheck" not in one} == {"setup"}
    for name in ("web", "worker"):
        assert services[name]["depends_on"]["setup"]["condition"] == "service_completed_successfully"
        assert services[name]["environment"] == services["setup"]["environment"]
        assert services[name]["environment"]["PROTCENSUS_HOSTS"] == "census"
    assert "\nUSER protcensus\n" in (ROOT / "Dockerfile").read_text()


def test_its_commands_and_environment_make_a_working_service(services, tmp_path):
    class Broker(Redis):
        def command(self):
            return super().command() + services["redis"]["command"][1:]

    settings = services["db"]["environment"]
    with Postgres(settings["POSTGRES_PASSWORD"]) as database, Broker() as broker, Stack(tmp_path) as stack:

        def here(text):
            """What Docker's network, volume and image would provide."""
            places = {
                "db:5432": f"127.0.0.1:{database.port}",
                "redis:6379": f"127.0.0.1:{broker.port}",
                "0.0.0.0": "127.0.0.1",
                ":8000": f":{stack.port}",
            }
            for there, local in places.items():
                text = text.replace(there, local)
            return {"8000": str(stack.port), "/data": str(stack.home)}.get(text, text)

        def is_healthy(name):
            first, *rest = map(here, services[name]["healthcheck"]["test"][1:])
            command = [Path(sys.executable).with_name(first), *rest]
            return not subprocess.run(
                command, env=stack.environment | {"no_proxy": "*"}, capture_output=True
            ).returncode

        def arguments(name):
            assert services[name]["command"][0] == "protcensus"
            return map(here, services[name]["command"][1:])

        create = [program("createdb"), "-h", "127.0.0.1", "-p", str(database.port), "-U", settings["POSTGRES_USER"]]
        subprocess.run([*create, settings["POSTGRES_DB"]], env={"PGPASSWORD": PASSWORD}, check=True)
        stack.environment |= {name: here(value) for name, value in services["web"]["environment"].items() if value}
        assert "password" in stack.succeed(*arguments("setup"))
        assert not is_healthy("worker")
        for name in ("worker", "worker", "web"):
            process = stack.start(*arguments(name))
        stack.wait_until_healthy(process)
        wait_for(lambda: is_healthy("web") and is_healthy("worker"), "the health checks to pass")
        with Client(stack.url, stack.token("contributor")) as api:
            (upload,) = api.upload({"calls.csv": CALLS}, proteome="cell", version="tmhmm@2.0", organism="human")
        assert upload["status"] == "done" and stack.readiness() == set()


def test_every_documented_setting_is_passed_on(services):
    table = (ROOT / "docs/operations.md").read_text().partition("## Settings")[2].partition("\n## ")[0]
    rows = [row for row in table.splitlines() if row.startswith("| `") and "Compose only" not in row]
    documented = {name for row in rows for name in re.findall(r"`([A-Z0-9]+_[A-Z0-9_]+)`", row)}
    assert "GUNICORN_CMD_ARGS" in documented
    assert documented <= set(services["web"]["environment"])
