"""The table that SignalP 5, SignalP 6 and TargetP 2 all print: id, prediction, a score per class, cleavage site."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache

from predictors.domain.modes import mode_named
from predictors.formats.layout import END, GAP, ID, LABEL_GAP, SCORE, Columns, Facts, Layout, line_with, one_of
from predictors.formats.tables.table import plain

HEADER = r'(?i:^["# \t]*ID\W+Prediction\W+)'
# Scores after the cleavage site are those of a further record on the line. The usual form is spared that slow search.
_SITE = rf"CS(?: pos: [-0-9]++\. (?:[-A-Z]++\. |)Pr: [.0-9]++\n|(?!.*[ \t]{SCORE}{GAP}\d).*\n)"


@lru_cache(maxsize=1)
def score_headings(head: str) -> list[str]:
    """The headings of the scores, in lower case."""
    headings = re.findall(r"[^\s,;\"]+", re.sub(HEADER, "", line_with(HEADER, head)).lower())
    return headings[: headings.index("cs")] if "cs" in headings else headings


def prediction_table(
    tool: str, labels: Mapping[str, str], implies: Callable[[list[str]], Facts], *, mark: str, telling: str
) -> tuple[Layout, Columns]:
    """A tool's table as it is written, and by its headings.

    `mark` is a pattern for a score's heading that only this tool has, and `telling` the same for a plain heading.
    """
    classes = {plain(written): label for written, label in labels.items()}
    layout = Layout(
        mark=rf"{HEADER}(?i:.*(?:{mark}))",
        record=lambda head: (
            rf"{ID}{LABEL_GAP}(?P<label>[A-Za-z]\S*+)"
            rf"{(GAP + SCORE) * len(score_headings(head))}(?:{END}|{GAP}{_SITE})"
        ),
        call=one_of(labels),
        clue=r"\s\d[.,]\d{4,}\s+\d[.,]\d{4,}",
        other=rf"{HEADER}.*",
        banners={
            rf"{tool}-(\d\.\d)\w*(?:\W+Organism: *([\w+-]+))?": lambda banner: {
                "version": banner[1],
                "mode": banner[2] and mode_named(banner[2]),
            }
        },
        implies=lambda head: implies(score_headings(head)),
        is_table=True,
        scores=lambda head, record: zip(
            (classes.get(plain(name), name) for name in score_headings(head)), record.split()[1:], strict=False
        ),
    )
    return layout, Columns(
        call=layout.call,
        banners=layout.banners,
        scores=classes,
        id="x?id",  # R writes '# ID' as 'X..ID'
        label="prediction",
        telling=telling,
        others="|".join([*classes, "csposition"]),
        implies=lambda header: implies([name for name in header.headings if name in classes]),
    )
