"""Drawing specs, here and in the browser, with one Vega-Lite: vl-convert's.

It starts a JavaScript engine, which does not survive a fork, so it is imported only by the process that uses it.
"""

import json
import re
from functools import cache
from importlib.metadata import version
from typing import Any

Spec = dict[str, Any]  # Vega-Lite, or a part of it
PRINT_DPI = 300
# XML cannot hold these, and vl-convert ends the whole process when it meets one.
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _theme(ink: str, faint: str, background: str, longest: int) -> Spec:
    text = {"labelColor": ink, "titleColor": ink, "labelFontSize": 12, "titleFontSize": 12, "labelLimit": longest}
    return {
        "background": background,
        "font": "Arial, Liberation Sans, sans-serif",
        "padding": 8,
        "view": {"stroke": None},
        "mark": {"color": ink},
        "text": {"color": ink, "fontSize": 11},
        "rule": {"color": ink},
        "title": {"color": ink, "subtitleColor": ink, "fontSize": 13, "anchor": "start"},
        "header": text,
        "legend": text | {"symbolBaseStrokeColor": ink, "symbolBaseFillColor": ink, "titleLimit": longest},
        "axis": text | {"domainColor": ink, "tickColor": ink, "gridColor": faint, "labelPadding": 5, "titlePadding": 8},
        "axisQuantitative": {"tickCount": 5},
    }


# On paper there is no tooltip to complete a shortened name, so none is shortened.
PAPER = _theme("#1f2937", "#e5e7eb", "white", longest=0)
THEMES = {
    "light": _theme("#1f2937", "#e5e7eb", "transparent", longest=420),
    "dark": _theme("#e5e7eb", "#374151", "transparent", longest=420),
}


@cache
def bundle_version() -> str:
    return version("vl-convert-python")


def render(spec: Spec, suffix: str) -> bytes:
    import vl_convert

    text = json.dumps(_drawable(spec))
    if suffix == "svg":
        return vl_convert.vegalite_to_svg(text, config=PAPER, allowed_base_urls=[]).encode()
    if suffix == "png":
        return vl_convert.vegalite_to_png(text, ppi=PRINT_DPI, config=PAPER, allowed_base_urls=[])
    return vl_convert.vegalite_to_pdf(text, config=PAPER, allowed_base_urls=[])


def _drawable(part: Any) -> Any:
    if isinstance(part, dict):
        return {key: _drawable(value) for key, value in part.items()}
    if isinstance(part, list | tuple):
        return list(map(_drawable, part))
    return NOT_XML.sub(lambda found: ascii(found[0])[1:-1], part) if isinstance(part, str) else part
