"""A curator's own choice of matrix for one proteome."""

from functools import partial
from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from distributions.admin.menus import matrix_choices, proteome_choices, row_menu
from distributions.models import Pin, Proteome
from distributions.services.proteomes import pin_matrix, unpin
from predictors.accounts.access import require
from predictors.admin.base import actor, address, allowed, badge, form_page, link, row_page, url_of
from predictors.admin.fields import OptionalReasonForm, version_choices
from predictors.admin.model_admins import ReadOnlyAdmin, column
from predictors.models import ConfusionMatrix, Role, Version

Status = ConfusionMatrix.Status
STATES = {Status.RETRACTED: "lapsed", Status.SUPERSEDED: "outdated"}


class PinForm(OptionalReasonForm):
    matrix = row_menu(ConfusionMatrix, "pk", "Matrix", matrix_choices)
    proteome = row_menu(Proteome, "slug", "Proteome", proteome_choices)
    version = row_menu(
        Version,
        "ref",
        "To correct the calls of",
        partial(version_choices, ensembles=True),
        "The version that the matrix was measured on",
        required=False,
    )
    field_order = ["matrix", "proteome", "version"]


@admin.register(Pin)
class PinAdmin(ReadOnlyAdmin):
    intro = "The best-fitting matrix is chosen by itself. A pin overrides that choice for one proteome."
    list_title = "Pinned matrices"
    add_role = Role.CURATOR
    list_display = ["proteome", "version", "its_matrix", "state"]
    list_display_links = None
    list_select_related = ["proteome", "version", "matrix__version"]
    search_fields = ["proteome__name", "version__ref"]
    its_matrix = column("Matrix", lambda pin: link(url_of(ConfusionMatrix, pin.matrix_id), pin.matrix))
    state = column("Status", lambda pin: badge(STATES.get(pin.matrix.status, "active")))
    action = column("", lambda pin: link(address("unpin", pin.pk), "Unpin"))

    def get_list_display(self, request: HttpRequest) -> list[str]:
        return self.list_display + ["action"] * allowed(request, Role.CURATOR)

    def show(self, request: HttpRequest, pin: Pin) -> HttpResponse:
        return redirect(url_of(ConfusionMatrix, pin.matrix_id))

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        require(actor(request), Role.CURATOR, "pin a matrix")

        return form_page(
            request,
            "Pin a matrix",
            lambda **values: pin_matrix(**values).matrix,
            PinForm,
            button="Pin",
            intro="This proteome will be corrected with this matrix, even where another would fit better.",
            done="Pinned. The results follow in a moment.",
            crumbs=[(self.list_title, url_of(Pin))],
            about=Pin.objects.all(),  # A new pin replaces any other for the same calls.
        )


@row_page(Pin, "unpin", "unpin", Role.CURATOR)
def remove(request: HttpRequest, pin: Pin) -> HttpResponse:
    return form_page(
        request,
        f"Unpin from {pin.proteome}",
        partial(unpin, pin),
        OptionalReasonForm,
        button="Unpin",
        intro=f"The calls of {pin.version} on {pin.proteome} will be corrected with the best-fitting matrix again.",
        done="Unpinned. The results follow in a moment.",
        crumbs=[(f"Matrix {pin.matrix_id}", url_of(ConfusionMatrix, pin.matrix_id))],
    )
