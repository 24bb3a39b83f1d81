import gzip
import io
import random
import tarfile
import zipfile

import pytest

from predictors.domain.errors import InputError
from predictors.formats.archives import is_archive, unpack
from predictors.formats.limits import Limits
from tests.predictors.formats.test_tables import workbook

FILES = {"runs/a.csv": b"first " * 200, "b.csv": b"second"}


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.type = tarfile.DIRTYPE if name.endswith("/") else tarfile.REGTYPE
            if isinstance(data, str):
                member.type, member.linkname, data = tarfile.SYMTYPE, data, b""
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return file.getvalue()


def tar_gzipped(files):
    return gzip.compress(tarred(files))


def contents(path, **limits):
    return {name: b"".join(pieces) for name, pieces in unpack(path, name="batch", limits=Limits(**limits))}


every_kind = pytest.mark.parametrize("pack", [zipped, tarred, tar_gzipped])


@every_kind
def test_files_come_out_and_litter_does_not(saved, pack):
    path = saved(pack({"runs/": b"", **FILES, "__MACOSX/runs/._a.csv": b"x", "runs/.DS_Store": b"x", "~$a.xlsx": b"x"}))
    assert is_archive(path)
    assert contents(path) == FILES


def test_workbooks_and_plain_gzip_are_not_archives(saved):
    for content in (workbook(A=[["id"]]), gzip.compress(b"id,x\n"), b"id,x\n", b"", b"\x1f\x8b broken"):
        assert not is_archive(saved(content))


@every_kind
def test_a_member_does_not_choose_a_path(saved, pack, tmp_path, monkeypatch):
    (tmp_path / "inner").mkdir()
    monkeypatch.chdir(tmp_path / "inner")
    assert contents(saved(pack({"../escaped": b"x", "bell\a": b"y"}))) == {"../escaped": b"x", "bell?": b"y"}
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["inner", "upload"]


def test_a_link_fails_alone(saved):
    members = unpack(saved(tarred({"link": "b.csv", **FILES})), name="batch")
    with pytest.raises(InputError, match="link: this member of the archive is a link"):
        list(next(members)[1])
    assert {name: b"".join(pieces) for name, pieces in members} == FILES


@every_kind
@pytest.mark.parametrize("limit", [{"archive_members": 1}, {"unpacked_bytes": 1000}])
def test_limits_are_checked_before_any_file_is_given(saved, pack, limit):
    with pytest.raises(InputError, match=r"batch: .* over the limit"):
        next(unpack(saved(pack(FILES)), name="batch", limits=Limits(**limit)))


def test_a_tar_cut_between_two_files_is_refused(saved):
    with pytest.raises(InputError, match="cut short"):
        contents(saved(tarred(FILES)[:2048]))


@pytest.mark.parametrize("pack", [zipped, tar_gzipped])
def test_damage_is_refused_or_harmless(saved, pack):
    whole, rng = pack(FILES), random.Random(0)
    for at in range(4, len(whole)):
        for damaged in (whole[:at], whole[:at] + bytes([rng.randrange(256)]) + whole[at + 1 :]):
            try:
                found = contents(saved(damaged))
            except InputError:
                continue
            assert list(found.values()) == list(FILES.values())
