"""A curator's own choice of matrix for one proteome."""

from functools import partial
from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from distributions.admin.menus import matrix_choices, proteome_choices, versions_with_ensembles
from distributions.models import Pin, Proteome
from distributions.services.proteomes import pin_matrix, unpin
from predictors.accounts.access import require
from predictors.admin.base import actor, allowed, badge, bound, confirm_page, form_page, link, page, url_of
from predictors.admin.fields import OptionalReasonForm, menu
from predictors.admin.model_admins import ReadOnlyAdmin
from predictors.models import ConfusionMatrix, Role
from predictors.services.snapshot import load_registry

Status = ConfusionMatrix.Status


class PinForm(OptionalReasonForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        registry = load_registry()
        self.fields |= {
            "matrix": menu("Matrix", matrix_choices(registry, [Status.APPROVED])),
            "proteome": menu("Proteome", proteome_choices()),
            "version": menu(
                "To correct the calls of",
                versions_with_ensembles(registry),
                "The version that the matrix was measured on",
                required=False,
            ),
        }
        self.order_fields(["matrix", "proteome", "version"])


@admin.register(Pin)
class PinAdmin(ReadOnlyAdmin):
    intro = "The best-fitting matrix is chosen by itself. A pin overrides that choice for one proteome."
    list_title = "Pinned matrices"
    add_role = Role.CURATOR
    list_display = ["proteome", "version", "its_matrix", "state"]
    list_display_links = None
    list_select_related = ["proteome", "version", "matrix__version"]
    search_fields = ["proteome__name", "version__ref"]

    def get_list_display(self, request: HttpRequest) -> list[str]:
        return self.list_display + ["action"] * allowed(request, Role.CURATOR)

    @admin.display(description="matrix")
    def its_matrix(self, pin: Pin) -> str:
        return link(url_of(ConfusionMatrix, pin.matrix_id), pin.matrix)

    @admin.display(description="status")
    def state(self, pin: Pin) -> str:
        return badge({"retracted": "lapsed", "superseded": "outdated"}.get(pin.matrix.status, "active"))

    @admin.display(description="")
    def action(self, pin: Pin) -> str:
        return link(reverse("admin:unpin", args=[pin.pk]), "Unpin")

    def show(self, request: HttpRequest, pk: int) -> HttpResponse:
        return redirect(url_of(ConfusionMatrix, get_object_or_404(Pin, pk=pk).matrix_id))

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        require(actor(request), Role.CURATOR, "pin a matrix")

        def act(matrix: str, proteome: str, version: str, reason: str) -> str:
            row, place = ConfusionMatrix.objects.get(pk=matrix), Proteome.objects.get(slug=proteome)
            tool = load_registry().find_version(version) if version else None
            pin_matrix(row, place, version=tool, actor=actor(request), reason=reason)
            return url_of(ConfusionMatrix, row.pk)

        return form_page(
            request,
            "Pin a matrix",
            bound(PinForm, request),
            act,
            button="Pin",
            intro="This proteome will be corrected with this matrix, even where another would fit better.",
            done="Pinned. The results follow in a moment.",
            crumbs=[(self.list_title, url_of(Pin))],
            about=Pin.objects.all(),  # A new pin replaces any other for the same calls.
        )


@page("distributions/pin/<int:pk>/unpin/", "unpin", Role.CURATOR)
def remove(request: HttpRequest, pk: int) -> HttpResponse:
    pin = get_object_or_404(Pin, pk=pk)
    address = url_of(ConfusionMatrix, pin.matrix_id)

    return confirm_page(
        request,
        f"Unpin from {pin.proteome}",
        partial(unpin, pin),
        OptionalReasonForm,
        button="Unpin",
        intro=f"The calls of {pin.version} on {pin.proteome} will be corrected with the best-fitting matrix again.",
        done="Unpinned. The results follow in a moment.",
        crumbs=[(f"Matrix {pin.matrix_id}", address)],
    )
