"""Proteomes. A proteome's own page is its comparison, and its settings are a step further."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect

from distributions.admin.reports.comparison import comparison_page
from distributions.models import PredictionSet, Proteome
from distributions.services.proteomes import delete_proteome, save_proteome, set_id_map
from predictors.admin.base import crumbs_to, form_page, page, row_id, row_page, url_of
from predictors.admin.entries import EntryAdmin
from predictors.admin.model_admins import column
from predictors.admin.submissions import check_unchanged, opened_at
from predictors.api.base import path_of
from predictors.models import Role, User


@admin.register(Proteome)
class ProteomeAdmin(EntryAdmin):
    intro = "The sets of proteins that predictors were run on. Open one to compare its methods."
    list_display = ["name", "short_name", "organism", "proteins", "methods"]
    list_filter = [("organism", admin.RelatedOnlyFieldListFilter)]
    list_select_related = ["organism"]
    search_fields = ["name", "slug"]
    fields = ["name", "slug", "organism", "size", "group"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Proteome]:
        current = PredictionSet.objects.current().filter(proteome=OuterRef("pk"))
        return Proteome.objects.annotate(run=Subquery(current.values("proteome").annotate(n=Count("pk")).values("n")))

    def save(self, row: Proteome, relations: Mapping[str, Any], user: User, reason: str) -> None:
        save_proteome(row, actor=user, reason=reason)

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        return redirect("admin:remove_proteome", row_id(object_id))

    def show(self, request: HttpRequest, proteome: Proteome) -> HttpResponseBase:
        return comparison_page(request, proteome)

    def response_post_save_add(self, request: HttpRequest, obj: Proteome) -> HttpResponse:
        return redirect(url_of(Proteome, obj.pk))

    response_post_save_change = response_post_save_add
    proteins = column("Stated size", lambda proteome: f"{proteome.size:,}" if proteome.size else None, "size")
    methods = column("Methods", lambda proteome: proteome.run or 0, "run")


@page("distributions/proteome/<int:pk>/edit/", "edit_proteome", Role.CURATOR)
def edit_proteome(request: HttpRequest, pk: int) -> HttpResponseBase:
    return admin.site.get_model_admin(Proteome).changeform_view(request, str(pk))


@row_page(Proteome, "remove", "remove_proteome", Role.CONTRIBUTOR)
def remove_proteome(request: HttpRequest, proteome: Proteome) -> HttpResponseBase:

    def remove(actor: User) -> str:
        delete_proteome(proteome, actor=actor)
        return url_of(Proteome)

    return form_page(
        request,
        "Remove",
        remove,
        button="Remove the proteome",
        intro="It leaves every list and menu. Its past results stay on record, and restoring a file brings it back.",
        done=f"{proteome} is removed.",
        crumbs=crumbs_to(proteome),
        template="admin/remove_proteome.html",
        sets=proteome.sets.current().select_related("version__predictor"),
        about=proteome.sets.current(),
    )


class IdMapForm(forms.Form):
    file = forms.FileField(help_text="A table in which each row holds the ids of one protein, such as P04637 and TP53.")


@row_page(Proteome, "id-map", "proteome_id_map", Role.CONTRIBUTOR)
def id_map(request: HttpRequest, proteome: Proteome) -> HttpResponseBase:

    def store(file: Any, actor: User) -> None:
        check_unchanged(request, proteome)  # Not `about`, which would hold the lock while the file is read.
        set_id_map(proteome, path_of(file), name=file.name, actor=actor)

    intro = "An id map lets files that name proteins differently be compared protein by protein."
    return form_page(
        request,
        "Id map",
        store,
        IdMapForm,
        button="Save the id map",
        intro=intro + " This one will replace the map that the proteome has." * bool(proteome.id_map_id),
        done="The id map is saved.",
        opened=opened_at(request, proteome),
        crumbs=crumbs_to(proteome),
    )
