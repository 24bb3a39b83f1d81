"""WoLF PSORT: the program's summary, the web server's page and Galaxy's table."""

import re

from predictors.formats.layout import END, GAP, ID, SCORE, Layout, Tool
from predictors.formats.reader import Call

_KNOWN = r"(?:chlo|cyto|cysk|E\.R\.|extr|golg|lyso|mito|nucl|pero|plas|vacu)"
_SITE = r"[a-zE][a-z.][a-zR][a-z.]"
_RANKED = r"[A-Za-z._]{4,9}+:? [\d.]++"


def _call(ranking: str) -> Call:
    """A dual site such as `cyto_nucl` is counted under the first single site in the ranking."""
    sites = re.findall(rf"{_SITE}(?:_{_SITE})?", ranking)
    return Call(next((site for site in sites if "_" not in site), sites[0][:4]), sites[0])


SUMMARY = Layout(
    mark=(
        r"^# k used for kNN|(?:details(?:</[Aa]>)?|WoLFPSORT prediction|^[^\s#]+)"
        rf" +{_KNOWN}(?:_{_KNOWN})?:? [\d.]+(?:, |\s*$|<)"
    ),
    # Copied from the web page, the first record follows the warnings on their line.
    record=(
        rf"(?:#(?:(?! details ).)* (?=\S+ details ))?{ID}{GAP}(?:(?:details|WoLFPSORT prediction){GAP})?"
        rf"(?=(?P<ranking>{_SITE}(?=:? )|{_SITE}_.*)){_RANKED}(?:, {_RANKED})*+{END}"
    ),
    call=_call,
    clue=rf"\sdetails\s+{_SITE}|\s{_KNOWN}:? \d",
    other=r"k used for kNN is:.*|\S+: treating \d+ \w's as .*",
)
GALAXY = Layout(
    mark=r'(?i:^["# \t]*ID\W+Compartment\W+Score\W+Rank)',
    record=(
        rf"(?P<id>[^\s#]\S*+){GAP}(?P<first>{_SITE}(?:_{_SITE})?){GAP}{SCORE}{GAP}1{END}"
        rf"(?P<others>(?:(?P=id){GAP}\S++{GAP}{SCORE}{GAP}(?!1\s)\d++{END})*+)"
    ),
    call=lambda first, others: _call(" ".join([first, *others.split()[1::4]])) if "_" in first else Call(first, first),
    clue=rf"\s{_KNOWN}\s+\d",
    starts=r".*\s1[ \t]*\n",
    other=r"(?i:ID\W+Compartment.*)",
    is_table=True,
)

reader = Tool(
    "WoLF PSORT",
    words=(
        "knn",
        "compartment",
        "chlo",
        "cyto",
        "cysk",
        "e.r.",
        "extr",
        "golg",
        "lyso",
        "mito",
        "nucl",
        "pero",
        "plas",
        "vacu",
    ),
    layouts=[GALAXY, SUMMARY],
)
