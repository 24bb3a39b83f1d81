"""The REST lists and admin pages that there are, and what each costs in queries."""

from django.contrib import admin
from django.db import connection
from django.test.utils import CaptureQueriesContext
from drf_spectacular.generators import SchemaGenerator

from predictors.admin.base import url_of


def rest_lists():
    paths = SchemaGenerator().get_schema(public=True)["paths"]
    return [path for path, calls in paths.items() if calls.get("get", {}).get("operationId", "").endswith("_list")]


def proteome_pages(proteome):
    tabs = ("change", "class", "timeline", "two-versions")
    return [f"/admin/distributions/proteome/{proteome.pk}/{tab}/" for tab in tabs]


def admin_pages(result):
    """Every list, each one's first row, and the forms and figures that show this result."""
    models = admin.site._registry
    first_rows = filter(None, (model.objects.order_by("pk").first() for model in models))
    return [
        *("/admin/", "/admin/upload/", "/admin/predictors/confusionmatrix/add/", "/admin/distributions/pin/add/"),
        *map(url_of, models),
        *(url_of(type(row), row.pk) for row in first_rows),
        *proteome_pages(result.proteome)[1:],
        f"/admin/predictors/predictor/{result.version.predictor_id}/performance/",
        f"/admin/leaderboards/?matrix={result.matrix_id}",
        *(f"/admin/compare-groups/{tab}" for tab in ("", "two/", "list/")),
        f"/admin/across-proteomes/?version={result.version.ref}",
    ]


def queries(client, address):
    """Of a second request, since the first after a change reads the registry."""
    assert client.get(address, follow=True).status_code == 200, address
    with CaptureQueriesContext(connection) as made:
        client.get(address, follow=True)
    return len(made)
