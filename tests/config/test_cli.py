import json
import subprocess
import sys
from pathlib import Path

import pytest

from config.cli import MANAGEMENT_COMMANDS, PLAIN_COMMANDS
from tests.config.running import printed, refusal, write

COMMAND = Path(sys.executable).with_name("protcensus")


def modules_loaded_by(*arguments):
    script = "import json, sys; from config.cli import main; assert not main(); print(json.dumps(list(sys.modules)))"
    done = subprocess.run([sys.executable, "-P", "-c", script, *arguments], capture_output=True, text=True, check=True)
    return set(json.loads(done.stdout.splitlines()[-1]))


def test_help_lists_every_command_and_loads_nothing_heavy():
    assert all(f"\n  {name} " in printed("--help") for name in [*PLAIN_COMMANDS, *MANAGEMENT_COMMANDS])
    assert not modules_loaded_by("--help") & {"numpy", "django", "httpx"}


def test_a_letter_that_the_terminal_lacks_is_escaped(tmp_path):
    path = write(tmp_path, "counts.csv", "class,count", "\N{GREEK SMALL LETTER BETA}-barrel,3")
    done = subprocess.run(
        [COMMAND, "inspect", path], env={"PYTHONIOENCODING": "ascii"}, capture_output=True, check=True
    )
    assert rb"\u03b2-barrel" in done.stdout


def test_version():
    assert printed("--version").startswith("protcensus 0.")


@pytest.mark.parametrize("more", [[], ["--shared"]])
def test_correcting_needs_neither_django_nor_pandas(tmp_path, more):
    table = write(tmp_path, "calls.csv", "id,a,b", "P1,nucleus,nucleus", "P2,cytoplasm,nucleus")
    loaded = modules_loaded_by("correct", table, "--version", "loctree@2", "--version", "yloc", *more)
    assert "numpy" in loaded
    assert not loaded & {"django", "pandas", "scipy", "sklearn", "httpx"}


def test_bad_input_in_a_management_command_is_a_message(monkeypatch):
    from django.core.management.commands.check import Command

    from predictors.domain.errors import InputError

    def handle(*arguments, **options):
        raise InputError("that is \x1b[31mwrong", file="a.csv", line=3)

    monkeypatch.setattr(Command, "handle", handle)
    assert refusal("check") == "protcensus: a.csv, line 3: that is \\x1b[31mwrong\n"


def test_a_reader_that_leaves_early_causes_no_traceback():
    with subprocess.Popen([COMMAND, "catalogue", "--json"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
