"""SignalP 4 (short, summary and long), 5 and 6."""

from dataclasses import replace

from predictors.domain.modes import mode_named
from predictors.formats.layout import END, GAP, ID, SCORE, Facts, Layout, Tool, one_of
from predictors.formats.tools.dtu_table import prediction_columns, prediction_table

LABELS = {
    "OTHER": "OTHER",
    "NO_SP": "OTHER",
    **{label: label for label in ("SP", "LIPO", "TAT", "TATLIPO", "PILIN")},
    "SP(Sec/SPI)": "SP",
    "LIPO(Sec/SPII)": "LIPO",
    "TAT(Tat/SPI)": "TAT",
    "TATLIPO(Tat/SPII)": "TATLIPO",
    "PILIN(Sec/SPIII)": "PILIN",
}


def _implied(headings: list[str]) -> Facts:
    """Version 6 moved OTHER to the front, and only its mode 'other' has six classes."""
    return {
        "version": "5.0" if headings[0].startswith("sp") else "6.0",
        "mode": {2: "eukarya", 6: "other"}.get(len(headings)),
    }


SHORT = Layout(
    mark=r"^# name\s+Cmax\s.*Dmaxcut|[YN][ \t]+[\d.]+[ \t]+SignalP-(?:no)?TM\s",
    record=rf"{ID}{(GAP + SCORE) * 8}{GAP}(?P<label>[YN]){GAP}{SCORE}{GAP}SignalP-(?:no)?TM{END}",
    call=one_of({"Y": "SP", "N": "OTHER", "YES": "SP", "NO": "OTHER"}),
    clue=r"SignalP-(?:no)?TM|Name=|\d\.\d{3}\s+\d+\s+\d\.\d{3}",
    banners={
        r"SignalP-(\d\.\d)\w* +(\S+) +predictions": lambda found: {"version": found[1], "mode": mode_named(found[2])}
    },
    cuts_ids_at=58,
)
_VERDICT = rf"Name=(?P<id>\S++)[^\t\n]*?{GAP}SP='(?P<label>YES|NO)'.*TM{END}"
# Each protein's verdict follows its header and a table of scores, unless only the verdicts were kept.
SUMMARY = replace(SHORT, mark=r"^>.*\n# (?:Measure|pos)", record=rf">.*\n(?:[# \t\d].*\n|\n)*+{_VERDICT}", starts=">")
VERDICTS = replace(SHORT, mark=r"^Name=\S+\s+SP='", record=_VERDICT, other=r"(?:max\. [CYS]|mean S|D)\s+\d.*")

TABLE = prediction_table("SignalP", r"Sec/SPI", LABELS, _implied)

reader = Tool(
    "SignalP",
    words=("signalp-", "sec/spi", "sec.spi", "dmaxcut"),
    layouts=[TABLE, SUMMARY, VERDICTS, SHORT],
    columns=[prediction_columns(TABLE, "spsecspi", r"other|(?:lipo|tat|tatlipo|pilin)(?:sec|tat)spi+", _implied)],
)
