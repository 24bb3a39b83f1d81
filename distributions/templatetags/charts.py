"""`{% show chart %}` puts a figure or a table on a page, with its downloads."""

from django import template
from django.template.context import RequestContext
from django.template.loader import render_to_string

from distributions.charts import Chart, Figure
from distributions.charts.rendering import THEMES, bundle_version

register = template.Library()


@register.simple_tag(takes_context=True)
def show(context: RequestContext, chart: Chart | None) -> str:
    if not chart:
        return ""
    request, is_figure = context.request, isinstance(chart, Figure)
    query = request.GET.copy()
    downloads = {}
    for suffix in chart.formats:
        query["download"] = f"{chart.name}.{suffix}"
        downloads[suffix.upper()] = f"{request.path}?{query.urlencode()}"
    # Scripts, styles and each caveat go on a page once. Every download has all of its caveats.
    earlier = vars(request).setdefault("charts_shown", set())
    values = {
        "chart": chart,
        "downloads": downloads,
        "caveats": [text for text in chart.caveats if text not in earlier and text not in (context.get("said") or ())],
        "posted": list(request.POST.lists()),
        "first": not earlier,
        "first_figure": is_figure and Figure not in earlier,
        "themes": THEMES,
        "bundle_version": bundle_version(),
    }
    earlier.update([type(chart), *chart.caveats])
    return render_to_string("charts/figure.html" if is_figure else "charts/table.html", values)
