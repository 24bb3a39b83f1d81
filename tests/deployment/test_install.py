"""The package as users install it: in a new environment with none of the tests' packages, run from an empty folder."""

import json
import re
import subprocess
import sys
import venv
from pathlib import Path

import httpx
import pytest

from tests.deployment.stack import Stack
from tests.predictors.formats.simulated import write
from tests.servers import Bucket, new_database, program, wait_for
from tests.service import kill_group, launch
from tests.shared_data import SHARED, needs_shared

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = ("config", "distributions", "predictors", "protcensus")
THREE_LINES = """
import protcensus
answer = protcensus.correct("deeploc.csv", organism="human")
answer.to_frame().to_csv("shares.csv"), answer.figure().save("shares.pdf")
"""


@pytest.fixture(scope="module", params=["requirements", "wheel"])
def environment(request, tmp_path_factory):
    """Filled as the Dockerfile does it, or from the wheel with what that says it needs."""
    folder = tmp_path_factory.mktemp(request.param)
    venv.create(folder, symlinks=True, with_pip=True)
    install = [folder / "bin/pip", "install", "--quiet", "--no-compile", "--disable-pip-version-check"]
    if request.param == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT], check=True)
        subprocess.run([*install, "--constraint", ROOT / "requirements.txt", *folder.glob("*.whl")], check=True)
    else:
        subprocess.run([*install, "--no-deps", "--requirement", ROOT / "requirements.txt"], check=True)
        subprocess.run([*install, "--no-deps", ROOT], check=True)
    return folder


@pytest.fixture(scope="module")
def lab(environment, postgres, tmp_path_factory):
    """The deployed stack, run from that environment."""
    folder = tmp_path_factory.mktemp("installed")
    with Bucket() as bucket, Stack(folder, new_database(postgres.url), **bucket.environment) as stack:
        stack.command = environment / "bin/protcensus"
        stack.open_lab()
        yield stack


def test_the_deployed_stack_corrects_a_file(lab, tmp_path):
    write("deeploc2.1", tmp_path / "deeploc.csv", 300)
    (upload,) = lab.api.upload({"a.csv": (tmp_path / "deeploc.csv").read_bytes()}, proteome="cell", organism="human")
    result = lab.api.read(f"prediction-sets/{upload['prediction_sets'][0]}/result/")
    assert (result["proteins"], result["default"]) == (300, "robust")
    assert lab.readiness() == set() and lab.run("worker", "--check").returncode == 0


@needs_shared
def test_the_deployed_stack_corrects_a_real_file_as_the_command_does(lab):
    path = SHARED / "outputs/loctree3/yeast-proteome.lc3"
    (upload,) = lab.api.upload({path.name: path.read_bytes()}, proteome="yeast", organism="yeast")
    result = lab.api.read(f"prediction-sets/{upload['prediction_sets'][0]}/result/")
    (offline,) = json.loads(lab.succeed("correct", path, "--organism", "yeast", "--json"))["results"]
    assert result["default"] == "robust" and result["estimates"] == offline["estimates"]


def test_three_lines_go_from_a_file_to_a_table_and_a_figure(environment, tmp_path):
    write("deeploc2.1", tmp_path / "deeploc.csv", 300)
    subprocess.run([environment / "bin/python", "-c", THREE_LINES], cwd=tmp_path, check=True)
    assert "robust,Nucleus" in (tmp_path / "shares.csv").read_text()
    assert (tmp_path / "shares.pdf").read_bytes().startswith(b"%PDF")


def test_it_serves_its_admin_charts_and_catalogue(environment, embedded, tmp_path):
    site, empty = next(environment.glob("lib/*/site-packages")), tmp_path / "empty"
    listing = [program("git"), "ls-tree", "-r", "--name-only", "HEAD", *PACKAGES]
    committed = subprocess.run(listing, cwd=ROOT, capture_output=True, text=True).stdout.split()
    assert [name for name in committed if (ROOT / name).exists() and not (site / name).exists()] == []

    empty.mkdir()
    command = [environment / "bin/protcensus", "serve", "--port", embedded.port]
    process = launch(command, embedded.environment, embedded.log, cwd=empty)
    embedded.started.callback(kill_group, process)
    embedded.wait_until_healthy(process)
    wait_for(lambda: "25.00% corrected" in embedded.log.read_text(), "the example", 120)
    where = [environment / "bin/python", "-c", "import config; print(config.__file__)"]
    assert subprocess.check_output(where, cwd=empty, text=True).startswith(str(site))

    with httpx.Client(base_url=embedded.url, trust_env=False, timeout=120, follow_redirects=True) as browser:
        form = {"username": "curator", "password": re.search(r"password (\S+)", embedded.log.read_text())[1]}
        form["csrfmiddlewaretoken"] = browser.get("/admin/login/").cookies["csrftoken"]
        home = browser.post("/admin/login/", data=form).raise_for_status()
        assert home.url.path == "/admin/"
        assert "DeepLoc" in browser.get("/admin/predictors/predictor/").text
        page = browser.get("/admin/distributions/proteome/1/change/").raise_for_status()
        assert "charts/vega.js" in page.text and "32.25" in page.text
        for address in set(re.findall(r'<(?:script|link)[^>]*(?:src|href)="([^"]+)"', home.text + page.text)):
            assert address.startswith(("/", "data:"))
            assert address.startswith("data:") or browser.get(address).raise_for_status().content
    assert not list(empty.iterdir())
