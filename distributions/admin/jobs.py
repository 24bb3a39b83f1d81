"""The work that the service does in the background."""

from django.contrib import admin

from distributions.models import Job
from predictors.admin.base import badge, link, url_of, utc
from predictors.admin.model_admins import ReadOnlyAdmin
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
    fields = ["task", "state", "cause", "asked", "ended", "problem", "attempt"]

    def task(self, job: Job) -> str:
        return TASKS.get(job.kind, job.kind.capitalize())

    @admin.display(description="status")
    def state(self, job: Job) -> str:
        return badge(job.status)

    def asked(self, job: Job) -> str:
        return utc(job.created)

    def ended(self, job: Job) -> str:
        return utc(job.finished)

    def problem(self, job: Job) -> str:
        return job.error

    def cause(self, job: Job) -> str:
        return link(url_of(Event, job.event_id), job.event.summary)
