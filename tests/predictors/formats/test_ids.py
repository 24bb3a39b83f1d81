import pytest

from predictors.domain.errors import InputError
from predictors.formats.arrays import strings
from predictors.formats.id_files import read_id_list, read_id_map
from predictors.formats.ids import accession
from predictors.formats.keys import accessions


def test_a_list_on_one_line_keeps_every_id(saved):
    assert read_id_list(saved("P12345, sp|Q99999|X;YAL001C  YAL002W\n")) == {"P12345", "Q99999", "YAL001C", "YAL002W"}


@pytest.mark.parametrize(
    ("id", "expected"),
    [
        ("sp|P12345|NAME_HUMAN a description", "P12345"),
        (">tr|A0A024R1X5-2|NAME", "A0A024R1X5-2"),
        ("sp_P12345_NAME_HUMAN", "P12345"),
        ("P12345|EUKARYA|NO_SP", "P12345"),
        ("gi|123|ref|NP_000001.1| a description", "NP_000001.1"),
        ("AT1G01010.1 a description", "AT1G01010.1"),
        ("comp1_c0|m.2", "comp1_c0|m.2"),
        ("sp_1_contig", "sp_1_contig"),
    ],
)
def test_accessions_one_by_one_and_in_bulk(id, expected):
    assert [accession(id)] == accessions(strings([id])).to_pylist() == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "P1\n\nsp|P2|X\n",
        "# training set\nAccession\nP1\nP2\n",
        "P1,Nucleus\nP2,Nucleus\n",
        '"","x"\n"1","P1"\n"2","P2"\n',
        ",0\n0,P1\n1,P2\n",
        "location;id\nNucleus;P1\nNucleus;P2\n",
        ">P1 first\nMKV\nMKV\n>sp|P2|X second\nMKV\n",
    ],
)
def test_a_list_of_ids(saved, text):
    assert read_id_list(saved(text)) == {"P1", "P2"}


@pytest.mark.parametrize("header", ["", "From\tTo\n", "ORF\tUniProt ID\n"])
def test_an_id_map(saved, header):
    text = header + "YAL001C\tsp|P1|X\nYAL002W\tP2; P3\nYAL003W\t-\n"
    assert list(map(set, read_id_map(saved(text)))) == [{"YAL001C", "P1"}, {"YAL002W", "P2", "P3"}]


def test_what_r_writes_with_spaces(saved):
    for header in ('"x"\n', ""):
        assert read_id_list(saved(header + '"1" "8514"\n"2" "77"\n')) == {"8514", "77"}
    assert read_id_map(saved('"a" "b"\n"1" 8514 "P1"\n"2" 77 "P2"\n')) == [("8514", "P1"), ("77", "P2")]


def test_an_id_map_needs_two_ids_in_a_row(saved):
    with pytest.raises(InputError, match="two or more ids"):
        read_id_map(saved("P1\nP2\n"))
