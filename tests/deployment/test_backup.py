import json
import shutil
import sqlite3
import stat
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from distributions import migrations
from tests.deployment.stack import CALLS, Gate, Stack
from tests.lab import PAPER, calls_table
from tests.service import COMMAND, Client

NEWER = PAPER | {"counts": [[4950, 700], [50, 13500]]}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """An embedded registry with some history, its backup, and what it answered before that was made."""
    with Stack(tmp_path_factory.mktemp("lab")) as stack:
        api = stack.open_lab()
        api.create("schemes/", slug="size", name="Größe 🧬", classes=[{"name": "ß"}, {"name": "NA"}])
        stack.ends_once(stack.send(cell=CALLS))
        api.upload(
            {"counts.csv": "class,count\nother,8\nmembrane,3\n"}, proteome="other", version="tool@1", organism="yeast"
        )
        three = calls_table(Nucleus=40, Cytoplasm=25, Extracellular=9, Mitochondrion=7)
        (upload,) = api.upload({"calls.csv": three}, proteome="cell", version="deeploc@2.0")
        assert upload["status"] == "done", upload["error"]
        api.create("matrices/", version="tool@1", benchmark="b", source="s", supersedes=stack.matrix["id"], **NEWER)
        stack.wait_until_idle()
        ((changed,),) = stack.query("SELECT ended FROM distributions_result WHERE id = 1")
        instants = [f"{datetime.fromisoformat(changed) - timedelta(microseconds=back)}Z" for back in (0, 1)]
        stack.paths = [
            *("events/", "schemes/", "matrices/", "batches/", "prediction-sets/", "proteomes/cell/comparison/"),
            *(f"prediction-sets/{number}/result/" for number in (1, 2, 3)),
            *(f"prediction-sets/1/result/?as_of={instant.replace(' ', 'T')}" for instant in instants),
            *("prediction-sets/3/calls/", "uploads/1/file/"),
        ]
        stack.answers = answers(api, stack.paths)
        assert stack.answers[stack.paths[9]]["matrix"] != stack.answers[stack.paths[10]]["matrix"]
        stack.archive = stack.folder / "backup.zip"
        stack.succeed("backup", stack.archive)
    return stack


def answers(api, paths):
    responses = {path: api.get(path).raise_for_status() for path in paths}
    return {
        path: response.json() if "json" in response.headers["Content-Type"] else response.content
        for path, response in responses.items()
    }


def reopen(stack, lab):
    """With the token that the first registry issued."""
    stack.start_worker()
    stack.start_web()
    stack.api = stack.started.enter_context(Client(stack.url, lab.api.headers["Authorization"].split()[1]))
    return stack.api


def tables(archive):
    """Less the names of stored files, which a restore makes anew."""
    with zipfile.ZipFile(archive) as opened:
        names = [name for name in opened.namelist() if name.startswith("tables/") and "storedfile" not in name]
        return {name: list(map(json.loads, opened.read(name).splitlines())) for name in names}


def test_a_lab_moves_to_postgresql_and_back_with_every_row_as_it_was(lab, deployed, embedded):
    assert stat.S_IMODE(lab.archive.stat().st_mode) == 0o600
    deployed.succeed("setup")  # as docker compose does before anything else
    assert "password" not in deployed.succeed("restore", lab.archive)
    deployed.succeed("backup", deployed.folder / "again.zip")
    command = [COMMAND, "restore", "-"]
    subprocess.run(command, env=embedded.environment, input=(deployed.folder / "again.zip").read_bytes(), check=True)
    embedded.succeed("backup", embedded.folder)
    (last,) = embedded.folder.glob("protcensus-*.zip")
    assert tables(lab.archive) == tables(deployed.folder / "again.zip") == tables(last)

    for stack in (deployed, embedded):
        api = reopen(stack, lab)
        assert answers(api, lab.paths) == lab.answers
        # Marks every result as stale. None may come out differently for having been on another database.
        assert api.patch("organisms/human/", json={"synonyms": ["people"]}).is_success
        stack.wait_until_idle()
        assert stack.query("SELECT count(*) FROM distributions_result") == lab.query(
            "SELECT count(*) FROM distributions_result"
        )
        stack.ends_once(stack.send(new=CALLS))  # needs ids that follow the restored ones


def test_a_backup_made_during_uploads_is_consistent_and_its_work_goes_on(stack, tmp_path):
    stack.open_lab()
    gate = Gate(tmp_path / "gate")
    stack.send(slow=gate.text)
    gate.reader()
    with ThreadPoolExecutor() as pool:
        backup = pool.submit(stack.succeed, "backup", tmp_path / "busy.zip")
        for number in range(200):
            stack.send(**{f"p{number}": CALLS})
            if wait([backup], 0.1).done:
                break
        backup.result()
    stack.started.close()
    gate.open()
    with Stack(tmp_path / "restored") as restored:
        restored.succeed("restore", tmp_path / "busy.zip")
        restored.succeed("verify")
        reopen(restored, stack)
        batches = [f"batches/{number}/" for (number,) in restored.query("SELECT id FROM distributions_batch")]
        assert len(batches) > 1
        restored.ends_once(*batches, seconds=90)


def test_a_damaged_archive_changes_nothing(lab, stack):
    def rewritten(member, change):
        path = stack.folder / f"{len(list(stack.folder.iterdir()))}.zip"
        with zipfile.ZipFile(lab.archive) as source, zipfile.ZipFile(path, "w") as target:
            for name in source.namelist():
                target.writestr(name, change(source.read(name)) if name == member else source.read(name))
        return path

    cut = stack.folder / "cut.zip"
    cut.write_bytes(lab.archive.read_bytes()[:-5000])
    causes = {
        cut: "damaged",
        rewritten("files/3", lambda content: content + b"x"): "does not match its checksum",
        rewritten("tables/predictors.event.jsonl", lambda content: content.splitlines(True)[0]): "damaged",
        rewritten("manifest.json", lambda content: content.replace(b"0001_initial", b"9999_later")): "later release",
    }
    stack.succeed("setup")
    state = "SELECT password FROM predictors_user UNION SELECT name FROM django_migrations ORDER BY 1"
    before = stack.query(state)
    for path, cause in causes.items():
        done = stack.run("restore", path)
        assert done.returncode == 2 and cause in done.stderr and "nothing was restored" in done.stderr, done.stderr
        assert stack.query(state) == before and not stack.stored_files()


def test_nothing_is_overwritten(lab):
    before = lab.archive.read_bytes()
    for command, cause in (("restore", "holds data"), ("backup", "exists already")):
        done = lab.run(command, lab.archive)
        assert done.returncode == 2 and cause in done.stderr
    assert lab.archive.read_bytes() == before


LATER_MIGRATION = """
from django.db import migrations

class Migration(migrations.Migration):
    dependencies = [("distributions", "{last}")]
    operations = [migrations.RunSQL("CREATE TABLE later AS SELECT slug FROM distributions_proteome")]
"""


def test_a_backup_is_migrated_when_a_later_release_restores_it(lab, stack, tmp_path):
    """The later release is this one with a further migration, which shows that it ran over the restored rows."""
    later = shutil.copytree(Path(migrations.__file__).parent, tmp_path / "release" / "later_migrations")
    (later / "9999_later.py").write_text(LATER_MIGRATION.format(last=max(later.glob("0*.py")).stem))
    settings = "from config.settings import *\nMIGRATION_MODULES = {'distributions': 'later_migrations'}\n"
    (later.parent / "later_settings.py").write_text(settings)
    stack.environment |= {"PYTHONPATH": str(later.parent), "DJANGO_SETTINGS_MODULE": "later_settings"}
    stack.succeed("restore", lab.archive)
    assert sorted(stack.query("SELECT slug FROM later")) == [("cell",), ("other",)]


def test_verify_names_damaged_files_and_a_backup_keeps_the_rest(lab, embedded, tmp_path):
    shutil.copytree(lab.home, embedded.home)
    assert embedded.succeed("verify") == "6 of 6 stored files are whole.\n"
    (upload,), (calls,) = embedded.query("SELECT name FROM distributions_storedfile ORDER BY id LIMIT 2")
    (embedded.home / "files" / upload).unlink()
    (embedded.home / "files" / calls).write_text("rot")
    done = embedded.run("verify")
    assert done.returncode == 1
    missing, damaged, total = done.stdout.splitlines()
    assert "missing" in missing and "cell.csv" in missing and "damaged" in damaged and "tool@1" in damaged
    assert total == "4 of 6 stored files are whole."
    done = embedded.run("backup", tmp_path / "rest.zip")
    assert done.returncode == 1 and upload in done.stderr and calls in done.stderr
    with Stack(tmp_path / "restored") as restored:
        assert "already lost" in restored.succeed("restore", tmp_path / "rest.zip")
        assert len(restored.stored_files()) == 4


def test_a_database_from_a_later_release_is_refused(lab, embedded):
    shutil.copytree(lab.home, embedded.home)
    with closing(sqlite3.connect(embedded.home / "registry.sqlite3")) as database, database:
        database.execute(
            "INSERT INTO django_migrations (app, name, applied) VALUES ('predictors', 'later', '2030-01-01')"
        )
    done = embedded.run("setup")
    assert done.returncode == 2 and "later release" in done.stderr
