"""Throwaway PostgreSQL, Redis and S3 servers on free loopback ports.

`python -m tests.servers COMMAND...` runs a command with TEST_DATABASE_URL and TEST_REDIS_URL set to such servers.
"""

import contextlib
import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psycopg
import pytest


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(probe, what, seconds=60):
    deadline = time.monotonic() + seconds
    pause = 0.02
    while not (value := probe()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(pause := min(pause * 1.3, 0.25))  # ever slower, to leave the processor to what is waited for
    return value


def program(name):
    """Its path. A test that needs an absent program is skipped, except in CI."""
    debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
    if path := shutil.which(name, path=os.pathsep.join([*debian, os.environ["PATH"]])):
        return path
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")


def new_database(server_url):
    """The URL of an empty database on the same server."""
    name = f"lab_{secrets.token_hex(6)}"
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{server_url.rpartition('/')[0]}/{name}"


class Server:
    """It keeps its port and folder across `stop` and `start`."""

    user = None
    stop_signal = signal.SIGKILL

    def __enter__(self):
        self.port, self.process = free_port(), None
        self.folder = Path(tempfile.mkdtemp(prefix="protcensus-server-"))
        try:
            self.prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def prepare(self):
        pass

    def start(self):
        log = self.folder / "log"
        with log.open("a") as output:
            self.process = subprocess.Popen(
                self.command(), cwd=self.folder, user=self.user, stdout=output, stderr=output
            )
        wait_for(lambda: self.process.poll() is not None or self.answers(), type(self).__name__)
        assert self.process.poll() is None, log.read_text()

    def stop(self):
        if self.process:
            self.process.send_signal(self.stop_signal)
            self.process.wait()

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Postgres(Server):
    """With a password it asks for one, as in docker-compose.yml."""

    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    stop_signal = signal.SIGQUIT  # as in a crash: the next start has to recover

    def __init__(self, password=""):
        self.password = password

    @property
    def url(self):
        return f"postgres://protcensus@127.0.0.1:{self.port}/postgres"

    def prepare(self):
        (self.folder / "password").write_text(self.password)
        if self.user:
            for path in (self.folder, self.folder / "password"):
                shutil.chown(path, self.user)
        login = ["--auth=scram-sha-256", "--pwfile=password"] if self.password else ["--auth=trust"]
        command = [program("initdb"), "data", "--username=protcensus", "--no-sync", "--locale=C", "-E", "UTF8", *login]
        subprocess.run(command, cwd=self.folder, user=self.user, check=True, stdout=subprocess.DEVNULL)

    def command(self):
        return [program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-F"]

    def answers(self):
        with contextlib.suppress(psycopg.OperationalError), psycopg.connect(self.url, password=self.password):
            return True


class Redis(Server):
    """It keeps nothing on disk, so it is empty after a restart."""

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        return [program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]


class Bucket(Server):
    """SeaweedFS, with one bucket. `environment` is what protcensus needs in order to use it."""

    def prepare(self):
        key, secret = secrets.token_hex(8), secrets.token_hex(16)
        identity = {"name": "lab", "credentials": [{"accessKey": key, "secretKey": secret}], "actions": ["Admin"]}
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        parts = [f"{part}.port{kind}" for part in ("master", "volume", "filer") for kind in ("", ".grpc")]
        self.ports = [f"-{name}={free_port()}" for name in (*parts, "s3.port.grpc")]
        self.environment = {
            "PROTCENSUS_S3_BUCKET": "census",
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}",
            "AWS_ACCESS_KEY_ID": key,
            "AWS_SECRET_ACCESS_KEY": secret,
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def command(self):
        return [
            *(program("weed"), "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"),
            *("-master.volumeSizeLimitMB=16", "-volume.max=40", "-volume.minFreeSpace=0"),
            *("-s3", "-s3.config=s3.json", f"-s3.port={self.port}", "-s3.port.iceberg=0", *self.ports),
        ]

    def client(self):
        import boto3

        return boto3.client(
            "s3",
            endpoint_url=self.environment["AWS_ENDPOINT_URL"],
            aws_access_key_id=self.environment["AWS_ACCESS_KEY_ID"],
            aws_secret_access_key=self.environment["AWS_SECRET_ACCESS_KEY"],
        )

    def start(self):
        super().start()
        if not self.client().list_buckets()["Buckets"]:
            self.client().create_bucket(Bucket="census")

    def names(self):
        return [entry["Key"] for entry in self.client().list_objects_v2(Bucket="census").get("Contents", ())]


if __name__ == "__main__":
    with Postgres() as postgres, Redis() as redis:
        urls = {"TEST_DATABASE_URL": postgres.url, "TEST_REDIS_URL": redis.url}
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | urls))
