"""InterProScan's TSV: a row for each hit, with the analysis in its fourth column and the feature in its fifth."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Set

from predictors.domain.errors import InputError
from predictors.formats.layout import END, GAP, Layout, Tool
from predictors.formats.reader import Call, Chunk, MadeBy, RunFacts
from predictors.formats.source import Source
from predictors.formats.tables.table import plain, shown
from predictors.formats.tools.topology import topology

SIGNALP_MODES = {"euk": "eukarya", "grampositive": "gram-positive", "gramnegative": "gram-negative", "prok": "other"}
_START = rf"{GAP}[\da-fA-F]{{32}}{GAP}\d++{GAP}"

_PHOBIUS = r"(?:SIGNAL_PEPTIDE(?:_[NHC]_REGION)?|TRANSMEMBRANE|(?:NON_)?CYTOPLASMIC_DOMAIN)"
_FEATURES = re.compile(rf"(?i)Phobius\s+{_PHOBIUS}|TMHMM\s+TMhelix|SignalP\S*\s+Signal.*")
# One of their features under another name. To skip the row would make its protein a negative.
_MISSPELT = rf"(?!(?:TMbed|DeepTMHMM){GAP})\S++{GAP}(?:{_PHOBIUS}|TMhelix|SignalP-(?:no)?TM)(?!\w)"


def _hit(hit: str | None) -> Call:
    if hit and not _FEATURES.fullmatch(hit):
        raise InputError(f"{shown(hit)} is not a known analysis and one of its features; is either misspelt?")
    return Call.of(hit) if hit else Call.of()


ROWS = Layout(
    mark=r'^[^\s#]+?[ \t,;"]+[\da-fA-F]{32}[ \t,;"]+\d+[ \t,;"]+[A-Za-z].*\d\d-\d\d-\d{4}',
    # A row is whole once it has reached its date. The hit is left out for the analyses that call no location.
    record=(
        rf"(?P<id>[^\s#]\S*+){_START}"
        rf"(?P<hit>(?i:(?:Phobius|TMHMM|SignalP\S*+){GAP}\S++|{_MISSPELT}))?"
        rf"(?!.*{_START})(?=.*\d\d-\d\d-\d{{4}}).*+{END}"
    ),
    call=_hit,
    clue=_START,
    is_table=True,
)


class InterProScan(Tool):
    def read(self, source: Source, run: RunFacts) -> Iterator[Chunk]:
        proteins: dict[str, None] = {}
        # The proteins that have each feature of each analysis.
        analyses: defaultdict[str, defaultdict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        names: dict[str, str] = {}
        for chunk in super().read(source, RunFacts()):
            codes, hits = chunk.calls[0]
            proteins.update(dict.fromkeys(ids := chunk.ids.to_pylist()))
            for code, (hit, _) in enumerate(hits):
                if hit:
                    analysis, feature = hit.split()
                    having = analyses[names.setdefault(analysis.lower(), analysis)][feature.upper()]
                    having.update(map(ids.__getitem__, (codes == code).nonzero()[0].tolist()))
        if not analyses:
            raise InputError("the file has no rows of Phobius, TMHMM or SignalP; was one of those analyses run?")
        run.methods = sorted(analyses, key=str.lower)
        run.made_by = {name: _made_by(name, analyses[name].keys()) for name in run.methods}
        calls = [_caller(run.made_by[name], analyses[name]) for name in run.methods]
        run.unlisted = [call("") for call in calls]
        yield Chunk.of(list(proteins), *(list(map(call, proteins)) for call in calls))


def _made_by(analysis: str, features: Set[str]) -> MadeBy:
    name = plain(analysis)
    if not name.startswith("signalp"):
        return MadeBy(name)
    # InterProScan 5 runs SignalP 4.1, and names the network that made the call. Version 6 runs SignalP 6.
    version = "4.1" if features <= {"SIGNALP-TM", "SIGNALP-NOTM"} else "6.0"
    return MadeBy("signalp", version, SIGNALP_MODES.get(name.removeprefix("signalp")))


def _caller(made_by: MadeBy, having: Mapping[str, set[str]]) -> Callable[[str], Call]:
    """Gives an analysis's call on an id, from the proteins that have each of its features."""
    if made_by.predictor != "signalp":
        signals, helices = having["SIGNAL_PEPTIDE"], having["TRANSMEMBRANE"] | having["TMHELIX"]
        return lambda id: topology(id in signals, id in helices)
    # The rows of SignalP 6 do not say which kind of signal peptide it is, as its label SP would.
    yes, no = Call.of("SP" if made_by.version == "4.1" else "Signal peptide"), Call.of("OTHER")
    signals = set().union(*having.values())
    return lambda id: yes if id in signals else no


reader = InterProScan("InterProScan", words=("-20",), layouts=[ROWS])
