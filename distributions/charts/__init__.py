"""Figures and tables for any admin page, each with its downloads.

In the view, put them in the context, alone or in lists, and let `download` answer first:

    context = {
        "heatmap": Figure("matrix", "Confusion matrix", matrix_heatmap(matrix), caption="Counts of proteins."),
        "sizes": Table("sizes", "Sizes", {"Class": TEXT, "Proteins": COUNT}, [[Link("Nucleus", url), 12]]),
    }
    return download(request, context, stem=proteome.slug) or TemplateResponse(request, template, context)

In the template, `{% load charts %}` and then `{% show heatmap %}`. That also loads the scripts and styles.

A download asks for the same page again with `?download=matrix.pdf`, so the server draws only specs that it built.
On a page that answered a POST, the same fields (not files) are posted again, so keep `{% show %}` outside any <form>.

In a spec:
- users' text goes in `data.values` or a scale's `domain`, never in a field name, an expression or a `sort` list
  (which becomes an expression). `named` orders an axis that way;
- `class_colour` gives each class its colour. A mark without a colour takes the text's, in light and in dark.
"""

from distributions.charts.encodings import class_colour, named
from distributions.charts.figures import Figure, Spec, download
from distributions.charts.heatmaps import matrix_heatmap
from distributions.charts.tables import COUNT, DECIMAL, MOMENT, PERCENT, POINTS, SHARE, SPREAD, TEXT, Link, Table

__all__ = [
    "COUNT",
    "DECIMAL",
    "MOMENT",
    "PERCENT",
    "POINTS",
    "SHARE",
    "SPREAD",
    "TEXT",
    "Figure",
    "Link",
    "Spec",
    "Table",
    "class_colour",
    "download",
    "matrix_heatmap",
    "named",
]
