import pytest

from tests.deployment.stack import Stack
from tests.servers import Postgres, new_database


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def embedded(tmp_path):
    with Stack(tmp_path / "embedded") as stack:
        yield stack


@pytest.fixture
def deployed(tmp_path, postgres):
    with Stack(tmp_path / "deployed", new_database(postgres.url)) as stack:
        yield stack


@pytest.fixture(params=["embedded", "deployed"])
def stack(request):
    return request.getfixturevalue(request.param)
