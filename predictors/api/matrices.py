"""Confusion matrices and their review."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from predictors.api.actions import get, post
from predictors.api.base import AsOf, BySlug, OptionalReason, Readable, Reason, path_of
from predictors.api.fields import Items, ItemsByName
from predictors.api.filters import StatusFilter, filters
from predictors.api.past import StatusField
from predictors.domain.matrix import Matrix
from predictors.domain.performance import Performance, performance
from predictors.formats.matrices.reading import read_matrix
from predictors.models import ConfusionMatrix, Organism, Role, Scheme, Version
from predictors.services.matrices import approve_matrix, keeping_several, retract_matrix, submit_matrix
from predictors.services.snapshot import load_registry

Status = ConfusionMatrix.Status
ARRAYS = ("predicted", "observed", "counts")


class MatrixValueSerializer(serializers.Serializer):
    predicted = Items(child=serializers.CharField(max_length=500))
    observed = Items(child=serializers.CharField(max_length=500))
    counts = Items(child=Items(child=serializers.IntegerField()), help_text="Rows are predicted.")
    several = ItemsByName(
        child=serializers.IntegerField(),
        required=False,
        help_text="The proteins that are observed in several classes, such as `Cytoplasm|Nucleus`, which `counts` "
        "shares out evenly. With them, `anywhere` is corrected.",
    )


class MatrixSerializer(MatrixValueSerializer, serializers.ModelSerializer):
    status = StatusField(Status.choices, read_only=True)
    version = BySlug(Version)
    scheme = BySlug(Scheme, required=False, help_text="By default, the version's scheme that has these classes.")
    organisms = BySlug(Organism, many=True, required=False)

    class Meta:
        model = ConfusionMatrix
        fields = [
            *("id", "status", "version", "scheme", "benchmark", "source", "origin", "organisms", "mode"),
            *("independent", "measured", "on_request", "note", *ARRAYS, "several"),
            *("supersedes", "catalogue_name", "created"),
        ]


class NewMatrixSerializer(MatrixSerializer):
    file = serializers.FileField(required=False, help_text="A table, in place of the three arrays.")
    rows = serializers.ChoiceField(
        ["predicted", "observed"], required=False, help_text="What the file's rows are, if its corner does not say."
    )
    reason = serializers.CharField(required=False, allow_blank=True, help_text="For the change log.")

    class Meta(MatrixSerializer.Meta):
        fields = [*MatrixSerializer.Meta.fields, "file", "rows", "reason"]

    def get_fields(self) -> dict[str, serializers.Field]:
        fields = super().get_fields()
        for name in ARRAYS:
            fields[name].required = False
        return fields

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        arrays = {name: attrs.pop(name) for name in ARRAYS if name in attrs}
        file, rows = attrs.pop("file", None), attrs.pop("rows", None)
        if len(arrays) != (0 if file else len(ARRAYS)):
            raise serializers.ValidationError("Send either `predicted`, `observed` and `counts`, or a `file`.")
        if rows == "observed" and not file:
            raise serializers.ValidationError("The rows of `counts` are always predicted; `rows` is for a file.")
        if earlier := attrs.get("supersedes"):
            kept = {"organisms": list(earlier.organisms.all()), "mode": earlier.mode, "on_request": earlier.on_request}
            if attrs["benchmark"] == earlier.benchmark:
                kept |= {name: getattr(earlier, name) for name in ("independent", "origin", "measured", "note")}
            attrs |= {name: value for name, value in kept.items() if name not in self.initial_data}
        # Any name will do in the file, since each must then be found in the scheme.
        matrix = read_matrix(path_of(file), name=file.name, rows=rows, is_class=bool) if file else Matrix.of(**arrays)
        return attrs | {"matrix": matrix}


def _performance(row: ConfusionMatrix, as_of: datetime | None = None) -> Performance:
    return performance(load_registry(as_of).in_classes(row.pk))


class MatrixViewSet(Readable):
    queryset = ConfusionMatrix.objects.select_related("version", "scheme").prefetch_related("organisms")
    serializer_class = MatrixSerializer
    filterset_class = filters(
        ConfusionMatrix,
        "version",
        "predictor",
        "scheme",
        "benchmark",
        "origin",
        status=StatusFilter(choices=Status.choices),
    )
    roles = {"approve": Role.CURATOR, "retract": Role.CURATOR}
    approve = post(approve_matrix, OptionalReason, "Puts a draft in force, and supersedes the matrix that it names.")
    retract = post(retract_matrix, Reason, "Takes a matrix out of use. The one that it superseded is approved again.")
    performance = get(
        _performance,
        AsOf,
        "Proteins with no call count only against coverage and reliability. An undefined figure is null.",
    )

    def held_at(self, moment: datetime) -> QuerySet:
        return self.queryset.held_at(moment)

    @extend_schema(request=NewMatrixSerializer, responses={201: MatrixSerializer})
    def create(self, request: Request) -> Response:
        """A curator's matrix is approved at once; anyone else's is a draft. Counts never change afterwards.

        One that `supersedes` another keeps the `organisms`, `mode` and `on_request` that it leaves out and, if its
        benchmark is the same, its other facts too. Send a field empty to clear it.
        """
        fields = self.body(NewMatrixSerializer)
        matrix, organisms, reason = fields.pop("matrix"), fields.pop("organisms", ()), fields.pop("reason", "")
        row = ConfusionMatrix(**fields)
        matrix = replace(matrix, several=row.several) if "several" in request.data else keeping_several(matrix, row)
        submit_matrix(row, matrix, organisms=organisms, actor=self.actor, reason=reason)
        return Response(MatrixSerializer(row).data, 201)
