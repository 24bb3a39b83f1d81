import pytest

from tests.distributions.labels.helpers import CALLS, MATRIX
from tests.studies import add


@pytest.fixture
def lab(curator):
    add(curator, "good@1", CALLS["good@1"])
    curator.add_matrix("good@1", **MATRIX)
    return curator


@pytest.fixture
def sheet(lab):
    made = lab.create("sheets/", proteome="cell", size=100)
    return made | {"path": f"sheets/{made['id']}/", "ids": list(made["labels"])}
