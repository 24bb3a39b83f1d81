import pytest

from predictors.domain.errors import InputError
from predictors.formats import source
from predictors.formats.reading import read_file


@pytest.fixture
def saved(tmp_path):
    """Saves text or bytes, under a name that says nothing of the format."""

    def save(content, name="upload"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def read(saved):
    def read_one(content, name="upload", **arguments):
        (calls,) = read_file(saved(content, name), **arguments)
        return calls

    return read_one


@pytest.fixture
def refusal(saved):
    def refused(content, **arguments):
        with pytest.raises(InputError) as caught:
            read_file(saved(content), **arguments)
        assert caught.value.file == "upload"
        return caught.value

    return refused


@pytest.fixture
def small_blocks(monkeypatch):
    """Makes small files cross many block boundaries."""
    monkeypatch.setattr(source, "BLOCK_BYTES", 300)
