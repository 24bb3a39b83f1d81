"""A repair acts on the whole of one file, and on no other. The files are invented."""

import pytest

from tests.distributions.test_batches import current, zipped
from tests.distributions.test_repairs import BROKEN, GFF, HERE, RUN, Y1, Y2, Y3, holds, ids, mend, repair
from tests.lab import attached, calls_table
from tests.library.test_membrane_types import ROWS
from tests.predictors.formats.simulated import DEEPLOC21_HEADER


def wide(**membranes):
    """Ten proteins, with a column for each predictor."""
    rows = (",".join("membrane" if row < count else "other" for count in membranes.values()) for row in range(10))
    return f"id,{'@1,'.join(membranes)}@1\n" + "".join(f"P{number},{row}\n" for number, row in enumerate(rows))


def membranes(lab):
    sets = lab.read("prediction-sets/", status="current")["results"]
    return {one["version"]: one["labels"]["membrane"] for one in sets}


@pytest.fixture
def table(lab):
    lab.add_version("rival@1")
    return ids(lab.upload({"both.csv": wide(tool=1, rival=2)}, proteome="cell"))[0]


def test_a_chunk_of_a_mended_archive_is_restored_beside_the_others(lab):
    (archive,) = ids(lab.upload({"run.zip": zipped(RUN)[:-30]}, **HERE))
    _, y2, _ = ids(mend(lab, archive, zipped(RUN), "run.zip"))
    assert repair(lab, y2, "withdraw") == {"cell": 64}
    assert repair(lab, y2, "restore") == {"cell": 114}


def test_a_stored_file_is_never_mended_by_several(lab):
    (y1,) = ids(lab.upload({"y1.csv": Y1}, **HERE))
    (failed,) = ids(mend(lab, y1, BROKEN))
    both = mend(lab, failed, zipped({"y2.csv": Y2, "y3.csv": Y3}), "two.zip")
    assert ([one["status"] for one in both], holds()) == (["failed"] * 2, 50)
    assert "mended by one file" in both[0]["error"]


def test_a_late_chunk_does_not_replace_those_that_it_was_sent_with(lab):
    lab.upload({"old.csv": calls_table(other=114)}, **HERE)
    y1, y2, _ = ids(lab.upload(RUN | {"y2.csv": BROKEN}, existing="replace", **HERE))
    assert lab.post("attention/dismiss/", upload=y2).status_code == 204
    lab.create(f"uploads/{y1}/retry/")
    (asked,) = mend(lab, y2, Y2)
    assert (asked["asks"], holds()) == ("existing", 64)
    lab.create(f"uploads/{asked['id']}/retry/", existing="add")
    assert holds() == 114


def test_a_mend_stands_for_all_the_methods_of_a_table(lab, table):
    (first,) = ids(mend(lab, table, wide(tool=1, rival=3)))
    (second,) = ids(mend(lab, first, wide(tool=4, rival=3)))
    assert membranes(lab) == {"tool@1": 4, "rival@1": 3}
    repair(lab, second, "undo")
    assert membranes(lab) == {"tool@1": 1, "rival@1": 3}
    repair(lab, first, "withdraw")
    assert current() == {}


def test_a_mend_that_lacks_a_method_is_refused(lab, table):
    (failed,) = mend(lab, table, wide(tool=5))
    assert "rival@1" in failed["error"]
    assert membranes(lab) == {"tool@1": 1, "rival@1": 2}


def test_a_table_that_repeated_one_method_can_be_mended(lab, table):
    (later,) = ids(lab.upload({"later.csv": wide(tool=1, rival=6)}, proteome="cell"))
    mend(lab, later, wide(tool=1, rival=7))
    assert membranes(lab) == {"tool@1": 1, "rival@1": 7}


def test_other_membrane_types_are_no_duplicate(lab):
    run = DEEPLOC21_HEADER + "".join(ROWS)
    lab.add_set(run, proteome="cell")
    number = lab.add_set(run.replace(",Transmembrane,0", ",Soluble,0"), proteome="cell")
    assert lab.result(number, scheme="membrane")["estimates"]["raw"]["membrane"]["fraction"] == 0


def test_one_fasta_serves_one_proteome(lab):
    fasta = attached("run.fasta", "".join(f">P{number}\nMKT\n" for number in range(10)))
    both = lab.upload({"a.gff3": GFF, "b.gff3": GFF}, proteome_per_file=True, fasta=fasta)
    assert [one["asks"] for one in both] == ["proteins"] * 2
