import pytest

from predictors.domain.errors import InputError
from predictors.domain.matrix import NO_CALL, Matrix
from predictors.formats.matrices import parse_matrix, read_matrix
from tests.predictors.formats.test_tables import workbook
from tests.shared_data import SHARED, needs_shared

CLASSES = ("Cell membrane", "other")
MATRIX = Matrix.of(CLASSES, CLASSES, [[150, 200], [50, 1800]])
HEADER = "predicted\\observed,Cell membrane,other"
CLEAN = f"{HEADER}\nCell membrane,150,200\nother,50,1800\n"

PRINTED = {
    "clean": CLEAN,
    "turned": "Observed \\ Predicted,Cell membrane,other\nCell membrane,150,50\nother,200,1800",
    "other words": "True/Pred.;Cell membrane;other\nCell membrane;150;50\nother;200;1 800",
    "rows and columns": CLEAN.replace("predicted\\observed", "Observed (columns) / Predicted (rows)"),
    "arrows": CLEAN.replace("predicted\\observed", "Actual \u2192 Predicted \u2193"),
    "title and footnote": f"Table 2, 2019,\n,,\n{CLEAN}\nSource: the authors,,",
    "caption": "Rows: predicted\n" + CLEAN.replace("predicted\\observed", ""),
    "headings in capitals": CLEAN.replace(HEADER, HEADER.upper()),
    "spanning headings": ",,Predicted,\n,,Cell membrane,other\nObserved,Cell membrane,150,50\n,other,200,1800",
    "spanning over a corner": ",Observed,\nPredicted,Cell membrane,other\nCell membrane,150,200\nother,50,1800",
    "prefixes": ",True Cell membrane,True other\nPredicted Cell membrane,150,200\nPredicted other,50,1800",
    "totals": f'{HEADER},Total\nCell membrane,150,200,350\nother,50,"1,800","1,850"\nSum,200,"2,000","2,200"',
    "totals in other words": f"{HEADER},Total proteins\nCell membrane,150,200,350\nother,50,1800,1850\n"
    "Overall,200,2000,2200",
    "whole figures": f"{HEADER},Errors\nCell membrane,150,200,200\nother,50,1800,50\n% correct,75,90",
    "shares in brackets": f"{HEADER}\nCell membrane,150 (75%),200 (10%)\nother,50 (25%),1800 (90%)",
    "totals first": "predicted\\observed,All,Cell membrane,other\nCell membrane,350,150,200\nother,1850,50,1800",
    "figures": f"{HEADER},Precision\nCell membrane,150,200,43%\nother,50,1800,97%\nRecall,75%,90%",
    "spaces": "predicted\\observed Cell membrane other Total\nCell membrane 150 200 350\nother 50 1,800 1,850",
    "markdown": "| predicted\\observed | Cell membrane | other |\n|---|--:|--:|\n"
    "| Cell membrane | 150 | 200 |\n| other | 50 | 1800 |",
    "fractions by column": f"{HEADER}\nCell membrane,0.75,0.10\nother,0.25,0.90\nn,200,2000",
    "whole percentages": f"{HEADER}\nCell membrane,75,10\nother,25,90\nn,200,2000",
    "percentages by row": "observed\\predicted;Cell membrane;other;n\nCell membrane;75,0 %;25,0 %;200\n"
    "other;10,0 %;90,0 %;2000",
    "sizes in names": "observed\\predicted,Cell membrane,other\nCell membrane (n=200),.75,.25\nother (n = 2000),.1,.9",
    "four counts": "class,TP,FP,TN,FN\nCell membrane,150,200,1800,50",
    "four counts down": "positive,Cell membrane\nTrue positives,150\nFalse positives,200\nTN,1800\nFN,50\ntotal,2200",
    "sensitivity": "class,sensitivity,specificity,positives,negatives\nCell membrane,75%,90%,200,2000",
}


@pytest.mark.parametrize("form", PRINTED)
def test_a_matrix_as_papers_print_it(form):
    assert parse_matrix(PRINTED[form]) == MATRIX


def test_a_workbook(saved):
    rows = [[], [None, *HEADER.split(",")], [None, CLASSES[0], 150, 200], [None, CLASSES[1], 50, 1800]]
    assert read_matrix(saved(workbook(Matrix=rows))) == MATRIX


@pytest.mark.parametrize("text", ["TP=1, FP=2, TN=4, FN=3", "TP FP FN TN\n1 2 3 4", "TP: 1\nFP: 2\nFN: 3\nTN: 4"])
def test_four_counts_without_names(text):
    assert parse_matrix(text) == Matrix.of(["positive", "negative"], ["positive", "negative"], [[1, 2], [3, 4]])


def test_the_orientation_may_be_given_but_not_contradicted():
    unstated = "\tCell membrane\tother\nCell membrane\t150\t50\nother\t200\t1800"
    assert parse_matrix(unstated, rows="observed") == parse_matrix(unstated.lstrip(), rows="observed") == MATRIX
    with pytest.raises(InputError, match="rows are predicted, but they were given as observed"):
        parse_matrix(CLEAN, rows="observed")


def test_no_call_dashes_and_classes_named_like_numbers_or_sizes():
    assert parse_matrix("observed\\predicted,a,b,No call\na,5,-,1\nb,0,7,2").cells()[NO_CALL, "b"] == 2
    assert parse_matrix("predicted\\observed,0,1\n0,5,6\n1,7,8") == Matrix.of("01", "01", [[5, 6], [7, 8]])
    assert parse_matrix("predicted\\observed,Y,N\nY,5,6\nN,7,8") == Matrix.of("YN", "YN", [[5, 6], [7, 8]])


def test_missing_predictions_are_no_call_unless_a_class_has_that_name():
    assert parse_matrix(CLEAN + "NA,3,4").cells()[NO_CALL, "other"] == 4
    assert parse_matrix("predicted\\observed,HA,NA\nHA,5,6\nNA,7,8").predicted == ("HA", "NA")


def test_a_size_of_100_is_a_size():
    assert parse_matrix("predicted\\observed,a,b\na,75%,10%\nb,25%,90%\nn,100,100").counts == ((75, 10), (25, 90))
    assert parse_matrix("predicted\\observed,a,b\na,75,10\nb,25,90\nn,100,200").counts == ((75, 20), (25, 180))


def test_rounded_rates_add_up_to_their_class_size():
    matrix = parse_matrix("observed\\predicted,a,b,c,n\na,0.33,0.33,0.33,100\nb,0.00,0.67,0.33,3")
    assert matrix.counts == ((34, 0), (33, 2), (33, 1))


@pytest.mark.parametrize(
    ("text", "cause", "line"),
    [
        (CLEAN.replace("predicted\\observed", ""), "which way round", 1),
        (CLEAN.replace("predicted\\observed", "Predicted"), "which way round", 1),
        ("Rows: observed\n" + CLEAN, "disagree", 2),
        (f"{HEADER}\nCell membrane,0.75,0.1\nother,0.25,0.9", "Rates need class sizes", 2),
        (f"{HEADER}\nCell membrane,75%,10%\nother,25%,90%\nTotal,100%,100%", "Rates need class sizes", 2),
        (f"{HEADER}\nCell membrane,75.5,10.0\nother,24.5,90.0\nTotal,100,100", "Rates need class sizes", 2),
        (f"{HEADER},n\nCell membrane,0.75,0.1,350\nother,0.25,0.9,1850", "Rates need class sizes", 2),
        (f"Table 1 (%)\n{HEADER}\nCell membrane,75,10\nother,25,90", "Rates need class sizes", 3),
        ("observed\\predicted,a,b,c\na,33,33,33\nb,0,67,33\nc,1,2,97", "Rates need class sizes", 2),
        (CLEAN + "Total,200,2001", "total of 'other' is 2,001, but its counts add up to 2,000", 4),
        (f"{HEADER},Total\na,1,2,3\nb,3,4,7\nTotal,4,6,11", "total of 'the matrix' is 11", 4),
        (f"{HEADER}\nCell membrane,75,10\nother,25,90\nTotal,100,101", "add up to 100", 4),
        (CLEAN + ",200,2000", "no name", 4),
        (f"{HEADER},NA\nCell membrane,150,200,9\nother,50,1800,7", "no known class", None),
        (CLEAN + "Gesamt,200,2000", "'Gesamt' are the sums", None),
        (f"{HEADER},Both\nCell membrane,150,200,350\nother,50,1800,1850", "'Both' are the sums", None),
        (CLEAN.replace("200", ""), "empty", 2),
        (CLEAN.replace("200", "n/a"), "'n/a' is not a number", 2),
        (CLEAN.replace("1800", "-3"), "negative", 3),
        (CLEAN.replace("1800", "1.800"), "decimals or thousands", 3),
        (CLEAN.replace(",1800", ""), "1 counts for 2 columns", 3),
        ("predicted\\observed,a,b,cee\na,1,2,3\nb,4,5,6\nce", "0 counts for 3 columns", 4),
        (CLEAN + CLEAN, "'Cell membrane' is not a number", 4),
        ("a,1,2\nb,3,4", "no row of class names", 1),
        ("TP,FP,FN\n1,2,3", "add TN", None),
        ("TP,FP,FN,TN\n1,2,3,4\n5,6,7,8", "more than one TP", 3),
        ("sensitivity,0.9\nspecificity,0.8", "add 'positives' and 'negatives'", None),
    ],
)
def test_an_unclear_matrix_is_refused(saved, text, cause, line):
    with pytest.raises(InputError) as caught:
        read_matrix(saved(text), name="matrix.csv")
    assert cause in caught.value.cause
    assert (caught.value.file, caught.value.line) == ("matrix.csv", line)


@needs_shared
def test_published_matrices_keep_their_counts():
    paths = list((SHARED / "matrices").glob("*.csv"))
    assert paths
    for path in paths:
        counts = tuple(tuple(map(int, line.split(",")[1:])) for line in path.read_text().splitlines()[1:])
        assert read_matrix(path).counts == counts, path.name
