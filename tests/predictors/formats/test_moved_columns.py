"""Tools' tables after a spreadsheet, R or pandas has had them. The files are invented."""

import pytest

SIGNALP = ("signalp", "6.0", "eukarya", {"OTHER": 1, "SP": 1})
PSORTB = ("psortb", None, None, {"Cytoplasmic": 1, "Unknown": 1})
SAVED = [
    (
        "Prediction\tID\tOTHER\tSP(Sec/SPI)\tCS Position\nSP\tP1\t0.0001\t0.9999\tCS pos: 1\nNO_SP\tP2\t1.0\t0.0\t\n",
        SIGNALP,
    ),
    (
        "# SignalP-6.0\tOrganism: Eukarya\n# ID\tSP(Sec/SPI)\tOTHER\tPrediction\nP1\t0.9\t0.1\tSP\nP2\t0\t1\tOTHER\n",
        SIGNALP,
    ),
    (",# ID,Prediction,OTHER,SP(Sec/SPI),CS Position\n0,P1,SP,0.1,0.9,CS pos: 1\n1,P2,OTHER,1.0,0.0,\n", SIGNALP),
    ('"","X..ID","Prediction","OTHER","SP.Sec.SPI."\n"1","P1","SP",1e-04,1\n"2","P2","OTHER",1,0\n', SIGNALP),
    (
        ",ID,Prediction,noTP,SP,mTP,CS Position\n0,P1,noTP,1,0,0,\n1,P2,mTP,0,0,1,\n",
        ("targetp", "2.0", "non-plant", {"OTHER": 1, "mTP": 1}),
    ),
    ("SeqID\tScore\tLocalization\nP1\t9.97\tCytoplasmic\nP2\t2.00\tUnknown\n", PSORTB),
    (",SeqID,Localization,Score\n0,P1,Cytoplasmic,9.97\n1,P2,Unknown,2.0\n", PSORTB),
    (
        ",SeqID,CytoSVM-_Localization,ModHMM-_Localization,Final_Localization,Final_Score\n"
        "0,P1,Unknown,Unknown,Periplasmic,9\n",
        ("psortb", "3.0", "gram-negative", {"Periplasmic": 1}),
    ),
    (
        ",Protein Id,Score,Localization,Gene Ontology Terms\n0,P1,80,nucleus,nucleus GO:0005634(IEA);\n",
        ("loctree", "3", None, {"nucleus": 1}),
    ),
]


@pytest.mark.parametrize(("text", "expected"), SAVED)
def test_a_tools_columns_are_found_by_name(read, text, expected):
    calls = read(text)
    assert (calls.predictor, calls.version, calls.mode, calls.label_counts) == expected


def test_a_further_column_makes_it_the_users_own_table(read):
    calls = read("SeqID,Score,Localization,Mine\nP1,9,Cytoplasmic,Outer\n", columns=["Mine"])
    assert (calls.format, calls.label_counts) == ("table", {"Outer": 1})


def test_a_lost_prediction_is_refused(refusal):
    error = refusal(",SeqID,Localization,Score\n0,P1,Cytoplasmic,9.97\n1,P2,,2.0\n")
    assert (error.cause, error.line) == ("the row has no prediction", 3)


def test_headings_in_capitals_still_show_the_version_and_the_mode(read):
    calls = read("SEQID,CYTOSVM_A_LOCALIZATION,MODHMM_A_LOCALIZATION,FINAL_LOCALIZATION,FINAL_SCORE\nP1,,,Cellwall,9\n")
    assert (calls.predictor, calls.version, calls.mode) == ("psortb", "3.0", "archaea")


def test_a_first_record_that_was_taken_for_a_header_and_capitalised_is_no_title(refusal):
    record = "{}\tlen=90\tExpAA=0.01\tFirst60=0.00\tPredHel=0\tTopology=o\n".format
    assert refusal(record("P1").upper() + record("P2")).line == 1
