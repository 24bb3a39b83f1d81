"""Celery's own commands, its queues and its connection to Redis."""

import json
import subprocess
from pathlib import Path

from tests.deployment.stack import CALLS, Gate, Stack
from tests.servers import Redis, program, wait_for
from tests.service import COMMAND, kill_group, launch

CELERY = [str(Path(COMMAND).with_name("celery")), "-A", "config"]


def start_celery(stack, *arguments):
    process = launch([*CELERY, *arguments], stack.environment, stack.log, cwd=stack.folder)
    stack.started.callback(kill_group, process)
    return process


def test_stock_workers_take_their_own_queues_and_show_what_they_do(deployed):
    deployed.environment["PROTCENSUS_QUEUES"] = "read=large"
    deployed.open_lab()
    deployed.worker.terminate()
    deployed.worker.wait()
    start_celery(deployed, "beat")
    start_celery(deployed, "worker", "--queues=celery", "--hostname=usual@%h", "--concurrency=1")
    gate = Gate(deployed.folder / "gate")
    batch = deployed.send(slow=gate.text)
    wait_for(lambda: deployed.readiness() == set(), "the first worker")
    assert deployed.api.read(batch)["uploads"][0]["status"] == "queued"

    start_celery(deployed, "worker", "--queues=large", "--hostname=large@%h", "--concurrency=1")
    gate.reader()
    inspect = [*CELERY, "inspect", "active", "--json", "--timeout=5"]
    active = json.loads(subprocess.check_output(inspect, env=deployed.environment, cwd=deployed.folder))
    (tasks,) = (tasks for worker, tasks in active.items() if worker.startswith("large@"))
    assert [task["name"] for task in tasks] == ["protcensus.read"]
    assert deployed.run("worker", "--check").returncode == 0
    gate.open()
    deployed.ends_once(batch)


def test_a_worker_that_cannot_take_jobs_does_not_pass_for_alive(deployed):
    deployed.succeed("setup")
    deployed.redis.stop()
    deployed.start_worker()
    deployed.start_web()
    wait_for(lambda: "waiting for the broker" in deployed.log.read_text(), "the worker to miss Redis")
    assert deployed.readiness() == {"broker", "workers"}
    assert deployed.run("worker", "--check").stderr == "No worker is taking jobs on this machine.\n"


class EncryptedRedis(Redis):
    """With a self-signed certificate for the name localhost."""

    def prepare(self):
        self.certificate = self.folder / "certificate.pem"
        request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem -subj /CN=localhost"
        command = [program("openssl"), *request.split(), "-addext", "subjectAltName=DNS:localhost"]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)

    def command(self):
        files = "--tls-cert-file certificate.pem --tls-key-file key.pem --tls-auth-clients no"
        return [*super().command(), "--port", "0", "--tls-port", str(self.port), *files.split()]


def test_the_certificate_of_redis_is_verified(tmp_path):
    connect = "from config.celery import app; app.connection_for_write().ensure_connection(max_retries=0)"
    with EncryptedRedis() as redis, Stack(tmp_path) as stack:

        def refusal(address, **environment):
            stack.environment |= {"REDIS_URL": f"rediss://{address}", **environment}
            return stack.run("shell", "--no-imports", "-c", connect).stderr

        assert "self-signed certificate" in refusal(f"localhost:{redis.port}/0")
        assert refusal(f"localhost:{redis.port}/0?ssl_ca_certs={redis.certificate}") == ""
        assert "mismatch" in refusal(f"127.0.0.1:{redis.port}/0?ssl_ca_certs={redis.certificate}")
        assert "mismatch" in refusal(f"127.0.0.1:{redis.port}/0", SSL_CERT_FILE=str(redis.certificate))

        stack.environment["REDIS_URL"] = f"rediss://localhost:{redis.port}/0"
        stack.open_lab()
        stack.ends_once(stack.send(cell=CALLS))
