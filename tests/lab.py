"""The REST API in the test's own process and transaction. `work` does what a worker would."""

from django.core.files.uploadedfile import SimpleUploadedFile
from rest_framework.test import APIClient

from distributions.queue.running import claim, run
from predictors.accounts.access import issue_token
from predictors.accounts.people import ensure_user
from predictors.models import Role

# The 2018 paper's example: 1% of membrane proteins are missed, and 10% of the others are wrongly called.
PAPER = {"predicted": ["membrane", "other"], "observed": ["membrane", "other"], "counts": [[4950, 1500], [50, 13500]]}


def work():
    while job := claim():
        run(job)


def calls_table(start=0, **counts):
    """A simulated table with that many proteins of each label, numbered from `start`."""
    labels = [label for label, count in counts.items() for _ in range(count)]
    return "id,location\n" + "".join(f"P{number},{label}\n" for number, label in enumerate(labels, start))


def attached(name, content):
    return SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)


class Member:
    """A lab member with one role. `get` and `post` return the response; the other calls insist on success."""

    def __init__(self, role, name=None):
        self.user = ensure_user(name or f"test-{role}", Role(role))
        self.client = APIClient(HTTP_AUTHORIZATION=f"Token {issue_token(self.user, actor=None)[1]}")

    def get(self, path, **query):
        return self.client.get(f"/api/v1/{path}", query)

    def post(self, path, **fields):
        return self.client.post(f"/api/v1/{path}", fields, format="json")

    def patch(self, path, **fields):
        return self.client.patch(f"/api/v1/{path}", fields, format="json")

    def send(self, files, **fields):
        """Posts a batch of name to text or bytes, and leaves it queued."""
        fields["files"] = [attached(name, content) for name, content in files.items()]
        if "manifest" in fields:
            fields["manifest"] = attached("manifest.csv", fields["manifest"])
        return self.client.post("/api/v1/batches/", fields, format="multipart")

    def read(self, path, **query):
        return ok(self.get(path, **query))

    def create(self, path, **fields):
        created = ok(self.post(path, **fields))
        work()
        return created

    def upload(self, files, **fields):
        """The batch's uploads, once it is done."""
        number = ok(self.send(files, **fields))["id"]
        work()
        batch = self.read(f"batches/{number}/")
        assert batch["status"] == "done"
        return batch["uploads"]

    def add_set(self, content, **fields):
        (upload,) = self.upload({"calls.csv": content}, **fields)
        assert upload["status"] == "done", upload["error"]
        return upload["prediction_sets"][0]

    def add_version(self, ref, scheme="membrane", **fields):
        slug, version = ref.split("@")
        if self.get(f"predictors/{slug}/").status_code == 404:
            self.create("predictors/", slug=slug, name=slug, scheme=scheme, **fields)
        return self.create("versions/", predictor=slug, version=version)["ref"]

    def add_matrix(self, ref, **fields):
        return self.create(
            "matrices/", **{"version": ref, "benchmark": "simulated", "source": "a test"} | PAPER | fields
        )

    def result(self, number, **query):
        return self.read(f"prediction-sets/{number}/result/", **query)


def ok(response):
    assert response.status_code < 300, response.content[:500]
    return response.json()
