"""A web server and a worker that share no folder, as on different machines."""

from tests.deployment.stack import CALLS, Gate, Stack
from tests.servers import Bucket, new_database, wait_for


def test_workers_elsewhere_work_through_a_bucket_and_wait_out_its_outage(tmp_path, postgres):
    with Bucket() as bucket, Stack(tmp_path / "web", new_database(postgres.url), **bucket.environment) as stack:
        api = stack.open_lab(PROTCENSUS_HOME=str(tmp_path / "worker"))
        stack.ends_once(stack.send(cell=CALLS), seconds=60)
        assert api.get("uploads/1/file/").text == CALLS
        assert len(api.get("prediction-sets/1/calls/").text.splitlines()) == 101
        assert len(bucket.names()) == 2 and not list(tmp_path.glob("*/**/stored"))
        assert stack.readiness() == set()

        gate = Gate(tmp_path / "gate")
        batch = stack.send(slow=gate.text)
        gate.reader()
        bucket.stop()
        gate.open()
        wait_for(lambda: "queued again: the bucket cannot be reached" in stack.log.read_text(), "the job to miss it")
        assert stack.readiness() == {"storage"}
        refused = api.post("batches/", files=[("files", ("a.csv", CALLS))], data={"proteome": "cell"})
        assert refused.status_code == 507 and "cannot be reached" in refused.json()["detail"]
        bucket.start()
        stack.ends_once(batch, seconds=120)
        assert stack.query("SELECT sum(interruptions) FROM distributions_job") == [(0,)]

        stack.succeed("backup", tmp_path / "backup.zip")
        with Stack(tmp_path / "restored", **bucket.environment) as restored:
            restored.succeed("restore", tmp_path / "backup.zip")
            first = stack.query("SELECT name FROM distributions_storedfile ORDER BY id")[0][0]
            bucket.client().delete_object(Bucket="census", Key=first)
            assert f"{first} is missing" in stack.run("verify").stdout
            assert restored.succeed("verify") == "4 of 4 stored files are whole.\n"

        stack.environment["AWS_SECRET_ACCESS_KEY"] = "mistyped"
        done = stack.run("verify")
        assert done.returncode == 2 and "the bucket answered" in done.stderr
