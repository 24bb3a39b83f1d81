"""The change log."""

import json
from typing import Any

from django.apps import apps
from django.contrib import admin
from django.utils.html import format_html, format_html_join

from predictors.admin.base import ReadOnlyAdmin, link, url_of, utc
from predictors.models import Event


def subject_url(event: Event) -> str:
    """The page of what the event is about, if everyone can open one."""
    if event.subject_id is None or event.action == "deleted" or event.subject_type in ("user", "apitoken"):
        return ""
    models = (model for model in apps.get_models() if model._meta.model_name == event.subject_type)
    return next((url_of(model, event.subject_id) for model in models if admin.site.is_registered(model)), "")


def author(event: Event) -> str:
    return str(event.actor or "protcensus")


@admin.register(Event)
class EventAdmin(ReadOnlyAdmin):
    intro = "Who changed what, when and why."
    list_title = "Change log"
    list_display = ["when", "who", "what", "reason"]
    list_filter = ["action", "actor", "at"]
    list_select_related = ["actor"]
    search_fields = ["summary", "reason"]
    fields = ["when", "who", "what", "reason", "edits"]

    @admin.display(ordering="id")
    def when(self, event: Event) -> str:
        return utc(event.at)

    def who(self, event: Event) -> str:
        return author(event)

    def what(self, event: Event) -> str:
        return link(address, event.summary) if (address := subject_url(event)) else event.summary

    def edits(self, event: Event) -> str:
        rows = ((name.replace("_", " "), *map(_text, values)) for name, values in event.changes.items())
        body = format_html_join("", "<tr><th>{}</th><td>{}</td><td>{}</td></tr>", rows)
        table = '<table class="pc-table"><thead><tr><td></td><th>Before</th><th>After</th></tr></thead>{}</table>'
        return format_html(table, body) if body else "-"


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
