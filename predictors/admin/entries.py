"""Organisms, schemes, predictors, versions and label rules."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db import models
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from predictors.admin.base import address, badge, link, url_of
from predictors.admin.fields import Classes, Groups, Lines, Meaning, ModeOrganisms, Names, menu_names
from predictors.admin.model_admins import RoleAdmin, column
from predictors.domain.matrix import NO_CALL
from predictors.models import ConfusionMatrix, LabelRule, Organism, Predictor, Scheme, Version
from predictors.models.predictors import oldest_first
from predictors.services.entries import permanent_fields
from predictors.services.retired import retired_mark


class EntryAdmin(RoleAdmin):
    as_lines: dict[str, type[Lines]] = {}  # The fields that hold JSON.
    short_name = column("Short name", lambda row: row.slug)

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> forms.Field | None:
        if lines := self.as_lines.get(db_field.name):
            return lines(required=not db_field.blank or lines is Meaning)
        if db_field.name == "slug":
            kwargs |= {"label": "Short name", "help_text": "For links and scripts. It cannot change later."}
        field: Any
        if isinstance(db_field, models.ManyToManyField):
            field = db_field.formfield(widget=UnfoldAdminCheckboxSelectMultipleWidget)
        else:
            field = super().formfield_for_dbfield(db_field, request, **kwargs)
        if db_field.related_model in (Scheme, Predictor):
            names = menu_names(field.queryset.all())
            field.label_from_instance = lambda row: names.get(row.slug, row.name)
        return field

    def get_prepopulated_fields(self, request: HttpRequest, obj: Any = None) -> dict[str, list[str]]:
        return {"slug": ["name"]} if obj is None and "slug" in self.fields else {}

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        return ["short_name", *(name for name in self.fields if obj and name in permanent_fields(obj))]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        """The page's fields. Those who may only read see the same lines as those who edit."""
        names = ["short_name" if obj and name == "slug" else name for name in self.fields]
        if obj is None or self.has_change_permission(request):
            return names
        return [self._shown(name) if name in self.as_lines else name for name in names]

    def save_form(self, request: HttpRequest, form: forms.ModelForm, change: bool) -> Any:
        row = super().save_form(request, form, change)
        for name in self.as_lines if change else ():
            # Lines that were left alone are no edit, however the stored JSON happens to be laid out.
            text = form.fields[name].prepare_value
            if text(getattr(row, name)) == text(form.initial[name]):
                setattr(row, name, form.initial[name])
        return row

    def _shown(self, name: str) -> Any:
        @admin.display(description=name.replace("_", " "))
        def lines(row: Any) -> str:
            text = self.as_lines[name]().prepare_value(getattr(row, name))
            return format_html_join("", "<div>{}</div>", zip(text.splitlines())) or "-"

        return lines


@admin.register(Organism)
class OrganismAdmin(EntryAdmin):
    intro = "A proteome's organism decides which confusion matrix fits it, and which classes it cannot have."
    fields = ["name", "slug", "parent", "synonyms"]
    as_lines = {"synonyms": Names}
    list_display = ["name", "short_name", "parent", "other_names"]
    list_select_related = ["parent"]
    search_fields = ["name", "slug", "synonyms"]
    other_names = column("Other names", lambda organism: ", ".join(organism.synonyms))


@admin.register(Scheme)
class SchemeAdmin(EntryAdmin):
    intro = "A scheme is a question, such as where a protein lives, with the classes that answer it."
    fields = ["name", "slug", "classes", "organisms", "groups"]
    as_lines = {"classes": Classes, "groups": Groups}
    list_display = ["name", "short_name", "its_classes"]
    search_fields = ["name", "slug", "classes"]
    its_classes = column("Classes", lambda scheme: ", ".join(scheme.class_names))


@admin.register(Predictor)
class PredictorAdmin(EntryAdmin):
    intro = "The tools, and the experimental references, whose files can be uploaded."
    fields = [
        "name",
        "slug",
        "scheme",
        "kind",
        "category",
        "citation",
        "organisms",
        "default_version",
        "mode_organisms",
    ]
    as_lines = {"mode_organisms": ModeOrganisms}
    list_display = ["name", "scheme", "kind", "its_versions", "performance"]
    list_filter = ["kind", "scheme", "category"]
    list_select_related = ["scheme"]
    search_fields = ["name", "slug"]
    rows = Predictor.objects.prefetch_related("versions")
    performance = column(
        "Performance", lambda row: link(address("predictor_history", row.pk), "By version and benchmark")
    )

    def formfield_for_choice_field(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> forms.Field:
        if db_field.name == "kind":
            kwargs["choices"] = [kind for kind in db_field.choices if kind[0] != Predictor.Kind.ENSEMBLE]
        return super().formfield_for_choice_field(db_field, request, **kwargs)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        return [*super().get_readonly_fields(request, obj), "performance", "its_versions"]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        fields = super().get_fields(request, obj)
        return ["performance", "its_versions", *fields] if obj else [one for one in fields if one != "default_version"]

    def response_post_save_add(self, request: HttpRequest, obj: Predictor) -> HttpResponse:
        messages.info(request, "Now give its version. Uploads and matrices belong to a version.")
        return redirect(f"{reverse('admin:predictors_version_add')}?predictor={obj.pk}")

    @admin.display(description="versions")
    def its_versions(self, predictor: Predictor) -> str:
        versions = oldest_first(predictor.versions.all())
        links = format_html_join(", ", "{}", ([link(url_of(Version, one.pk), one.title)] for one in versions))
        return format_html("{} {}", links, badge("retired") if any(map(retired_mark, versions)) else "")


@admin.register(Version)
class VersionAdmin(EntryAdmin):
    intro = "Each release of a predictor makes its own mistakes, so it has its own matrices and results."
    fields = ["predictor", "version", "released", "citation", "default_mode", "linked_to", "schemes"]
    list_display = ["name", "predictor", "released", "approved_matrices", "borrows_matrices_of", "labels"]
    list_filter = ["predictor"]
    list_select_related = ["predictor", "linked_to"]
    search_fields = ["ref", "predictor__name"]
    ordering = ["ref"]
    rows = Version.objects.annotate(
        approved=Count("matrices", filter=Q(matrices__status=ConfusionMatrix.Status.APPROVED))
    )
    name = column("Version", lambda version: str(version) + retired_mark(version), "ref")
    approved_matrices = column(
        "Approved matrices", lambda row: link(url_of(ConfusionMatrix, version=row.pk), row.approved), "approved"
    )
    borrows_matrices_of = column("Borrows matrices of", lambda version: version.linked_to)
    labels = column("Labels", lambda version: link(url_of(LabelRule, version__id__exact=version.pk), "Label rules"))


@admin.register(LabelRule)
class LabelRuleAdmin(EntryAdmin):
    intro = "What a tool's own labels mean. A label that is a class's name, or another name for it, needs no rule."
    fields = ["version", "scheme", "label", "classes", "organism"]
    as_lines = {"classes": Meaning}
    list_display = ["label", "means", "version", "scheme", "only_in"]
    list_filter = ["scheme", "version"]
    list_select_related = ["version", "scheme", "organism"]
    search_fields = ["label", "version__ref"]
    means = column("Means", lambda rule: " or ".join(rule.classes) or NO_CALL)
    only_in = column("Only in", lambda rule: rule.organism)
