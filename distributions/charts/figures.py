"""A figure: a Vega-Lite spec with its title, caption and caveats."""

from dataclasses import dataclass, field
from textwrap import wrap

from distributions.charts.rendering import Spec, render
from distributions.charts.saving import Saveable

LINE = 110  # characters


@dataclass(frozen=True)
class Figure(Saveable):
    """Shows in a notebook, and saves as SVG, PDF or PNG. `spec` is Vega-Lite, without `config`."""

    formats = ("svg", "png", "pdf")

    spec: Spec = field(repr=False)
    caption: str = ""

    def standalone(self) -> Spec:
        """The spec with the title above it, and the caption and caveats below, for use away from its page."""
        lines = [line for text in (self.caption, *self.caveats) for line in wrap(text, LINE)]
        below = {"text": lines, "orient": "bottom", "fontSize": 11, "fontWeight": "normal", "offset": 14}
        above = {"text": wrap(self.title, LINE * 3 // 4), "offset": 12}
        return {"title": above, "vconcat": [{"title": below, "vconcat": [self.spec]} if lines else self.spec]}

    def _content(self, suffix: str) -> bytes:
        return render(self.standalone(), suffix)

    def _repr_svg_(self) -> str:
        return self.to_bytes("svg").decode()
