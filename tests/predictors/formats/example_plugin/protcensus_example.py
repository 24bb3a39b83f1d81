"""A reader for ToyLoc, an invented tool, and an estimator."""

from distributions.stats.estimators import FunctionEstimator, ratio
from predictors.formats.layout import END, GAP, ID, SCORE, Layout, Tool, one_of

reader = Tool(
    "ToyLoc",
    words=["toyloc"],
    layouts=[
        Layout(
            mark=r"^# ToyLoc \d",
            record=rf"{ID}{GAP}-> (?P<label>\w+){GAP}{SCORE}{END}",
            call=one_of({"NUC": "Nucleus", "CYT": "Cytoplasm", "UNSURE": None}),
            clue=r"->",
            banners={r"# ToyLoc (\S+)": lambda found: {"version": found[1]}},
        )
    ],
)


def halfway(problem, random):
    """Halfway between the plain count and the ratio correction."""
    fraction, draws = ratio.estimate(problem, random)
    return (fraction + problem.raw) / 2, (draws + problem.raw) / 2


estimator = FunctionEstimator("halfway", "1", halfway)
