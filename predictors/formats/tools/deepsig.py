"""DeepSig's GFF, which lists every protein: a `Chain`, after a `Signal peptide` if it has one."""

from predictors.formats.layout import END, GAP, Layout, Tool
from predictors.formats.reader import Call

_REST = rf"{GAP}\d++{GAP}[\d.,]++{GAP}\.{GAP}\.{GAP}evidence=ECO:\d{{7}}{END}"

GFF = Layout(
    mark=r"\WDeepSig\W+(?:Chain|Signal peptide)\W+\d",
    record=(
        rf"(?P<id>[^\s#]\S*+){GAP}DeepSig{GAP}"
        rf"(?:Chain{GAP}1|(?P<signal>S)ignal peptide{GAP}1{_REST}(?P=id){GAP}DeepSig{GAP}Chain{GAP}\d++){_REST}"
    ),
    call=lambda signal: Call.of("SP" if signal else "OTHER"),
    clue=r"DeepSig\s+(?:Chain|Signal)|evidence=ECO",
    is_table=True,
    starts=r"\S+\s+DeepSig\s+(?:Chain|Signal peptide)\s+1\s",
)

reader = Tool("DeepSig", words=("deepsig",), layouts=[GFF])
