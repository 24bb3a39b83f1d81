"""Figures and tables on admin pages.

In the view, put them in the context, alone or in lists, and return `page_or_download`.
In the template, `{% load charts %}` and then `{% show heatmap %}`. That also loads the scripts and styles.

A download asks for the same page again with `?download=matrix.pdf`, so the server draws only specs that it built.
On a page that answered a POST, the same fields (not files) are posted again, so keep `{% show %}` outside any <form>.
"""

from collections.abc import Mapping
from tempfile import NamedTemporaryFile
from typing import Any

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.views.decorators.cache import cache_control
from django.views.decorators.gzip import gzip_page

from distributions.charts import Chart
from distributions.charts.rendering import bundle_version
from distributions.services.downloads import chart_response
from predictors.admin.base import Crumbs, render_page


def page_or_download(
    request: HttpRequest, template: str, title: str, context: Mapping[str, Any], crumbs: Crumbs = (), stem: str = ""
) -> HttpResponseBase:
    """The page, or the one of its figures and tables that the request asks for. `stem` starts that file's name."""
    if not (wanted := request.GET.get("download")):
        return render_page(request, template, title, context, crumbs=crumbs)
    name, _, suffix = wanted.rpartition(".")
    for value in context.values():
        for chart in value if isinstance(value, list | tuple) else [value]:
            if isinstance(chart, Chart) and chart.name == name and suffix in chart.formats:
                return chart_response(chart, suffix, stem)
    raise Http404("This page has no such figure or table.")


@gzip_page
@cache_control(public=True, max_age=365 * 24 * 3600, immutable=True)
def bundle(request: HttpRequest) -> HttpResponse:
    """Vega, Vega-Lite and Vega-Embed as one script. Bundling takes seconds, so it is kept in the data folder."""
    kept = settings.HOME / f"vega-{bundle_version()}.js"
    if not kept.exists():
        import vl_convert

        # Outside a function, its many short names would become globals.
        script = f"(function () {{\n{vl_convert.javascript_bundle()}\n}})();"  # type: ignore[call-arg]
        with NamedTemporaryFile(dir=settings.HOME, delete=False) as whole:
            whole.write(script.encode())
        (settings.HOME / whole.name).replace(kept)
    return HttpResponse(kept.read_bytes(), content_type="text/javascript; charset=utf-8")
