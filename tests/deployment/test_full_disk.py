import contextlib
import io
import subprocess
import zipfile

import pytest

from tests.deployment.stack import CALLS
from tests.servers import wait_for

MEGABYTE = 2**20
FULL = "No space left on device"


@pytest.fixture
def cramped(stack):
    """The data folder is a disk of 24 MB."""
    stack.home.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", stack.home], capture_output=True).returncode:
        pytest.skip("mounting a small disk needs root")
    stack.started.callback(subprocess.run, ["umount", "--lazy", stack.home], check=True)
    return stack


def test_a_full_disk_gives_a_clear_error_and_leaves_nothing_partial(cramped):
    api = cramped.open_lab()
    fields = {"proteome": "cell", "version": "tool@1", "organism": "human"}

    def nothing_left(files):
        scratch = cramped.home / "protcensus-scratch"
        wait_for(lambda: not any(path.is_file() for path in scratch.rglob("*")), "temporary files to go", 10)
        assert len(cramped.stored_files()) == files

    # The disk fills while a file arrives, and then while the second of two does.
    for sizes in ([30], [13, 13]):
        files = [("files", (f"{number}.csv", b"x" * size * MEGABYTE)) for number, size in enumerate(sizes)]
        response = api.post("batches/", files=files, data=fields)
        assert response.status_code == 507 and FULL in response.json()["detail"]
        nothing_left(0)
    assert api.read("batches/")["count"] == 0

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("small.csv", CALLS)
        archive.writestr("large.csv", "id,location\n" + "P1,other\n" * 4 * MEGABYTE)
    (upload,) = api.upload({"chunks.zip": packed.getvalue()}, **fields)
    assert upload["status"] == "failed" and FULL in upload["error"]
    nothing_left(1)

    with contextlib.suppress(OSError):
        (cramped.home / "filler").write_bytes(bytes(24 * MEGABYTE))
    response = api.post("batches/", files=[("files", ("small.csv", CALLS))], data=fields)
    assert response.status_code == 507 and FULL in response.json()["detail"]
    assert "storage" in cramped.readiness()
    done = cramped.run("backup", cramped.home / "backup.zip")
    assert done.returncode == 2 and FULL in done.stderr
    assert not list(cramped.home.glob("backup*"))

    (cramped.home / "filler").unlink()
    cramped.ends_once(cramped.send(cell=CALLS))
    assert cramped.succeed("verify") == "3 of 3 stored files are whole.\n"
