import pytest

from predictors.domain.errors import InputError
from predictors.domain.matrix import NO_CALL, Matrix
from predictors.formats.matrices.reading import parse_matrix, read_matrix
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
    "arrows first": CLEAN.replace("predicted\\observed", "\u2192Observed \u2193Predicted"),
    "sides": CLEAN.replace("predicted\\observed", "Observed (top) / Predicted (left)"),
    "sources in the corner": CLEAN.replace("predicted\\observed", "Predicted (DeepLoc) \\ Observed (Swiss-Prot)"),
    "R": "     obs\npred  Cell membrane other\n  Cell membrane 150 200\n  other 50 1800",
    "caret": "Confusion Matrix and Statistics\n\n   Reference\nPrediction Cell membrane other\n"
    "  Cell membrane 150 200\n  other 50 1800\n  \n   Accuracy : 0.8864\n   95% CI : (0.87, 0.9)\n"
    "  Sensitivity : 0.75\n  Specificity : 0.90\n",
    "abbreviated figures": f"{HEADER},Acc (%),F-score\nCell membrane,150,200,43,55\nother,50,1800,97,94\nSn (%),75,90",
    "accuracy under totals": f"{HEADER},Tot.\nCell membrane,150,200,350\nother,50,1800,1850\nOverall accuracy,89,,",
    "Sn and Sp": CLEAN + "Sn,75,90\nSp,90,75",
    "rates under the counts": CLEAN + "sensitivity,0.75,\nspecificity,0.9,",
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


@pytest.mark.parametrize(
    "title",
    [
        "Table 2. Observed in rows, predicted in columns",
        "Observed (rows), predicted (columns)",
        "Observed (rows) vs predicted (columns)",
        "Predicted classes are in columns, observed classes in rows",
        "Predicted and observed locations (rows: observed, columns: predicted)",
        "Predicted vs observed. Rows are the true classes",
        "rows observed columns predicted",
        "Rows,Observed\nColumns,Predicted",
    ],
)
def test_a_title_states_the_orientation(title):
    assert parse_matrix(f"{title}\n,Cell membrane,other\nCell membrane,150,50\nother,200,1800") == MATRIX


@pytest.mark.parametrize(
    ("title", "corner"),
    [
        ("Predicted and observed in rows and columns", ""),
        ("Predicted vs observed (row percentages in brackets)", ""),
        ("Swiss-Prot in rows, predicted horizontally", ""),
        ("", "Predicted -> Observed"),
        ("", "Predicted \u2192 Observed"),
        ("", "Predicted (oben) / Observed (links)"),
        ("", "Predicted \u25b6 \\ Observed \u25bc"),
    ],
)
def test_an_orientation_in_unclear_words_is_not_guessed(title, corner):
    with pytest.raises(InputError, match="which way round"):
        parse_matrix(f"{title}\n{corner},a,b\na,150,50\nb,200,1800")


@pytest.mark.parametrize("number", ["100 000", "100'000", "100,000", "100\u202f000", "1e+05"])
def test_a_number_in_a_sentence_is_read_to_its_end(number):
    assert parse_matrix(f"TP = 1, FP = 2, TN = {number}, FN = 3.").counts == ((1, 2), (3, 100_000))


def test_a_class_may_be_on_one_axis_only():
    assert parse_matrix(CLEAN + "Plastid,12,90").counts[2] == (12, 90)
    assert parse_matrix(CLEAN + "no call,75,90").counts[2] == (75, 90)
    assert parse_matrix(CLEAN + "Plastid,75,90\nTotal,275,2090").counts[2] == (75, 90)
    assert parse_matrix(CLEAN + "Plastid,,9\nTotal,200,2009").counts[2] == (0, 9)
    assert parse_matrix(CLEAN + "unsure,7,9\nTotal,207,2009").counts[2] == (7, 9)
    assert parse_matrix(CLEAN + "unsure,7,9", is_class={"unsure"}.__contains__).counts[2] == (7, 9)
    assert parse_matrix("predicted\\observed,in,out\npos,5,6\nneg,7,8").total == 26


def test_n_is_a_class_only_on_both_axes():
    assert parse_matrix("predicted\\observed,C,M,N\nC,9,2,3\nM,4,8,1\nN,5,6,7").counts[2] == (5, 6, 7)
    assert parse_matrix("predicted\\observed,C,M,N\nC,9,2,11\nM,4,8,12").counts == ((9, 2), (4, 8))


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
        (f"{HEADER},Both\nCell membrane,1,2,3\nother,3,4,7\nBoth,4,6,10", "'Both' are the sums", None),
        (f"{HEADER},Both\nCell membrane,1,2,3\nother,3,4,7\nAlle,4,6,-", "'Alle' are the sums", None),
        (CLEAN + "Found,75,90\nRight,43,97", "'Found' is on one axis only", None),
        (CLEAN + "Rank,17,23", "'Rank' is on one axis only", None),
        (f"{HEADER},F\nCell membrane,150,200,55\nother,50,1800,94", "'F' is on one axis only", None),
        ("predicted\\observed,a,b,C\na,1,2,3\nb,4,5,6", "'C' is on one axis only", None),
        ("predicted\\observed,C,M,N\nC,9,2,11\nM,4,8,12\nN,13,10,23", "'N' are the sums", None),
        (f"{HEADER}\nCell membrane,75,10\nother,25,90", "add up to 100, as percentages do", 2),
        (f"{HEADER},Total\nCell membrane,75,25,100\nother,10,90,100", "add a column 'n'", 2),
        ("TP,FP,FN,TN\n1,2,3,4,5", "a number is missing", 2),
        (f"{HEADER},Total\nCell membrane,150,200,350\nother,50,1800,1850\nSmith,2018,,", "'Smith' is empty", 4),
        (f"{HEADER}\nCell membrane,0.75,0.1\nother,0.25,0.9\nn,200,2.000", "decimals or thousands", 4),
        ("sensitivity,0.9\nspecificity,0.8\npositives,20\nnegatives,2.000", "decimals or thousands", 4),
        ("TP = 1, FP = 2, TN = 2k, FN = 3", "'2k' is not a number", 1),
        ("TP = 1, FP = 2, TN = 1 x 10^5, FN = 3", "is not a number", 1),
        (CLEAN.replace("200", ""), "empty", 2),
        (CLEAN.replace("200", "n/a"), "'n/a' is not a number", 2),
        (CLEAN.replace("1800", "-3"), "negative", 3),
        (CLEAN.replace("1800", "1.800"), "decimals or thousands", 3),
        (CLEAN.replace(",1800", ""), "1 counts for 2 columns", 3),
        ("predicted\\observed,a,b,cee\na,1,2,3\nb,4,5,6\nce", "0 counts for 3 columns", 4),
        (CLEAN + CLEAN, "'Cell membrane' is not a number", 4),
        ("a,1,2\nb,3,4", "no matrix was found", None),
        ("TP,FP,FN\n1,2,3", "add 'TN'", None),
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


@pytest.mark.parametrize(
    "text",
    [
        "Percent of all proteins\nobserved\\predicted,a,b\na,7,2\nb,9,82\n",
        "observed\\predicted (%),a,b,Total\na,7,2,9\nb,9,82,91\nTotal,16,84,100\n",
        "observed\\predicted,a,b\na,75,25\nb,10,90\nValues are percentages of each row\n",
        "TP (%),FP (%),TN (%),FN (%)\n75,10,90,25\n",
    ],
)
def test_whole_numbers_that_are_said_to_be_percentages_are_not_counts(text):
    with pytest.raises(InputError, match=r"numbers? of (benchmark )?proteins"):
        parse_matrix(text)


def test_a_hundred_proteins_beside_a_figure_in_percent_are_counts():
    assert parse_matrix("observed\\predicted,a,b,Recall (%)\na,7,2,78\nb,9,82,90\n").total == 100


@pytest.mark.parametrize("cells", [300, 450])
def test_a_large_matrix_of_text_gets_a_short_cause(cells):
    with pytest.raises(InputError) as caught:
        parse_matrix(HEADER + "\n" + ("abc," * cells + "\n") * cells)
    assert len(str(caught.value)) < 200
