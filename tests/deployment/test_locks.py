"""A process that freezes while it holds the write lock."""

import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import UTC, datetime

import httpx
import pytest

from tests.deployment.stack import CALLS
from tests.servers import wait_for
from tests.service import kill_group, launch

FREEZE = """
import os, signal, django
django.setup()
from predictors.history.locking import writing
with writing():
    print("frozen", flush=True)
    os.kill(os.getpid(), signal.SIGSTOP)
"""
# More than the web server has threads.
WRITERS = 20


@pytest.fixture
def frozen(stack):
    """The frozen process, in a lab that has one result."""
    stack.open_lab()
    stack.ends_once(stack.send(cell=CALLS))
    stack.before = datetime.now(UTC).isoformat()
    stack.api.create("predictors/", slug="later", name="Later", scheme="membrane")
    environment = stack.environment | {"DJANGO_SETTINGS_MODULE": "config.settings"}
    process = launch([sys.executable, "-c", FREEZE], environment, stack.log)
    stack.started.callback(kill_group, process)
    wait_for(lambda: "frozen" in stack.log.read_text(), "the lock to be taken")
    return process


def test_reads_go_on_and_writes_end_while_a_frozen_process_holds_the_lock(stack, frozen):
    def write(number):
        return stack.api.post("proteomes/", json={"slug": f"new{number}", "name": f"New {number}"})

    began = time.monotonic()
    with ThreadPoolExecutor(WRITERS) as pool:
        writes = [pool.submit(write, number) for number in range(WRITERS)]
        time.sleep(1)
        assert httpx.get(f"{stack.url}/healthz", trust_env=False, timeout=60).status_code == 200
        assert stack.api.read("proteomes/cell/comparison/", as_of=stack.before)["proteome"] == "cell"
        assert stack.api.read("prediction-sets/1/result/")["proteins"] == 100
        if stack.environment["DATABASE_URL"]:
            assert not wait(writes, timeout=30 - (time.monotonic() - began)).not_done
            assert write(WRITERS).status_code == 201
        else:
            assert not all(one.done() for one in writes)
            assert {one.result().status_code for one in writes} == {503}
            assert "busy" in writes[0].result().json()["detail"]
    assert {one.result().status_code for one in writes} <= {201, 503}
    frozen.send_signal(signal.SIGCONT)
    stack.ends_once(stack.send(afterwards=CALLS))
    assert stack.query("SELECT sum(interruptions) FROM distributions_job") == [(0,)]
