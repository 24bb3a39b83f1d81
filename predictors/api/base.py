"""What the viewsets and serializers of both apps share."""

from datetime import UTC, date, datetime, time
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any, cast

from django.core.files.uploadedfile import TemporaryUploadedFile
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_field, extend_schema_view
from rest_framework import mixins, serializers, viewsets
from rest_framework.permissions import SAFE_METHODS

from predictors.api.structs import StructRenderer
from predictors.domain.documents import read_json
from predictors.domain.errors import InputError
from predictors.models import User, Version


@extend_schema_field(str)
class Moment(serializers.CharField):
    def to_internal_value(self, data: Any) -> Any:
        text = super().to_internal_value(data)
        try:
            if len(text) <= len("2024-05-31"):
                return datetime.combine(date.fromisoformat(text), time.max, UTC)
            # An offset's plus sign arrives as a space unless it was escaped.
            instant = datetime.fromisoformat(text[:11] + text[11:].replace(" ", "+"))
            return instant.replace(tzinfo=instant.tzinfo or UTC).astimezone(UTC)
        except (ValueError, OverflowError):
            cause = f"'{text}' is not a date such as 2024-05-31 or an instant such as 2024-05-31T12:00Z"
            raise serializers.ValidationError(cause) from None


class AsOf(serializers.Serializer):
    as_of = Moment(required=False, help_text="An ISO 8601 instant, or a date, which means the end of that day in UTC.")


class Base(viewsets.GenericViewSet):
    # Refs hold dots, which the router would take for a format suffix.
    lookup_value_regex = "[^/]+"
    http_method_names = ["get", "post", "patch", "delete", "head"]
    renderer_classes = [StructRenderer]

    @property
    def actor(self) -> User:
        return cast(User, self.request.user)

    @cached_property
    def as_of(self) -> datetime | None:
        return self.query(AsOf).get("as_of") if self.request.method in SAFE_METHODS else None

    def body(self, serializer: type[serializers.BaseSerializer]) -> dict[str, Any]:
        return _validated(serializer(data=self.request.data))

    def query(self, serializer: type[serializers.BaseSerializer]) -> dict[str, Any]:
        return _validated(serializer(data=self.request.query_params))

    def filter_queryset(self, queryset: QuerySet) -> QuerySet:
        return queryset if self.detail else super().filter_queryset(queryset)


@extend_schema_view(list=extend_schema(parameters=[AsOf]), retrieve=extend_schema(parameters=[AsOf]))
class Readable(mixins.ListModelMixin, mixins.RetrieveModelMixin, Base):
    queryset: Any

    def get_queryset(self) -> QuerySet:
        return self.held_at(self.as_of) if self.as_of else super().get_queryset()

    def held_at(self, moment: datetime) -> QuerySet:
        """The rows that there were."""
        return self.queryset.filter(created__lte=moment)


def _validated(serializer: serializers.BaseSerializer) -> dict[str, Any]:
    serializer.is_valid(raise_exception=True)
    refuse_misspelt(serializer)
    return dict(serializer.validated_data)


def refuse_misspelt(serializer: Any) -> None:
    """Unknown fields are ignored, but 'asof' or 'organisms' for 'organism' would give other numbers unnoticed."""
    sent = set(serializer.initial_data)
    missing = [name for name, field in serializer.fields.items() if name not in sent and not field.read_only]
    for name in sorted(sent - set(serializer.fields)):
        for meant in get_close_matches(name.lower(), missing, n=1, cutoff=0.85):
            raise InputError(f"the field '{name}' is not known; is it '{meant}'?")


class BySlug(serializers.SlugRelatedField):
    default_error_messages = {"does_not_exist": "There is none called '{value}'."}

    def __init__(self, model: Any, **options: Any) -> None:
        if not options.get("read_only"):
            options["queryset"] = model.objects.all()
        super().__init__("ref" if model is Version else "slug", **options)

    def to_internal_value(self, data: Any) -> Any:
        return super().to_internal_value(serializers.CharField().run_validation(data))


class NamingSerializer(serializers.ModelSerializer):
    # Names other rows by slug or ref, if they have one. A docstring would describe every subclass in the schema.

    def build_relational_field(self, field_name: str, relation_info: Any) -> Any:
        (field, options), model = super().build_relational_field(field_name, relation_info), relation_info.related_model
        return (BySlug, {**options, "model": model}) if model is Version or hasattr(model, "slug") else (field, options)

    @property
    def as_of(self) -> datetime | None:
        return self.context["view"].as_of


class TextMap(serializers.DictField):
    """A JSON object of texts, which a multipart form sends as one field."""

    child = serializers.CharField()

    def get_value(self, dictionary: Any) -> Any:
        return serializers.Field.get_value(self, dictionary)

    def to_internal_value(self, data: Any) -> dict[str, str]:
        try:
            data = read_json(data) if isinstance(data, str) else data
        except InputError as error:
            raise serializers.ValidationError(str(error)) from error
        values = super().to_internal_value(data)
        return {serializers.CharField().run_validation(key): value for key, value in values.items()}


class Reason(serializers.Serializer):
    reason = serializers.CharField()


class OptionalReason(serializers.Serializer):
    reason = serializers.CharField(required=False, allow_blank=True)


def path_of(upload: TemporaryUploadedFile) -> Path:
    if not upload.closed:
        upload.flush()
    return Path(upload.temporary_file_path())
