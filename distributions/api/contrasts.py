"""Contrasts: two proteomes, a list against the rest of its proteome, or two groups of proteomes."""

from typing import Any

from django.http import HttpResponseBase
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from distributions.analysis.contrasts.answers import Contrast
from distributions.api.sets import A_FILE, FileQuery
from distributions.charts.contrasts import contrast_files
from distributions.services.downloads import file_response
from distributions.services.reports.contrasts import Chosen, stored_contrast
from predictors.api.base import AsOf, Base, path_of
from predictors.formats.id_files import read_id_list
from predictors.models import Role


class Texts(s.ListField):
    """One text, or several."""

    child = s.CharField()

    def to_internal_value(self, data: Any) -> list[str]:
        return super().to_internal_value([data] if isinstance(data, str) else data)


class ContrastQuery(AsOf):
    a = Texts(required=False, help_text="A proteome's slug, or several, which make a group.")
    b = Texts(required=False, help_text="The same, for the other side.")
    group_a = s.CharField(required=False, help_text="The proteomes with this `group`; or beside `a`, a name for those.")
    group_b = s.CharField(required=False, help_text="The same, for the other side.")
    subset = Texts(required=False, help_text="Ids of proteins of `a`, to set against the rest of it.")
    version = s.CharField(required=False, help_text="By default, the one that most of the proteomes have.")
    version_b = s.CharField(required=False, help_text="For the other side, if it was run with another tool.")
    scheme = s.CharField(required=False, help_text="By default, the version's main one.")


class ContrastRequest(ContrastQuery):
    subset_file = s.FileField(required=False, help_text="The `subset` as a list, a table or FASTA.")


class ContrastViewSet(Base):
    roles = {"send": Role.VIEWER, "download": Role.VIEWER}

    @extend_schema(parameters=[ContrastQuery], responses=Contrast)
    def ask(self, request: Request) -> Response:
        """How the class shares of one side differ from the other's, with a verdict."""
        return Response(self._contrast())

    @extend_schema(request=ContrastRequest, responses=Contrast)
    def send(self, request: Request) -> Response:
        """The same, for lists that are too long for an address. It stores nothing."""
        return Response(self._contrast())

    @extend_schema(methods=["GET"], parameters=[ContrastQuery, FileQuery], responses=A_FILE)
    @extend_schema(methods=["POST"], parameters=[FileQuery], request=ContrastRequest, responses=A_FILE)
    def download(self, request: Request) -> HttpResponseBase:
        """One of the files that `protcensus contrast --out` writes, such as differences.svg or differences.csv."""
        return file_response(contrast_files(self._contrast()), self.query(FileQuery)["file"])

    def _contrast(self) -> Contrast:
        asked = self.body(ContrastRequest) if self.request.method == "POST" else self.query(ContrastQuery)
        if file := asked.pop("subset_file", None):
            asked["subset"] = {*asked.get("subset", ()), *read_id_list(path_of(file), name=file.name)}
        return stored_contrast(Chosen(**asked))


urlpatterns = [
    path("contrast/", ContrastViewSet.as_view({"get": "ask", "post": "send"})),
    path("contrast/download/", ContrastViewSet.as_view({"get": "download", "post": "download"})),
]
