"""SignalP 3 (short), 4 (short, summary and long), 5 and 6 (table and JSON), and the GFF of the last three."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace

from predictors.domain.errors import InputError
from predictors.domain.modes import mode_named
from predictors.formats.layout import END, GAP, ID, SCORE, Facts, Layout, Tool, id_without, line_with, one_of
from predictors.formats.reader import CERTAIN, Call, Chunk, RunFacts
from predictors.formats.source import Source
from predictors.formats.tools.dtu_table import prediction_table

PATHWAYS = {"Sec/SPI": "SP", "Sec/SPII": "LIPO", "Tat/SPI": "TAT", "Tat/SPII": "TATLIPO", "Sec/SPIII": "PILIN"}
LABELS = {
    "OTHER": "OTHER",
    "NO_SP": "OTHER",
    **{label: label for label in PATHWAYS.values()},
    **{f"{label}({pathway})": label for pathway, label in PATHWAYS.items()},
}
ANSWERS = {"Y": "SP", "N": "OTHER", "YES": "SP", "NO": "OTHER"}


def _implied(headings: list[str]) -> Facts:
    """Version 6 moved OTHER to the front, and only its mode 'other' has six classes."""
    return {
        "version": "5.0" if headings[0].startswith("sp") else "6.0",
        "mode": {2: "eukarya", 6: "other"}.get(len(headings)),
    }


TABLE, MOVED = prediction_table("SignalP", LABELS, _implied, mark="Sec/SPI", telling="spsecspi")

SHORT = Layout(
    mark=r"^# name\s+Cmax\s.*Dmaxcut|[YN][ \t]+[\d.]+[ \t]+SignalP-(?:no)?TM\s",
    record=rf"{ID}{(GAP + SCORE) * 8}{GAP}(?P<label>[YN]){GAP}{SCORE}{GAP}SignalP-(?:no)?TM{END}",
    call=one_of(ANSWERS),
    clue=r"SignalP-(?:no)?TM|Name=|\d\.\d{3}\s+\d+\s+\d\.\d{3}",
    # The web page's last lines.
    other=r"Signal peptides: \d+|Please cite:|SignalP 4\.\d.*|Petersen T.*|Nature Methods.*|Explain the output.*",
    banners={
        r"SignalP-(\d\.\d)\w* +(\S+) +predictions": lambda found: {"version": found[1], "mode": mode_named(found[2])}
    },
    implies=lambda head: {"version": "4.1", "or": "4.0"},
    cuts_ids_at=58,
)
_VERDICT = rf"Name=(?P<id>\S++)[^\t\n]*?{GAP}SP='(?P<label>YES|NO)'.*TM{END}"
_SCORES = r"(?:(?:#(?! Name=)|[ \t\d]).*\n|\n)*+"
# Each protein's verdict follows its header and tables of scores, unless only the verdicts were kept.
LONG = replace(
    SHORT,
    mark=r"^(?:>.*\n)?# Name=.*Length=",
    record=rf"(?:>.*\n)?# Name=.*\n{_SCORES}(?:>.*\n{_SCORES})?{_VERDICT}",
    starts=r">.*\n# Name=|# Name=",
    other=rf"{SHORT.other}|>.*",
)
SUMMARY = replace(SHORT, mark=r"^>.*\n# (?:Measure|pos)", record=rf">.*\n{_SCORES}{_VERDICT}", starts=">")
VERDICTS = replace(SHORT, mark=r"^Name=\S+\s+SP='", record=_VERDICT, other=r"(?:max\. [CYS]|mean S|D)\s+\d.*")

# Version 3 calls by its network's D score. The model's columns may follow, and only they have the whole id.
_NETWORK = rf"(?:{GAP}{SCORE}{GAP}\d++{GAP}[YN]){{3}}{GAP}{SCORE}{GAP}[YN]{GAP}{SCORE}{GAP}"
_MODEL = rf"{GAP}[SAQ-]{GAP}{SCORE}{GAP}\d++{GAP}[YN]{GAP}{SCORE}{GAP}[YN]"
NETWORK_3 = Layout(
    mark=rf"^[^\s#]\S*{_NETWORK}[YN]\s",
    record=rf"(?P<id>[^\s#]\S*+){_NETWORK}(?P<label>[YN]){END}",
    call=one_of(ANSWERS),
    clue=r"\d\.\d{3}\s+\d+\s+[YN]",
    banners={r"SignalP-NN +(\S+) +predictions": lambda found: {"mode": mode_named(found[1])}},
    implies=lambda head: {"version": "3.0"},
    cuts_ids_at=20,
)
BOTH_3 = replace(
    NETWORK_3,
    mark=rf"^[^\s#]\S*{_NETWORK}[YN]{GAP}\S+{_MODEL}",
    record=rf"[^\s#]\S*+{_NETWORK}(?P<label>[YN]){GAP}(?P<id>\S++){_MODEL}{END}",
    cuts_ids_at=None,
)

_FEATURE = r"SignalP-(\d\.\d)\w*\W+(?:SIGNAL|(?:lipoprotein_)?signal_peptide)\W+\d"


def _gff_record(head: str) -> str:
    """Every row is from the version of the first."""
    version = re.findall(_FEATURE, line_with(_FEATURE, head))[0]
    return (
        rf"{id_without('SignalP-')}{GAP}SignalP-{re.escape(version)}\w*+{GAP}"
        rf"(?P<feature>SIGNAL|(?:lipoprotein_)?signal_peptide)(?:{GAP}{SCORE}){{3}}(?:{GAP}\.){{2}}{GAP}"
        rf"(?P<note>\.|YES|Note=(?:TAT|Pilin)){END}"
    )


def _gff_call(feature: str, note: str) -> Call:
    is_lipid = feature.startswith("lipo")
    kinds = {"Note=TAT": "TATLIPO" if is_lipid else "TAT", "Note=Pilin": "PILIN"}
    return Call.of(kinds.get(note, "LIPO" if is_lipid else "SP"))


GFF = Layout(
    mark=rf"^[^#\n].*{_FEATURE}",
    record=_gff_record,
    call=_gff_call,
    clue=r"signal_peptide|\s\d+\s+\d+\s+[\d.]+\s+\.\s+\.\s",
    implies=lambda head: {"version": re.findall(_FEATURE, head)[0]},
    unlisted=Call.of("OTHER"),
    is_table=True,
)


class Json:
    """The `output.json` of versions 5 and 6, which spells out each prediction: `Signal Peptide (Sec/SPI)`."""

    name = "SignalP"

    def score(self, head: str) -> int:
        return CERTAIN if head.lstrip().startswith("{") and '"Protein_types"' in head else 0

    def read(self, source: Source, run: RunFacts) -> Iterator[Chunk]:
        import pyarrow as pa

        try:
            document = json.loads(b"".join(block.data for block in source.blocks()))
            entries = document["SEQUENCES"]
            calls = [Call.of(_spelled_out(entry["Prediction"])) for entry in entries.values()]
            scores = [
                dict(zip(map(_spelled_out, entry["Protein_types"]), map(float, entry["Likelihood"]), strict=False))
                for entry in entries.values()
            ]
            run.mode = mode_named(document.get("ORG", "")) or None
            run.assume(_implied([label.lower() for label in scores[0]]))
            chunk = Chunk.of(list(entries), calls)
        except json.JSONDecodeError as error:
            raise InputError(f"this is not whole JSON: {error.msg}", line=error.lineno) from None
        except (LookupError, TypeError, AttributeError, ValueError, RecursionError):
            raise InputError("the JSON does not list each protein with its 'Prediction' as SignalP does") from None
        yield replace(chunk, scores=lambda: pa.Table.from_pylist(scores))


def _spelled_out(prediction: str) -> str:
    return "OTHER" if prediction == "Other" else PATHWAYS[prediction.rpartition("(")[2].removesuffix(")")]


reader = Tool(
    "SignalP",
    words=("signalp-", "sec/spi", "sec.spi", "dmaxcut", " y  0.", " n  0."),
    layouts=[TABLE, LONG, SUMMARY, VERDICTS, SHORT, GFF, BOTH_3, NETWORK_3],
    others=[Json(), MOVED],
)
