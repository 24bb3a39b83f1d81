"""Generated requests against the running service: no server error, and every answer as the schema describes it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.management import call_command

from tests.lab import PAPER, calls_table
from tests.service import Service

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
# Known names, so that generated requests also reach past the 404s.
SETTINGS = """
[dictionaries]
ids = { values = ["1", "2"] }
refs = { values = ["example@1", "rival@1"] }

[parameters]
"path.id" = { dictionary = "ids", probability = 0.7 }
"path.ref" = { dictionary = "refs", probability = 0.7 }
"path.slug" = "example"
"""


def test_the_schema_is_valid_and_complete(db, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert "/api/v1/proteomes/{slug}/comparison/" in (tmp_path / "schema.yaml").read_text()


@pytest.mark.slow
def test_generated_requests_find_no_server_error_and_no_mismatch(tmp_path):
    with Service(tmp_path) as service:
        token = service.token("curator")
        with service.client() as api:
            api.create("predictors/", slug="rival", name="Rival", scheme="membrane")
            api.create("versions/", predictor="rival", version="1")
            api.create("matrices/", version="rival@1", benchmark="simulated", source="a test", **PAPER)
            api.upload({"calls.csv": calls_table(membrane=6000, other=14000)}, proteome="example", version="rival@1")
        (tmp_path / "schemathesis.toml").write_text(SETTINGS)
        command = [Path(sys.executable).with_name("schemathesis"), "run", f"{service.url}/api/v1/schema/"]
        command += ["--header", f"Authorization: Token {token}", "--checks", CHECKS, "--phases", "coverage,fuzzing"]
        command += ["--max-examples", os.environ.get("TEST_EXAMPLES", "10"), "--seed", os.environ.get("TEST_SEED", "1")]
        command += ["--generation-database", "none"]
        command += ["--suppress-health-check", "all", "--continue-on-failure", "--no-shrink", "--warnings", "off"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, f"{done.stdout[-20000:]}{done.stderr}\n{service.log.read_text()[-5000:]}"
