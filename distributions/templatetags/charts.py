"""`{% show exhibit %}` puts a figure or a table on a page, with its downloads."""

from django import template
from django.template.context import RequestContext
from django.template.loader import render_to_string

from distributions.charts import Figure, Table
from distributions.charts.rendering import FORMATS, THEMES, bundle_version

register = template.Library()


@register.simple_tag(takes_context=True)
def show(context: RequestContext, exhibit: Figure | Table | None) -> str:
    if not exhibit:
        return ""
    request, is_figure = context.request, isinstance(exhibit, Figure)
    query = request.GET.copy()
    downloads = {}
    for suffix in FORMATS if is_figure else ["csv"]:
        query["download"] = f"{exhibit.name}.{suffix}"
        downloads[suffix.upper()] = f"{request.path}?{query.urlencode()}"
    earlier = vars(request).setdefault("exhibits_shown", set())
    values = {
        "exhibit": exhibit,
        "downloads": downloads,
        "posted": list(request.POST.lists()),
        "first": not earlier,
        "first_figure": is_figure and Figure not in earlier,
        "themes": THEMES,
        "bundle_version": bundle_version(),
    }
    earlier.add(type(exhibit))
    return render_to_string("charts/figure.html" if is_figure else "charts/table.html", values)
