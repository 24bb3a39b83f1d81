"""What is said of answers. Their numbers here are invented."""

import pytest
from msgspec.structs import replace

from distributions.analysis.answers import Anywhere, Comparison, Distance, MatrixUsed, Result, Share, Spread
from distributions.analysis.caveats import caveats_of
from distributions.analysis.methods_text import comparison_methods
from distributions.analysis.summary import summarise, summarise_comparison
from distributions.charts.exports import charts_of
from distributions.charts.results import result_charts
from predictors.domain.notes import Note

MATRIX = MatrixUsed(
    id=1,
    version="tool@1",
    benchmark="A test",
    source="github.com/lab/data set.csv @0123456789abcdef; doi:10.1000/182 Table 1",
    origin="derived",
    organisms=["Plants"],
    other_organisms=False,
    independent=False,
    note="",
    proteins=1500,
    unbenchmarked=["Plastid", "Flagellum"],
    reason="it is the only one",
)


def shares(width=0.0, **fractions):
    return {
        name: Share(value, value - width * bool(value), value + width * bool(value))
        for name, value in fractions.items()
    }


RESULT = Result(
    name="tool@1",
    title="Tool 1",
    proteins=1000,
    uncalled=4,
    matrix_used=MATRIX,
    default="robust",
    estimates={
        "raw": shares(Nucleus=0.3, Plastid=0.1, Flagellum=0, other=0.6),
        "ratio": shares(0.01, Nucleus=0.35, Plastid=0, Flagellum=0, other=0.65),
        "robust": shares(0.05, Nucleus=0.25, Plastid=0.1, Flagellum=0, other=0.65),
    },
    notes=[
        Note(code, code) for code in ("uncalled-left-out", "thin-class", "missing-class", "training-overlap", "new")
    ],
)
PLASTID = "The share of Plastid is not corrected, because the benchmark has no such protein."


def test_a_summary_leads_with_the_answer_and_folds_what_cannot_change_it():
    summary = summarise(RESULT)
    assert summary.answer == (
        "Of 996 called proteins: Nucleus 25.0% (20.0 to 30.0) and Plastid 10.0% (5.0 to 15.0), with 95% intervals."
    )
    assert "spans 10.0 points" in summary.trust and "a benchmark that has every class" in summary.trust
    assert summary.notes == ["missing-class", "training-overlap", "new"]
    assert summary.folded == ["uncalled-left-out", "thin-class"]
    assert "uncalled-left-out" in summarise(replace(RESULT, uncalled=40)).notes


def test_the_methods_text_explains_the_estimate_and_has_caveats_but_no_provenance():
    text = comparison_methods(Comparison(results=[replace(RESULT, citation="a vote of A and B")]), proteome="Cress")
    assert "1,000 proteins of Cress were predicted with Tool 1 (a vote of A and B)." in text
    assert "“A test” (Plants; 1,500 proteins; doi:10.1000/182)" in text
    assert all(part in text for part in (PLASTID, "overlaps the tool's training set", "Bayesian", "95% interval"))
    assert text.partition("\n\nReferences\n")[2].count("\n") == 1
    assert "github" not in text and "0123" not in text
    cited = replace(RESULT, matrix_used=replace(MATRIX, source="Smith 2020."))
    assert "Smith 2020)" in comparison_methods(Comparison(results=[cited]))


def test_a_class_that_is_not_corrected_is_marked_in_every_file():
    anywhere = Anywhere(shares(Nucleus=0.4, Plastid=0.1), shares(0.1, Nucleus=0.45, Plastid=0.1))
    charts = result_charts(replace(RESULT, several=200, anywhere=anywhere))
    files = {chart.filename(chart.formats[0]): chart.to_bytes(chart.formats[0]).decode() for chart in charts}
    assert list(files) == ["shares-robust.svg", "shares.csv", "anywhere-robust.svg", "anywhere.csv"]
    assert PLASTID in caveats_of(RESULT) and all(PLASTID in content for content in files.values())
    assert ">Plastid (not corrected)<" in files["shares-robust.svg"]
    assert "ratio (the 2018 paper's correction)" in files["shares.csv"]
    assert summarise(replace(RESULT, several=200, anywhere=anywhere)).notes[-1] == (
        "200 proteins have several classes, and count only once here. Counted in each ('anywhere'), Nucleus has "
        "45.0% (35.0 to 55.0), not 25.0%."
    )
    assert ">45.0%<" in files["anywhere-robust.svg"]


@pytest.fixture
def comparison():
    def pair(a, b, gap):
        differences = {"Nucleus": Spread(gap, gap - 0.1, gap + 0.1), "Flagellum": Spread(0.5, 0.4, 0.6)}
        common = {"method": "robust", "metric": "euclidean", "agreement": None}
        return Distance(abs(gap), 0, 0.3, a=a, b=b, differences=differences, **common)

    return Comparison(
        classes=list(RESULT.shares),
        best=shares(0.04, Nucleus=0.3, Plastid=0.1, other=0.6),
        best_from=["A", "B", "C"],
        results=[replace(RESULT, name=name) for name in "ABC"],
        distances=[pair("A", "B", 0.04), pair("A", "C", -0.2), pair("B", "C", -0.24)],
    )


def test_a_comparison_says_what_to_report_and_who_differs_on_what(comparison):
    summary = summarise_comparison(comparison)
    assert summary.answer.startswith("Report the best estimate, from A, B and C: Nucleus 30.0% (26.0 to 34.0)")
    assert summary.agreement == [
        "A and B agree on every class, within their uncertainty. That allows for their widest gap, on Nucleus, where "
        "A gives 4.0 points more than B.",
        "Methods differ on Nucleus: C gives 24.0 points more than B; 1 more pair differs too.",
    ]
    assert "A, B and C: training-overlap" in summary.notes
    text = comparison_methods(comparison, "ratio")
    assert text.count("Error rates were taken") == text.count(PLASTID) == 1
    assert "'ratio' estimate" in text and "euclidean distance" in text and "Rogan" not in text


def test_downloads_under_two_estimates_can_be_told_apart(comparison):
    raw, ratio = (charts_of(comparison, estimate)[1] for estimate in ("raw", "ratio"))
    assert (raw.filename("csv"), ratio.filename("csv")) == ("shares-raw.csv", "shares-ratio.csv")
    assert [list(table.csv_rows())[1][-2] for table in (raw, ratio)] == ["raw", "ratio"]
    assert "starts at 0" in charts_of(comparison)[3].caption


def test_impossible_calls_that_nothing_corrects_are_no_minor_note():
    raw = {"raw": shares(Nucleus=0.3, Plastid=0.2, other=0.5)}
    result = replace(RESULT, default="raw", estimates=raw, notes=[Note("ruled-out", "No plastids here.")])
    assert "No plastids here." in summarise(result).notes
    assert "Some calls name a class that the organism lacks." in caveats_of(result)
