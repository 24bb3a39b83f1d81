"""An outside package, really installed, adds a reader and an estimator."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PLUGIN = Path(__file__).parent / "example_plugin"
PAGE = Path(__file__).parents[3] / "docs" / "plugins.md"


def test_an_installed_plugin_is_used_by_the_commands(tmp_path):
    source, target = shutil.copytree(PLUGIN, tmp_path / "source"), tmp_path / "installed"
    install = ["install", "--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--target", target, source]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True, capture_output=True)
    (tmp_path / "run.txt").write_text("# ToyLoc 1.2\nP1 -> NUC 0.9\nP2 -> CYT 0.8\nP3 -> NUC 0.7\nP4 -> UNSURE 0.1\n")
    (tmp_path / "matrix.csv").write_text("predicted\\observed,Nucleus,Cytoplasm\nNucleus,80,20\nCytoplasm,10,190\n")

    def protcensus(*arguments):
        command = [Path(sys.executable).with_name("protcensus"), *arguments, "--json"]
        environment = {**os.environ, "PYTHONPATH": str(target)}
        return json.loads(subprocess.check_output(command, cwd=tmp_path, env=environment))

    (found,) = protcensus("inspect", "run.txt")["sets"]
    assert (found["format"], found["version"], found["uncalled"]) == ("toyloc", "1.2", 1)
    assert found["labels"] == {"Nucleus": 2, "Cytoplasm": 1}
    (result,) = protcensus("correct", "run.txt", "--matrix", "matrix.csv")["results"]
    shares = {name: estimate["Nucleus"]["fraction"] for name, estimate in result["estimates"].items()}
    assert shares["halfway"] == pytest.approx((shares["raw"] + shares["ratio"]) / 2)


@pytest.mark.parametrize("name", ["pyproject.toml", "protcensus_example.py"])
def test_the_manual_shows_this_package(name):
    assert (PLUGIN / name).read_text() in PAGE.read_text()
