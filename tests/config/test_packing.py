import zipfile
from dataclasses import replace

import pytest

from distributions.cli import packing
from distributions.cli.packing import named_files, packed
from predictors.domain.errors import InputError
from tests.config.running import write


def members(path):
    with zipfile.ZipFile(path) as archive:
        return archive.namelist()


def test_names_are_within_the_folder_and_the_manifest_is_no_upload(tmp_path):
    for name in ("run/a.csv", "run/sub/b.csv", "run/.git/config", "run/manifest.csv", "loose/c.csv"):
        write(tmp_path, name, "text")
    paths = [tmp_path / "run", tmp_path / "loose/c.csv", tmp_path / "run/sub/../a.csv"]
    assert list(named_files(paths, [tmp_path / "run/manifest.csv"])) == ["a.csv", "sub/b.csv", "c.csv"]


def test_names_that_clash_keep_their_folders(tmp_path):
    files = [write(tmp_path, f"{folder}/out.csv", "text") for folder in ("human", "yeast")]
    assert list(named_files(files)) == ["human/out.csv", "yeast/out.csv"]


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv: cannot be read"):
        named_files([tmp_path / "gone.csv"])


def test_files_are_zipped_only_past_the_limit_of_a_request(tmp_path, monkeypatch):
    monkeypatch.setattr(packing, "DEFAULT_LIMITS", replace(packing.DEFAULT_LIMITS, archive_members=150))
    monkeypatch.setattr(packing, "FILES_PER_REQUEST", 200)
    files = {f"{n}.csv": write(tmp_path, f"in/{n}.csv", "text") for n in range(200)}
    assert packed(files, tmp_path) == files
    files["last.csv"] = write(tmp_path, "in/last.csv", "text")
    first, second = map(members, packed(files, tmp_path).values())
    assert (len(first), first + second) == (150, list(files))


def test_an_archive_is_not_packed_into_another(tmp_path):
    with zipfile.ZipFile(tmp_path / "own.zip", "w") as archive:
        archive.writestr("a.csv", "text")
    parts = packed({"own.zip": tmp_path / "own.zip", "sub/b.csv": write(tmp_path, "b.csv", "text")}, tmp_path)
    assert [members(path) for path in parts.values()] == [["a.csv"], ["sub/b.csv"]]


@pytest.mark.parametrize(("limit", "compression"), [(10_000, zipfile.ZIP_STORED), (1000, zipfile.ZIP_DEFLATED)])
def test_only_what_a_request_cannot_hold_is_compressed(tmp_path, monkeypatch, limit, compression):
    monkeypatch.setattr(packing, "DEFAULT_LIMITS", replace(packing.DEFAULT_LIMITS, unpacked_bytes=limit))
    monkeypatch.setattr(packing, "ARCHIVE_BYTES", 900)
    parts = packed({f"sub/{n}.csv": write(tmp_path, f"in/{n}.csv", "text" * 100) for n in range(3)}, tmp_path)
    assert [members(path) for path in parts.values()] == [["sub/0.csv", "sub/1.csv"], ["sub/2.csv"]]
    with zipfile.ZipFile(parts["protcensus-1.zip"]) as archive:
        assert archive.infolist()[0].compress_type == compression
