"""Any model's list as CSV: all its pages, with the search, filters and order that it was shown with."""

import html
from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.contrib.admin.options import IncorrectLookupParameters
from django.contrib.admin.utils import label_for_field, lookup_field
from django.core.exceptions import PermissionDenied
from django.db import models
from django.http import Http404, HttpRequest, HttpResponseBase
from django.utils.html import strip_tags
from django.utils.safestring import SafeData
from django.utils.text import capfirst, slugify

from distributions.services.downloads import csv_response
from predictors.admin.base import page
from predictors.domain.errors import InputError


@page("csv/<str:label>/", "list_csv")
def list_csv(request: HttpRequest, label: str) -> HttpResponseBase:
    admins = {model._meta.label_lower: one for model, one in admin.site._registry.items()}
    if label not in admins:
        raise Http404("There is no such list.")
    if not admins[label].has_view_permission(request):
        raise PermissionDenied
    try:
        listing = admins[label].get_changelist_instance(request)
    except IncorrectLookupParameters as error:
        raise InputError("this list has no such filter") from error
    return csv_response(_rows(listing), f"{slugify(str(listing.opts.verbose_name_plural))}.csv")


def _rows(listing: Any) -> Iterator[list[Any]]:
    # A column with no heading holds only a button.
    headings = {name: label_for_field(name, listing.model, listing.model_admin) for name in listing.list_display}
    columns = [name for name, heading in headings.items() if heading]
    yield [capfirst(str(headings[name])) for name in columns]
    for row in listing.queryset.iterator(chunk_size=2000):
        yield [_cell(lookup_field(name, row, listing.model_admin)[2]) for name in columns]


def _cell(value: Any) -> Any:
    if isinstance(value, SafeData):
        return html.unescape(strip_tags(str(value)))
    # As text, so that a name such as '=1+1' is made safe like any other.
    return str(value) if isinstance(value, models.Model) else value
