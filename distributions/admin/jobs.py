"""The work that the service does in the background."""

from django.contrib import admin

from distributions.models import Job
from predictors.admin.base import badge, link, url_of, utc
from predictors.admin.model_admins import ReadOnlyAdmin, column
from predictors.models import Event

TASKS = {
    "unpack": "Unpack an archive",
    "read": "Read a file",
    "file": "Store the calls",
    "reread": "Read files again after an upgrade",
    "refresh": "Correct the shares",
    "compare": "Compare the methods",
}


@admin.register(Job)
class JobAdmin(ReadOnlyAdmin):
    intro = "What the service is working on, and has done. Work that is interrupted starts again by itself."
    list_title = "Background work"
    list_display = ["task", "state", "cause", "asked", "ended", "problem"]
    list_filter = ["status"]
    list_select_related = ["event"]
    fields = [*list_display, "attempt"]
    task = column("Task", lambda job: TASKS.get(job.kind, job.kind.capitalize()))
    state = column("Status", lambda job: badge(job.status))
    cause = column("Cause", lambda job: link(url_of(Event, job.event_id), job.event.summary))
    asked = column("Asked", lambda job: utc(job.created))
    ended = column("Ended", lambda job: utc(job.finished))
    problem = column("Problem", lambda job: job.error)
