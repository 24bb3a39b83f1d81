"""A deployment whose parts are separate processes, so that each can be killed and started again."""

import contextlib
import os
import sqlite3
from pathlib import Path

import httpx
import psutil
import psycopg

from tests.lab import PAPER, calls_table
from tests.servers import Redis, wait_for
from tests.service import Service, kill_group, launch

PLUGIN = str(Path(__file__).with_name("trying_plugin"))
# From when the parts are back.
RECOVERY_SECONDS = 30
CALLS = calls_table(membrane=30, other=70)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Gate:
    """A file whose reading lasts until the gate is opened, or that kills its reader. It comes to the same as CALLS."""

    def __init__(self, folder, action="hold"):
        folder.mkdir()
        (folder / "readers").touch()
        self.folder, self.text = folder, f"# trying {action} {folder}\n"

    def readers(self):
        return list(map(int, (self.folder / "readers").read_text().split()))

    def reader(self, number=1):
        """The process that began to read it for the nth time."""
        return wait_for(lambda: self.readers()[number - 1 :], "a worker to read the file")[0]

    def open(self):
        (self.folder / "open").touch()


class Stack(Service):
    """Embedded without a `database`. With one, it also has a Redis of its own."""

    def __init__(self, folder, database="", **environment):
        folder.mkdir(exist_ok=True)
        super().__init__(folder, DATABASE_URL=database, REDIS_URL="", PYTHONPATH=PLUGIN, **environment)
        self.folder = folder

    def __enter__(self):
        self.started = contextlib.ExitStack()
        if self.environment["DATABASE_URL"]:
            self.redis = self.started.enter_context(Redis())
            self.environment["REDIS_URL"] = self.redis.url
        return self

    def succeed(self, *arguments):
        done = self.run(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def start(self, *arguments, **environment):
        process = launch([self.command, *arguments], self.environment | environment, self.log)
        self.started.callback(lambda: process.poll() is None and kill_group(process))
        return process

    def start_web(self):
        self.web = self.start("web", "--port", self.port)
        self.wait_until_healthy(self.web)

    def start_worker(self, processes=2, **environment):
        self.worker = self.start("worker", "--processes", processes, **environment)
        return self.worker

    def open_lab(self, processes=2, **worker_environment):
        """Starts everything, and returns a curator's client. The version tool@1 has the paper's matrix."""
        self.succeed("setup")
        self.start_worker(processes, **worker_environment)
        self.start_web()
        self.api = self.started.enter_context(self.client())
        self.api.create("predictors/", slug="tool", name="Tool", scheme="membrane")
        self.api.create("versions/", predictor="tool", version="1")
        self.matrix = self.api.create("matrices/", version="tool@1", benchmark="simulated", source="a test", **PAPER)
        return self.api

    def send(self, **files):
        """One batch, in which each file is a proteome of its own. Returns the batch's path."""
        named = {f"{proteome}.csv": content for proteome, content in files.items()}
        batch = self.api.start_batch(named, proteome_per_file="true", version="tool@1", organism="human")
        return f"batches/{batch['id']}/"

    def ends_once(self, *batches, seconds=RECOVERY_SECONDS):
        """Each upload made one set, and that has one result, with the numbers of CALLS."""
        left = list(batches)

        def all_done():
            while left and self.api.read(left[0])["status"] == "done":
                left.pop(0)
            return not left

        wait_for(all_done, left, seconds)
        for upload in (upload for path in batches for upload in self.api.read(path)["uploads"]):
            assert upload["status"] == "done", upload["error"]
            (number,) = upload["prediction_sets"]
            for table in ("predictionset", "result"):
                rows = f"distributions_{table} t JOIN distributions_proteome p ON p.id = t.proteome_id"
                assert self.query(f"SELECT count(*) FROM {rows} WHERE p.slug = '{upload['proteome']}'") == [(1,)]
            result = self.api.read(f"prediction-sets/{number}/result/")
            assert (result["estimates"]["raw"]["membrane"]["fraction"], result["default"]) == (0.3, "robust")

    def query(self, sql):
        url = self.environment["DATABASE_URL"]
        connection = psycopg.connect(url) if url else sqlite3.connect(self.home / "registry.sqlite3", timeout=60)
        with contextlib.closing(connection):
            return connection.execute(sql).fetchall()

    def readiness(self):
        response = httpx.get(f"{self.url}/readyz", trust_env=False, timeout=60)
        down = {part for part, state in response.json().items() if state == "down"} - {"status"}
        assert response.status_code == (503 if down else 200)
        return down

    def stored_files(self):
        return {Path(folder, name) for folder, _, names in os.walk(self.home / "files") for name in names}

    def wait_until_idle(self):
        unfinished = "SELECT id FROM distributions_job WHERE finished IS NULL"
        wait_for(lambda: not self.query(unfinished), "the jobs to end")
