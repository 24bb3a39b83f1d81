import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.deployment.stack import CALLS, Gate
from tests.lab import PAPER, calls_table
from tests.service import Client

CLIENTS = 20


def test_twenty_clients_upload_while_a_curator_approves_matrices(stack):
    curator, token = stack.open_lab(), stack.token("contributor")
    stack.start_worker()
    curator.create("proteomes/", slug="shared", name="Shared")
    drafts = [stack.matrix]
    with Client(stack.url, token) as contributor:
        for step in range(1, 7):
            fields = PAPER | {"counts": [[4950, 1500 - 200 * step], [50, 13500]], "supersedes": drafts[-1]["id"]}
            drafts.append(contributor.create("matrices/", version="tool@1", benchmark="b", source="a test", **fields))

    def upload(number):
        with Client(stack.url, token) as client:
            own = {"own.csv": calls_table(membrane=30 + number, other=70)}
            batches = [
                client.start_batch(own, proteome=f"own{number}", version="tool@1", organism="human"),
                client.start_batch({"same.csv": CALLS}, proteome="shared", version="tool@1"),
            ]
            return [settled(client, f"batches/{batch['id']}/")["uploads"][0] for batch in batches]

    # The clients insist on success, so any 5xx fails the test.
    with ThreadPoolExecutor(CLIENTS) as pool:
        uploading = pool.map(upload, range(CLIENTS))
        for draft in drafts[1:]:
            time.sleep(0.4)
            curator.create(f"matrices/{draft['id']}/approve/")
        own, same = zip(*uploading, strict=True)

    assert {upload["status"] for upload in own} == {"done"}
    assert sorted(upload["status"] for upload in same) == ["done"] + ["duplicate"] * (CLIENTS - 1)
    assert stack.query("SELECT count(*) FROM distributions_predictionset") == [(CLIENTS + 1,)]
    stack.wait_until_idle()
    final = {name: drafts[-1][name] for name in PAPER}
    for upload, membrane in [*zip(own, range(30, 30 + CLIENTS), strict=True), (same[0], 30)]:
        result = curator.read(f"prediction-sets/{upload['prediction_sets'][0]}/result/")
        expected = curator.create("correct/", matrix=final, counts={"membrane": membrane, "other": 70})
        assert result["matrix"] == drafts[-1]["id"]
        for method in ("raw", "ratio"):
            got, wanted = (one["estimates"][method]["membrane"]["fraction"] for one in (result, expected))
            assert got == pytest.approx(wanted, abs=1e-12)
    repeats = "SELECT prediction_set_id FROM distributions_result GROUP BY prediction_set_id, matrix_id, scheme_id"
    assert stack.query(f"{repeats} HAVING count(*) > 1") == []
    assert " ERROR " not in stack.log.read_text()


def test_a_very_long_upload_does_not_hold_up_the_small_ones_behind_it(stack):
    api = stack.open_lab(processes=2)
    gate = Gate(stack.folder / "gate")
    large = stack.send(large=gate.text)
    stack.ends_once(*(stack.send(**{f"small{number}": CALLS}) for number in range(6)))
    assert api.read(large)["status"] == "running"
    gate.open()
    stack.ends_once(large)


def test_messages_do_not_pile_up_while_the_worker_is_busy(embedded):
    embedded.open_lab(processes=1)
    gate = Gate(embedded.folder / "gate")
    batches = [embedded.send(large=gate.text)]
    gate.reader()
    batches += [embedded.send(**{f"small{number}": CALLS}) for number in range(12)]
    assert 0 < len(list(embedded.home.glob("queue/*.msg"))) < 12
    gate.open()
    embedded.ends_once(*batches)


def settled(client, path):
    """Polls slowly, since twenty eager clients would leave the workers no time."""
    for _ in range(240):
        if (state := client.read(path))["status"] == "done":
            return state
        time.sleep(0.5)
    pytest.fail(f"{path} did not end")
