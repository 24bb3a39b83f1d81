"""The change log: who changed what, from what to what, and why."""

from typing import Any

from django.apps import apps
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html, format_html_join
from unfold.contrib.filters.admin import RangeDateFilter

from predictors.admin.base import actor, link, url_of, utc
from predictors.admin.model_admins import ReadOnlyAdmin, column
from predictors.models import Event


def subject_url(event: Event) -> str:
    """The page of what the event is about, if everyone can open one."""
    if event.subject_id is None or event.action == "deleted" or event.subject_type in ("user", "apitoken"):
        return ""
    model = _model_of(event)
    return url_of(model, event.subject_id) if admin.site.is_registered(model) else ""


def author(event: Event) -> str:
    return str(event.actor or "protcensus")


class Days(RangeDateFilter):
    """A filter by a range of days, in which both days count in full."""

    def queryset(self, request: HttpRequest, events: QuerySet[Event]) -> QuerySet[Event]:
        ends = {"at__date__gte": "at_from", "at__date__lte": "at_to"}
        return events.filter(**{lookup: day for lookup, name in ends.items() if (day := request.GET.get(name))})


@admin.register(Event)
class EventAdmin(ReadOnlyAdmin):
    intro = "Who changed what, when and why."
    list_title = "Change log"
    list_display = fields = ["when", "who", "what", "before", "after", "reason"]
    list_filter = [("at", Days), "action", "actor"]
    list_filter_submit = True
    list_select_related = ["actor"]
    search_fields = ["summary", "reason", "actor__username", "actor__first_name", "actor__last_name"]
    when = column("When", lambda event: utc(event.at), "id")
    who = column("Who", author)
    what = column("What", lambda event: link(url, event.summary) if (url := subject_url(event)) else event.summary)
    before = column("Before", lambda event: _side(event, 0))
    after = column("After", lambda event: _side(event, 1))

    def get_queryset(self, request: HttpRequest) -> QuerySet[Event]:
        return Event.objects.seen_by(actor(request))


def _model_of(event: Event) -> Any:
    return next((model for model in apps.get_models() if model._meta.model_name == event.subject_type), None)


def _side(event: Event, side: int) -> str:
    """A line for each edited field, with its value before (0) or after (1)."""
    lines = []
    for name, pair in event.shown_changes.items():
        value, other = pair[side], pair[1 - side]
        if isinstance(value, list) and isinstance(other, list) and any(isinstance(one, dict) for one in value):
            value = [one for one in value if one not in other]  # Of a scheme's classes, only those that differ.
        is_field = event.subject_type != "sheet"  # A sheet's changes go by protein id.
        lines.append([name.replace("_", " ") if is_field else name, _text(_named(event, name, value))])
    return format_html("<div>{}</div>", format_html_join("\n", "<p>{}: {}</p>", lines)) if lines else ""


def _named(event: Event, name: str, value: Any) -> Any:
    """The row that a field's value stands for, where the event holds its id, as those of release 0.1.0 do."""
    fields = {field.name: field for field in model._meta.fields} if (model := _model_of(event)) else {}
    related = fields[name].related_model if name in fields and isinstance(value, int) else None
    return (related and related._base_manager.filter(pk=value).first()) or value


def _text(value: Any) -> str:
    if isinstance(value, dict):
        value = [f"{key.replace('_', ' ')} {_text(inner)}" for key, inner in value.items() if inner]
        return f"({'; '.join(value)})" if value else "none"
    if isinstance(value, list):
        return ", ".join(map(_text, value)) or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "none" if value in (None, "") else str(value)
