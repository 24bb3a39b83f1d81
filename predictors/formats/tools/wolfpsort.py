"""WoLF PSORT: the program's summary, the web server's page and Galaxy's table."""

import re
from functools import lru_cache

from predictors.formats.labels import SITES
from predictors.formats.layout import END, GAP, SCORE, Layout, Tool, id_without
from predictors.formats.reader import Call

_KNOWN = f"(?:{'|'.join(map(re.escape, SITES))})"
_SITE = r"[a-zE][a-z.][a-zR][a-z.]"
_RANKED = r"[A-Za-z._]{4,9}+:?+ [\d.]++"
_ID = id_without(rf"{_KNOWN}(?:_{_KNOWN})?:? \d")
# The first site and, if that is a dual one, the first of its two that follows on its own.
_FIRST = re.compile(rf"(?P<first>({_SITE})_({_SITE})|{_SITE})(?:.*? (?P<alone>\2|\3)(?!_))?")


def _call(ranking: str) -> Call:
    """A dual site such as `cyto_nucl` is counted under whichever of its two sites ranks higher on its own."""
    found = _FIRST.match(ranking)
    assert found
    return _of_sites(*found.group("first", "alone"))


@lru_cache(maxsize=4096)
def _of_sites(first: str, alone: str | None = None) -> Call:
    return Call(alone or first[:4], first)


SUMMARY = Layout(
    mark=(
        r"^# k used for kNN|(?:details(?:</[Aa]>)?|WoLFPSORT prediction|^[^\s#]+)"
        rf" +{_KNOWN}(?:_{_KNOWN})?:? [\d.]+(?:, |\s*$|<)"
    ),
    # Copied from the web page, the first record follows the warnings on their line.
    record=(
        rf"(?:|#(?:(?! details ).)* (?=\S+ details )){_ID}{GAP}(?:details{GAP}|WoLFPSORT prediction{GAP}|)"
        rf"(?=(?P<ranking>{_SITE}(?=:?+ )|{_SITE}_.*)){_RANKED}(?:, {_RANKED})*+{END}"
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
    call=lambda first, others: _call(" ".join([first, *others.split()[1::4]])) if "_" in first else _of_sites(first),
    clue=rf"\s{_KNOWN}\s+\d",
    starts=r".*\s1[ \t]*\n",
    other=r"(?i:ID\W+Compartment.*)",
    is_table=True,
)

reader = Tool(
    "WoLF PSORT", words=("knn", "compartment", *(f" {site.lower()}" for site in SITES)), layouts=[GALAXY, SUMMARY]
)
