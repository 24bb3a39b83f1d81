"""A curator's own choice of matrix for one proteome."""

from functools import partial
from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from distributions.admin.menus import matrix_choices, proteome_choices
from distributions.models import Pin, Proteome
from distributions.services.proteomes import pin_matrix, unpin
from predictors.accounts.access import require
from predictors.admin.base import actor, address, allowed, badge, bound, confirm_page, form_page, link, row_page, url_of
from predictors.admin.fields import OptionalReasonForm, menu, version_choices
from predictors.admin.model_admins import ReadOnlyAdmin, column
from predictors.models import ConfusionMatrix, Role
from predictors.services.snapshot import load_registry

Status = ConfusionMatrix.Status
STATES = {Status.RETRACTED: "lapsed", Status.SUPERSEDED: "outdated"}


class PinForm(OptionalReasonForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        registry = load_registry()
        self.fields |= {
            "matrix": menu("Matrix", matrix_choices(registry, [Status.APPROVED])),
            "proteome": menu("Proteome", proteome_choices()),
            "version": menu(
                "To correct the calls of",
                version_choices(registry, ensembles=True),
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
    its_matrix = column("Matrix", lambda pin: link(url_of(ConfusionMatrix, pin.matrix_id), pin.matrix))
    state = column("Status", lambda pin: badge(STATES.get(pin.matrix.status, "active")))
    action = column("", lambda pin: link(address("unpin", pin.pk), "Unpin"))

    def get_list_display(self, request: HttpRequest) -> list[str]:
        return self.list_display + ["action"] * allowed(request, Role.CURATOR)

    def show(self, request: HttpRequest, pin: Pin) -> HttpResponse:
        return redirect(url_of(ConfusionMatrix, pin.matrix_id))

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


@row_page(Pin, "unpin", "unpin", Role.CURATOR)
def remove(request: HttpRequest, pin: Pin) -> HttpResponse:

    return confirm_page(
        request,
        f"Unpin from {pin.proteome}",
        partial(unpin, pin),
        OptionalReasonForm,
        button="Unpin",
        intro=f"The calls of {pin.version} on {pin.proteome} will be corrected with the best-fitting matrix again.",
        done="Unpinned. The results follow in a moment.",
        crumbs=[(f"Matrix {pin.matrix_id}", url_of(ConfusionMatrix, pin.matrix_id))],
    )
