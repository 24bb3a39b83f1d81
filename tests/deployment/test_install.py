"""An installed package, run from an empty folder. It borrows the test run's dependencies, but none of its code."""

import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import httpx
import pytest

from tests.servers import program, wait_for
from tests.service import kill_group, launch

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = ("config", "distributions", "predictors")


def wheel(folder):
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def git_url(folder):
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_package_serves_its_admin_charts_and_catalogue(source, embedded, tmp_path):
    environment, empty = tmp_path / "venv", tmp_path / "empty"
    venv.create(environment, symlinks=True)
    site = next(environment.glob("lib/*/site-packages"))
    # Python reads no .pth file in a folder that is added this way, so the editable install stays out.
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed", "--no-compile", "--quiet"]
    subprocess.run(
        [environment / "bin/python", "-m", "pip", "install", *options, source(tmp_path / "dist")], check=True
    )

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
