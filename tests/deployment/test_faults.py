"""Processes and servers die. A dead worker is noticed after 15 s, so each test makes several faults share that wait."""

import os
import signal
import time

import psutil
import pytest

from tests.deployment.stack import CALLS, Gate, Stack, is_alive
from tests.servers import Postgres, new_database, wait_for
from tests.service import kill_group

TRIES = "SELECT sum(interruptions) FROM distributions_job"


def small(prefix, count=8):
    return {f"{prefix}{number}": CALLS for number in range(count)}


@pytest.fixture(scope="module")
def poisoned(request, tmp_path_factory):
    """Stacks with a file that kills its reader. The first test starts them, and they die away during the others."""
    stacks = {}

    def poison(kind):
        if kind not in stacks:
            folder = tmp_path_factory.mktemp("poisoned")
            database = new_database(request.getfixturevalue("postgres").url) if kind == "deployed" else ""
            stack = Stack(folder, database).__enter__()
            request.addfinalizer(stack.__exit__)
            stack.open_lab()
            gate = Gate(folder / "gate", "kill")
            stacks[kind] = stack, gate, stack.send(deadly=gate.text, beside=CALLS)
        return stacks[kind]

    return poison


@pytest.mark.parametrize("kind", ["embedded", "deployed"])
def test_a_job_that_kills_its_worker_holds_up_no_other(poisoned, kind):
    stack, gate, _ = poisoned(kind)
    gate.reader()
    stack.ends_once(stack.send(**small("later")))


def test_killing_a_child_celery_the_worker_and_the_web_server_loses_nothing(stack):
    stack.open_lab()
    gates = [Gate(stack.folder / f"gate{number}") for number in range(3)]
    batches = [stack.send(child=gates[0].text, **small("a"))]
    os.kill(gates[0].reader(), signal.SIGKILL)

    batches.append(stack.send(celery=gates[1].text, **small("b")))
    psutil.Process(gates[1].reader()).parent().kill()
    stack.start_worker()

    batches.append(stack.send(worker=gates[2].text, **small("c")))
    gates[2].reader()
    kill_group(stack.worker)
    kill_group(stack.web)

    for gate in gates:
        gate.open()
    stack.start_worker()
    stack.start_web()
    stack.ends_once(*batches)
    assert all(len(gate.readers()) >= 2 for gate in gates)
    assert "(read) is queued again: its worker died" in stack.log.read_text()


def test_a_worker_that_only_seemed_dead_cannot_finish_a_second_time(deployed):
    deployed.open_lab()
    gate = Gate(deployed.folder / "gate")
    batch = deployed.send(frozen=gate.text)
    frozen = psutil.Process(gate.reader())
    frozen.suspend()
    gate.reader(2)
    gate.open()
    deployed.ends_once(batch)
    files = deployed.stored_files()
    frozen.resume()
    wait_for(lambda: "left to a later attempt" in deployed.log.read_text(), "the first attempt to end")
    deployed.ends_once(batch)
    assert deployed.stored_files() == files


@pytest.mark.parametrize(("kind", "children"), [("embedded", "fork"), ("deployed", "fork"), ("embedded", "spawn")])
def test_normal_stops_are_quiet_and_do_not_count_as_tries(request, kind, children):
    stack = request.getfixturevalue(kind)
    # Celery spawns its processes on macOS, and forks them on Linux.
    (stack.folder / "starting.py").write_text(f"worker_pool_start_method = {children!r}")
    stack.environment["PYTHONPATH"] += f"{os.pathsep}{stack.folder}"
    stack.environment["CELERY_CONFIG_MODULE"] = "starting"
    # Celery logs a second spawned process that the stop catches while it is still starting.
    processes = 1 if children == "spawn" else 2
    stack.open_lab(processes)
    gate = Gate(stack.folder / "gate")
    batch = stack.send(slow=gate.text)
    # As docker, a terminal and systemd do it.
    stops = [(os.kill, signal.SIGTERM), (os.killpg, signal.SIGINT), (os.killpg, signal.SIGTERM)]
    for number, (send, how) in enumerate(stops, 1):
        assert ("spawn" in " ".join(psutil.Process(gate.reader(number)).cmdline())) == (children == "spawn")
        family = psutil.Process(stack.worker.pid).children(recursive=True)
        send(stack.worker.pid, how)
        assert stack.worker.wait(30) == 0
        wait_for(lambda: not any(map(is_alive, family)), "the worker's processes to end")  # noqa: B023
        assert stack.readiness() == {"workers"}
        stack.start_worker(processes)
    gate.open()
    stack.ends_once(batch)
    assert stack.query(TRIES) == [(0,)]
    assert len(gate.readers()) <= len(stops) + 1, "a stopping worker began the job again"
    lines = stack.log.read_text().splitlines()
    assert [line for line in lines if " INFO " not in line and "not ready" not in line and "/readyz" not in line] == []
    assert any("job 1 (read) started" in line for line in lines)


def test_uploads_are_accepted_while_redis_is_down_and_survive_its_restart(deployed):
    deployed.open_lab()
    gate = Gate(deployed.folder / "gate")
    before = deployed.send(slow=gate.text, **small("a"))
    gate.reader()
    assert deployed.readiness() == set()
    deployed.redis.stop()
    wait_for(lambda: "waiting for the broker" in deployed.log.read_text(), "the worker to miss Redis")
    during = deployed.send(**small("b"))
    assert deployed.readiness() == {"broker"}
    deployed.redis.start()
    gate.open()
    deployed.ends_once(before, during)

    # The web server and the worker start while it is down, as after a power cut.
    deployed.redis.stop()
    for process in (deployed.web, deployed.worker):
        kill_group(process)
    deployed.start_worker()
    deployed.start_web()
    deployed.log.write_text("")
    idle = deployed.send(idle=CALLS)
    wait_for(lambda: "waiting for the broker" in deployed.log.read_text(), "the worker to miss Redis")
    deployed.redis.start()
    deployed.ends_once(idle)
    deployed.log.write_text("")
    deployed.ends_once(deployed.send(later=CALLS))
    assert "broker" not in deployed.log.read_text()


def test_a_crash_of_postgresql_loses_nothing_and_does_not_count_as_a_try(tmp_path):
    with Postgres() as postgres, Stack(tmp_path, new_database(postgres.url)) as stack:
        stack.open_lab(processes=3)
        ending, lasting = Gate(tmp_path / "ending"), Gate(tmp_path / "lasting")
        batch = stack.send(ending=ending.text, lasting=lasting.text)
        ending.reader(), lasting.reader()
        postgres.stop()
        ending.open()
        assert stack.readiness() == {"database", "workers"}
        assert stack.api.get(batch).status_code == 503
        time.sleep(16)  # until both jobs' heartbeats are stale
        postgres.start()
        stack.ends_once(stack.send(**small("a")))
        wait_for(lambda: stack.readiness() == set(), "the sweeper")
        time.sleep(6)  # until the sweeper trusts heartbeats again
        assert stack.query(TRIES) == [(0,)] and len(lasting.readers()) == 1

        busy = stack.send(**small("b", 30))
        postgres.stop()
        postgres.start()
        lasting.open()
        stack.ends_once(batch, busy)


@pytest.mark.parametrize("kind", ["embedded", "deployed"])
def test_a_job_that_kills_its_worker_fails_after_three_tries(poisoned, kind):
    stack, gate, batch = poisoned(kind)
    deadly, beside = stack.api.finish(batch, 120)["uploads"]
    assert (deadly["status"], beside["status"], len(gate.readers())) == ("failed", "done", 3)
    assert "3 tries: its worker died" in deadly["error"]
    stack.ends_once(stack.send(deadly=CALLS))
