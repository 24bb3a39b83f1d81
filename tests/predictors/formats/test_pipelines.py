"""Files that list only hits, and pipelines' tables. The files are invented, in the tools' layouts."""

import pytest

from predictors.domain.errors import InputError
from predictors.formats.changes import READERS_VERSION, reads_differently
from predictors.formats.merge import merge
from predictors.formats.reading import read_file
from tests.config.running import answer
from tests.predictors.formats.test_tools import column

FASTA = "".join(f">sp|P0000{number}|A_YEAST protein {number}\nMKV\n" for number in range(6))


def gff(id, feature="signal_peptide", note=".", version="6.0"):
    return f"{id}\tSignalP-{version}\t{feature}\t1\t20\t0.99\t.\t.\t{note}\n"


def hit(id, analysis, feature):
    return f"{id}\t{'0f' * 16}\t300\t{analysis}\t{feature}\tSome text\t1\t20\t-\tT\t03-09-2024\t-\t-\n"


GFF = "## gff-version 3\n" + gff("sp|P00001|A_YEAST protein 1") + gff("sp_P00004_A_YEAST", note="Note=TAT")
INTERPROSCAN = (
    hit("P00000", "Pfam", "PF00001")
    + hit("P00001", "Phobius", "SIGNAL_PEPTIDE")
    + hit("P00002", "Phobius", "SIGNAL_PEPTIDE_N_REGION")
    + hit("P00001", "SignalP_EUK", "SignalP-noTM")
    + hit("P00001", "PHOBIUS", "TRANSMEMBRANE")
)


def test_the_proteins_that_a_gff_does_not_list_are_negatives(read, saved):
    calls = read(GFF, proteins=saved(FASTA, "fasta"))
    assert (calls.version, calls.label_counts) == ("6.0", {"OTHER": 4, "SP": 1, "TAT": 1})
    assert sorted(column(calls, "key")) == [f"P0000{number}" for number in range(6)]
    assert read(GFF + GFF, proteins=saved(FASTA, "fasta")).label_counts == calls.label_counts


def test_with_a_number_there_are_only_totals(read):
    calls = read(GFF, proteins=6)
    assert (calls.has_ids, calls.label_counts) == (False, {"OTHER": 4, "SP": 1, "TAT": 1})
    with pytest.raises(InputError, match="one number of proteins"):
        merge([calls, calls])


@pytest.mark.parametrize(
    ("row", "version", "label"),
    [
        (gff("P1", "SIGNAL", "YES", "4.1"), "4.1", "SP"),
        (gff("P1", "lipoprotein_signal_peptide", version="5.0"), "5.0", "LIPO"),
        (gff("P1", "lipoprotein_signal_peptide", "Note=TAT"), "6.0", "TATLIPO"),
        (gff("P1", note="Note=Pilin"), "6.0", "PILIN"),
    ],
)
def test_every_version_of_signalps_gff(read, row, version, label):
    calls = read(row, proteins=1)
    assert (calls.version, calls.label_counts) == (version, {label: 1})


@pytest.mark.parametrize("text", [GFF, INTERPROSCAN])
def test_hits_are_refused_unless_the_proteins_that_were_run_fit(refusal, saved, text):
    assert ("--proteins" in refusal(text).cause, refusal(text).asks) == (True, "proteins")
    assert "more than the 1 given" in refusal(text, proteins=1).cause
    assert "P00001" in refusal(text, proteins=saved(FASTA.replace("P00001", "Q00001"), "fasta")).cause


def test_a_file_that_lists_every_protein_takes_no_others(read):
    assert read("id,location\n" + "".join(f"P{n},Nucleus\n" for n in range(99)), proteins=100).proteins == 99


def test_the_command_takes_a_fasta_file_or_a_number(saved):
    for proteins in (saved(FASTA, "fasta"), "6"):
        (result,) = answer("correct", saved(GFF), "--proteins", proteins)["results"]
        assert result["estimates"]["raw"]["Signal peptide"]["fraction"] == pytest.approx(2 / 6)


def test_interproscan_gives_each_analysis_that_has_rows(saved):
    path, fasta = saved(INTERPROSCAN), saved(FASTA, "fasta")
    assert [(one.predictor, one.version, one.mode, one.label_counts) for one in read_file(path, proteins=fasta)] == [
        ("phobius", None, None, {"none": 5, "SP+TM": 1}),
        ("signalp", "4.1", "eukarya", {"OTHER": 5, "SP": 1}),
    ]
    assert [one.name for one in read_file(path, proteins=6, columns=["signalp_euk"])] == ["signalp_euk"]
    with pytest.raises(InputError, match="no calls of 'TMHMM'; it has Phobius, SignalP_EUK"):
        read_file(path, proteins=6, columns=["TMHMM"])


def test_interproscan_without_those_analyses_or_with_a_broken_row(refusal):
    assert "no rows of Phobius" in refusal(hit("P1", "Pfam", "PF00001"), proteins=6).cause
    assert "not a known analysis and one of its features" in refusal(hit("P1", "Phobius", "SIGNAL"), proteins=6).cause
    assert refusal(INTERPROSCAN[:-40], proteins=6).line == 5
    assert refusal(INTERPROSCAN[:-1] + INTERPROSCAN, proteins=6).line == 5


@pytest.mark.parametrize("row", [("Phobus", "TRANSMEMBRANE"), ("TMHM", "TMhelix"), ("SignlP_EUK", "SignalP-noTM")])
def test_interproscan_skips_no_hit_of_a_misspelt_analysis(refusal, row):
    error = refusal(INTERPROSCAN + hit("P00003", *row), proteins=6)
    assert (error.line, row[0] in error.cause) == (6, True)


def test_funannotate_counts_transcripts_of_proteins(saved):
    rows = ["T1\tmRNA\tSignalP(1-20)\t", "T2\tmRNA\t\t1 (i6-24o)", "T3\ttRNA\t\t", "T4\tMRNA \t\t"]
    text = "GeneID\tTranscriptID\tFeature\tSecreted\tMembrane\n" + "".join(f"G\t{row}\n" for row in rows)
    assert [(one.predictor, column(one, "label")) for one in read_file(saved(text))] == [
        ("signalp", ["SP", "OTHER", "OTHER"]),
        ("funannotate", ["other", "membrane", "other"]),
    ]
    assert [one.name for one in read_file(saved(text.replace("SignalP(1-20)", "")))] == ["Membrane"]


def test_predector_gives_each_tool_that_ran(saved):
    header = "name\teffector_score\tis_secreted\tsignalp5\tsignalp6\tphobius_sp\tphobius_tmcount\ttmhmm_domains\n"
    sets = read_file(saved(header + "a\t3.9\t1\t1\t.\t1\t2\t.\nb\t0.1\t0\t.\t.\t0\t0\t.\n"))
    assert [(one.predictor, one.version, column(one, "label")) for one in sets] == [
        ("predector", None, ["Extracellular", "other"]),
        ("signalp", "5.0", ["SP", None]),
        ("phobius", None, ["SP+TM", "none"]),
    ]


def test_an_upgrade_can_tell_which_files_to_read_again():
    assert reads_differently("uniprot", 1)
    assert not reads_differently("phobius", 1)
    assert not reads_differently("uniprot", READERS_VERSION)


def test_each_listed_id_stands_for_one_of_the_headers_that_fit_it(read, saved):
    fasta = saved(">P1 first\nM\n>P1 second\nM\n>P1 first\nM\n>P2 é|x\nM\n>P3\nM\n", "fasta")
    calls = read(gff("P1") + gff("P2_é_x"), proteins=fasta)
    assert column(calls, "id") == ["P1", "P2_é_x", "P1 second", "P3"]
    assert read(gff("P3"), proteins=saved(">P3\nM\n", "fasta")).label_counts == {"SP": 1}
