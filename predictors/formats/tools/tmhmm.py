"""TMHMM 2, short and long."""

from dataclasses import replace

from predictors.formats.layout import END, GAP, SCORE, Columns, Layout, Tool, id_without
from predictors.formats.tools.topology import CUT_LENGTH_LINE, with_helices

_GALAXY_ID = id_without(r"\d++[.,]\d\d ++\d")
_GALAXY_HEADER = r'(?i:["# ]*ID\W+len\W+ExpAA\W+First\d+\W+PredHel\W+Topology\W*?$)'

SHORT = Layout(
    mark=r"len=\d+\W+ExpAA=",
    record=(
        rf"{id_without('ExpAA=')}{GAP}len=\d++{GAP}ExpAA=\S++{GAP}First\d++=\S++{GAP}"
        rf"PredHel=(?P<helices>\d++){GAP}Topology=[io][-\dio]*+(?<=[io]){END}"
    ),
    call=with_helices,
    clue=r"(?i:\blen=\d|PredHel=)|Length: *\d|predicted TMHs|TMHMM2\.0\s+(?:inside|outside|TMhelix)",
    other=r"\S*decodeanhmm.*|-{3,}",
    implies=lambda head: {"version": "2.0"},
    is_table=True,
)
LONG = replace(
    SHORT,
    mark=r"^(?:.*>)?# \S+ Length: +\d+\s+# \S+ Number of predicted TMHs",
    # The last segment ends at the protein's length, or the record is cut short.
    record=(
        rf"# (?P<id>\S++) Length: +(?P<_length>\d++){END}# \S++ Number of predicted TMHs: +(?P<helices>\d++){END}"
        r"(?:# (?P=id) (?!Length).*\n)*+(?:(?P=id)[ \t].*\n(?=(?P=id)[ \t]))*+"
        rf"(?P=id){GAP}TMHMM\S++{GAP}\w++{GAP}\d++{GAP}(?P=_length){END}"
    ),
    clue=rf"{SHORT.clue}|{CUT_LENGTH_LINE}",
    starts=r"# \S+ Length:",
    is_table=False,
)

# Galaxy moves the names of the short layout's fields into a header.
GALAXY = replace(
    SHORT,
    mark=rf"^{_GALAXY_HEADER}",
    record=rf"{_GALAXY_ID}{GAP}\d++{(GAP + SCORE) * 2}{GAP}(?P<helices>\d++){GAP}[io][-\dio]*+(?<=[io]){END}",
    clue=r"\d\.\d\d\s+\d+\s+[io]",
    other=_GALAXY_HEADER,
)
MOVED = Columns(
    id="x?id",
    label="predhel",
    call=with_helices,
    telling="expaa",
    others=r"len|first\d+|topology",
    implies=lambda header: {"version": "2.0"},
)

reader = Tool("TMHMM", words=("expaa", "predicted tmhs"), layouts=[SHORT, LONG, GALAXY], others=[MOVED])
