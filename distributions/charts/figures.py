"""Figures, and the downloads of a page's figures and tables."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.utils.http import content_disposition_header

from distributions.charts.rendering import FORMATS, render
from distributions.charts.tables import Table
from distributions.services.downloads import csv_response

Spec = dict[str, Any]


@dataclass(frozen=True)
class Figure:
    """`name` is unique among the page's figures and names the download. `spec` is Vega-Lite, without `config`."""

    name: str
    title: str
    spec: Spec
    caption: str = ""


def download(request: HttpRequest, context: Mapping[str, Any], stem: str = "") -> HttpResponseBase | None:
    """The file that the request asks for, if it asks for one. `stem` starts the file's name."""
    if not (wanted := request.GET.get("download")):
        return None
    name, _, suffix = wanted.rpartition(".")
    filename = f"{stem}-{wanted}" if stem else wanted
    for exhibit in _exhibits(context.values()):
        if exhibit.name == name and isinstance(exhibit, Table) and suffix == "csv":
            return csv_response(exhibit.csv_rows(), filename)
        if exhibit.name == name and isinstance(exhibit, Figure) and suffix in FORMATS:
            headers = {"Content-Disposition": content_disposition_header(True, filename)}
            return HttpResponse(render(exhibit.spec, suffix), content_type=FORMATS[suffix], headers=headers)
    raise Http404("This page has no such figure or table.")


def _exhibits(things: Iterable[Any]) -> Iterator[Figure | Table]:
    for thing in things:
        if isinstance(thing, Figure | Table):
            yield thing
        elif isinstance(thing, list | tuple):
            yield from _exhibits(thing)
