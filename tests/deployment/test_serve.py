import contextlib
import os
import re
import signal
import socket
import stat

import httpx
import psutil
import pytest

from tests.deployment.stack import CALLS, is_alive
from tests.servers import wait_for


def serve(stack, *options):
    """The process, once it has said where it is, and what it printed."""
    stack.log.write_text("")
    process = stack.start("serve", "--port", stack.port, *options)
    wait_for(lambda: "Ctrl-C stops it" in stack.log.read_text() or process.poll() is not None, "serve", 120)
    stack.wait_until_healthy(process)
    wait_for(lambda: stack.query("SELECT id FROM distributions_worker"), "the worker")
    return process, stack.log.read_text()


def stop(process, send, how):
    family = psutil.Process(process.pid).children(recursive=True)
    send(process.pid, how)
    status = process.wait(30)
    wait_for(lambda: not any(map(is_alive, family)), "its children to end")
    return status


def log_in(url, name, password):
    with httpx.Client(base_url=url, trust_env=False, timeout=60) as browser:
        secret = browser.get("/admin/login/").cookies["csrftoken"]
        form = {"username": name, "password": password, "csrfmiddlewaretoken": secret}
        return browser.post("/admin/login/", data=form).status_code == 302


def test_the_first_start_shows_the_example_and_a_password_and_later_ones_do_not(stack):
    stack.home.mkdir(mode=0o755)
    process, printed = serve(stack)
    assert "32.25% raw" in printed and "25.00% corrected by the paper's method" in printed
    assert f"{stack.url}/admin/" in printed
    password = re.search(r"password (\S+)", printed)[1]
    assert log_in(stack.url, "curator", password)
    assert [path for path in stack.home.iterdir() if stat.S_IMODE(path.stat().st_mode) & 0o077] == []
    assert stop(process, os.killpg, signal.SIGINT) == 0
    assert stack.log.read_text() == printed

    assert "removed" in stack.succeed("remove_example")
    assert stack.run("remove_example").returncode == 2
    process, printed = serve(stack)
    assert printed.count("\n") == 1
    assert stack.query("SELECT id FROM distributions_proteome") == []
    assert log_in(stack.url, "curator", password)
    assert stop(process, os.kill, signal.SIGTERM) == 0
    assert stack.log.read_text() == printed


def test_killed_children_are_started_again_and_none_outlives_serve(embedded):
    process, _ = serve(embedded, "--no-example")
    for child in psutil.Process(process.pid).children():
        child.kill()
    wait_for(lambda: embedded.log.read_text().count("is started again") == 2, "both to be started again")
    embedded.wait_until_healthy(process)
    with embedded.client() as api:
        (upload,) = api.upload({"calls.csv": CALLS}, proteome="cell", version="tmhmm@2.0", organism="human")
    assert upload["status"] == "done"
    stop(process, os.kill, signal.SIGKILL)
    with socket.create_server(("127.0.0.1", embedded.port)):
        pass


def test_a_busy_port_is_named(embedded):
    with socket.create_server(("127.0.0.1", embedded.port)):
        done = embedded.run("serve", "--port", embedded.port)
    assert done.returncode == 2
    assert f"port {embedded.port}" in done.stderr and "--port" in done.stderr and "Traceback" not in done.stderr


def test_an_upload_over_the_limit_is_refused_before_it_is_read(embedded):
    embedded.environment |= {"PROTCENSUS_MAX_BYTES": "1000", "WEB_CONCURRENCY": "", "GUNICORN_CMD_ARGS": ""}
    embedded.succeed("setup")
    embedded.start_web()
    with embedded.client() as api:
        response = api.post("batches/", files=[("files", ("large.csv", bytes(30_000_000)))], data={"proteome": "cell"})
    assert response.status_code == 413 and "over the limit of 1,000" in response.json()["detail"]
    # The answer comes though none of the body is ever sent.
    with contextlib.closing(socket.create_connection(("127.0.0.1", embedded.port), 60)) as sender:
        sender.sendall(b"POST /api/v1/batches/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000000000\r\n\r\n")
        assert sender.recv(100).startswith(b"HTTP/1.1 413")


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("PROTCENSUS_MAX_BYTES", "5GB", "PROTCENSUS_MAX_BYTES must be a whole number"),
        ("PROTCENSUS_PUBLIC_URL", "census.example.org", "must start with https://"),
        ("DATABASE_URL", "mysql://127.0.0.1/lab", "must start with postgres://"),
        ("PROTCENSUS_HOME", f"{__file__}/home", "cannot use the folder"),
        ("PROTCENSUS_LOG_LEVEL", "", "run `protcensus setup`"),
        ("PROTCENSUS_QUEUES", "read", "PROTCENSUS_QUEUES must be pairs"),
    ],
)
def test_a_bad_setting_is_named(embedded, name, value, cause):
    embedded.environment[name] = value
    done = embedded.run("web", "--port", embedded.port)
    assert done.returncode == 2 and cause in done.stderr, done.stderr


def test_behind_tls_the_deployment_checks_pass_and_nothing_goes_over_plain_http(embedded):
    embedded.environment["PROTCENSUS_PUBLIC_URL"] = "https://census.example.org"
    embedded.succeed("check", "--deploy", "--fail-level", "WARNING")
    embedded.succeed("setup")
    embedded.start_web()
    with httpx.Client(base_url=embedded.url, headers={"Host": "census.example.org"}, trust_env=False) as proxy:
        assert proxy.get("/admin/login/").headers["Location"] == "https://census.example.org/admin/login/"
        page = proxy.get("/admin/login/", headers={"X-Forwarded-Proto": "https"})
    assert page.status_code == 200 and "Secure" in page.headers["Set-Cookie"]
    assert "Strict-Transport-Security" in page.headers


def test_a_worker_with_other_estimators_than_the_registry_does_not_work(embedded, tmp_path):
    embedded.open_lab()
    plugin = tmp_path / "second-1.0.dist-info"
    plugin.mkdir()
    (plugin / "METADATA").write_text("Name: second\nVersion: 1.0\n")
    (plugin / "entry_points.txt").write_text("[protcensus.estimators]\nsecond = second:estimator\n")
    (tmp_path / "second.py").write_text(
        "from distributions.stats.estimators import FunctionEstimator, ratio\n"
        "estimator = FunctionEstimator('second', '1', ratio.estimate)\n"
    )
    embedded.ends_once(embedded.send(cell=CALLS))
    embedded.environment["PYTHONPATH"] = str(tmp_path)
    assert "run `protcensus setup`" in embedded.run("worker").stderr

    embedded.succeed("setup")
    assert embedded.worker.wait(30) == 2
    embedded.start_worker()
    embedded.wait_until_idle()
    assert "second" in embedded.api.read("prediction-sets/1/result/")["estimates"]
