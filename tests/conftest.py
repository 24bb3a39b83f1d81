import gc
import random

import pytest

from tests.service import Service

SLOW_FOLDERS = {"browser", "deployment"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if SLOW_FOLDERS.intersection(item.path.relative_to(config.rootpath).parts):
            item.add_marker("slow")


def pytest_collection_finish():
    # Looking for cycles among the imported modules, again and again, is a tenth of the suite's time.
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item, nextitem):
    return item.config.pluginmanager.get_plugin("runner").pytest_runtest_protocol(item, nextitem)


# CPython maps and unmaps memory whenever deep calls cross the end of a 16 kB piece of its stack, which is a sixth of
# the suite's time. Under a frame this large, a test's calls all fit in one piece.
pytest_runtest_protocol.__code__ = pytest_runtest_protocol.__code__.replace(co_stacksize=70_000)


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    """Every test starts from the shipped catalogue, and its transaction is rolled back to that."""
    from predictors.catalogue import shipped
    from predictors.services.loading import load_catalogue

    with django_db_blocker.unblock():
        load_catalogue(shipped())


@pytest.fixture(autouse=True)
def seeded_sheets(monkeypatch):
    """An interval from a sheet misses the truth one time in twenty, so tests draw the same sheets every time."""
    monkeypatch.setattr("distributions.services.labels.sheets.randbits", random.Random(0).getrandbits)


def member(role):
    from tests.lab import Member

    return Member(role)


@pytest.fixture
def curator(db):
    return member("curator")


@pytest.fixture
def contributor(db):
    return member("contributor")


@pytest.fixture
def viewer(db):
    return member("viewer")


@pytest.fixture
def lab(curator):
    """A curator, with the proteome `cell` and the membrane predictor `tool@1` registered."""
    curator.create("proteomes/", slug="cell", name="A cell")
    curator.add_version("tool@1")
    return curator


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """One running service for all tests, which therefore pick slugs of their own."""
    with Service(tmp_path_factory.mktemp("service"), "--no-example") as running:
        yield running
