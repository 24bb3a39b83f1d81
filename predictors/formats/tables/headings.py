"""What a column's heading says that it holds. The patterns are for plain headings, but for that of shares."""

import re

LABEL_HEADING = re.compile(
    r"(?:main|predicted|subcellular)*(?:locations?|locali[sz]ations?|labels?|class|calls?|predictions?|compartment)"
)
OTHER_HEADING = re.compile(
    r".*(?:score|probabilit|confidence|position).*"
    r"|.*(?:description|prob|pos|[pe]value|length|comments?|remarks?|notes?|evidence|reliability|start|stop|site)"
    r"|(?:aa|aminoacid|protein)?(?:seq|sequence)|desc|product|annotation|function|organism|species|taxon|taxonomy"
    r"|split|set|fold|partition|source|date|reviewed|index|row|rank|votes|unnamed\d+"
)
_COUNTED = r"(?:protein|gene|sequence)s?"
SURE_COUNT_HEADING = re.compile(rf"(?:{_COUNTED})?counts?|(?:n|no|num|number|count)(?:of)?{_COUNTED}")
COUNT_HEADING = re.compile(rf"{SURE_COUNT_HEADING.pattern}|n|number|freq|frequency|total|proteins|genes|sequences")
# For the heading as written, since a plain one has lost its percent sign.
SHARE_HEADING = re.compile(
    r"(?i)[%\u2030\uff05]|per ?cent|(?<![a-z])(?:pct|perc|share|fraction|prop|proportion)(?![a-z])"
)
