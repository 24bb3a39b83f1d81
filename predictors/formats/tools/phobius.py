"""Phobius, short and long."""

from predictors.formats.layout import END, GAP, Layout, Tool, id_without
from predictors.formats.tools.topology import topology

_HEADER = r"SEQU?ENCE ID\W+TM\W+SP\W+PREDICTION"
_ID = id_without(r"\d++ ++[Y0] ++(?:n\d|[io])")
_TOPOLOGY = r"(?:n\d+-\d+c\d+/\d+)?[io](?:\d+-\d+[io])*"

SHORT = Layout(
    mark=rf"{_HEADER}|^\S+[ \t]+\d+[ \t]+[Y0][ \t]+{_TOPOLOGY}[ \t]*$",
    record=rf"{_ID}{GAP}(?P<counts>\d++{GAP}[Y0]){GAP}[nio][-\dcio/]*+(?<=[io]){END}",
    call=lambda counts: topology(counts.endswith("Y"), counts.split()[0].strip("0")),
    clue=r"\s\d+\s+[Y0]\s+[nio]",
    other=rf"{_HEADER}|Phobius (?:ver|prediction).*",
    is_table=True,
)
_REGION = r"FT +(?:DOMAIN|TOPO_DOM|REGION) .*\n"
LONG = Layout(
    mark=r"^(?:.*>)?ID +\S.*\nFT +(?:SIGNAL|DOMAIN|TOPO_DOM|TRANSMEM) +\d+ +\d+",
    record=(
        rf"ID ++(?P<id>\S++).*\n(?=FT)(?:FT +(?P<signal>S)IGNAL .*\n)?(?:{_REGION})*+"
        rf"(?:FT +(?P<helix>T)RANSMEM .*\n(?:FT .*\n)*+)?//{END}"
    ),
    call=topology,
    clue=r"^(?:ID|FT) {2,}\S",
    starts="ID ",
    other=r"Prediction of .*|Phobius (?:ver|prediction).*|The probability data used.*",
)

reader = Tool("Phobius", words=("ence id", "\nft ", " 0 ", "\t0\t", " y n", "\ty\tn"), layouts=[SHORT, LONG])
