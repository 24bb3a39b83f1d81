"""Sending files, and watching what becomes of them."""

from collections import Counter
from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import Count, F, Q, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html

from distributions.admin.file_rows import FILES_PER_PAGE, file_rows
from distributions.admin.upload_form import UploadForm
from distributions.models import Batch, PredictionSet, Proteome, Result, Series, Upload
from distributions.models.jobs import UNFINISHED
from distributions.queue.sweeper import living_workers
from distributions.services.attention import unmapped_labels
from distributions.services.downloads import original_file
from distributions.services.uploads.batches import MAX_FILES
from distributions.services.uploads.failures import cause_for_people, open_failures
from predictors.admin.base import (
    actor,
    address,
    badge,
    bound,
    form_page,
    page,
    render_page,
    row_page,
    url_of,
    utc,
)
from predictors.admin.events import author
from predictors.admin.model_admins import ReadOnlyAdmin, column, filter_by
from predictors.models import Role, User

Step = Upload.Step


@page("upload/", "upload", Role.CONTRIBUTOR)
def upload(request: HttpRequest) -> HttpResponse:
    form = bound(UploadForm, request)
    return form_page(request, "Upload predictions", form.send, form, template="admin/upload.html", max_files=MAX_FILES)


@row_page(Upload, "file", "upload_file")
def file(request: HttpRequest, upload: Upload) -> HttpResponseBase:
    return original_file(upload)


def wrapping(text: str) -> str:
    """Lets a long file name break anywhere, so that it leaves room for the other columns."""
    return format_html('<span class="pc-name">{}</span>', text)


@admin.register(Batch)
class BatchAdmin(ReadOnlyAdmin):
    intro = "Files that were sent together."
    list_display = ["what", "when", "who", "files", "failed"]
    list_select_related = ["event__actor"]
    search_fields = ["event__summary"]
    rows = Batch.objects.with_counts(files=Q(), failed=Q(step=Step.FAILED)).defer("routing")
    what = column("What", lambda batch: wrapping(batch.event.summary))
    when = column("When", lambda batch: utc(batch.event.at))
    who = column("Who", lambda batch: author(batch.event))
    files = column("Files", lambda batch: batch.files)
    failed = column("Failed", lambda batch: batch.failed)

    def shown_rows(self) -> QuerySet[Batch]:
        return Batch.objects.with_busy().select_related("event__actor").defer("routing")

    def show(self, request: HttpRequest, batch: Any) -> HttpResponse:
        if batch.previews_id and actor(request).has_role(Role.CONTRIBUTOR):
            return redirect("admin:confirm_mend", batch.pk)
        context = _progress(batch, request.GET.get("page"), actor(request))
        # A label that was mapped a moment ago is work that the batch itself does not know of.
        stale = Series.objects.filter(wanted__gt=F("refreshed"), cause__jobs__status__in=UNFINISHED)
        batch.busy = batch.busy or stale.filter(proteome__slug__in=batch.uploads.values("proteome")).exists()
        if batch.busy:
            context["no_worker"] = not living_workers().exists()
        else:
            context |= _outcome(batch)
        crumbs = [("Uploaded files", url_of(Upload))]
        return render_page(request, "admin/batch.html", batch.event.summary, context, crumbs=crumbs)


def _progress(batch: Batch, page_number: str | None, user: User) -> dict[str, Any]:
    uploads = batch.uploads.exclude(step=Step.UNPACKED)
    steps = Counter(dict(uploads.order_by().values_list("step").annotate(Count("pk"))))
    failures_first = uploads.alias(failed=Q(step=Step.FAILED)).order_by("-failed", "asks", "pk")
    shown = Paginator(failures_first, FILES_PER_PAGE).get_page(page_number)
    return {
        "batch": batch,
        "author": author(batch.event),
        "files": shown,
        "rows": file_rows(shown, user),
        "ended": steps.total() - sum(steps[step] for step in Upload.PENDING),
        "stored": steps[Step.DONE] + steps[Step.DUPLICATE],
        "open_failures": open_failures().filter(batch=batch).count(),
    }


def _outcome(batch: Batch) -> dict[str, Any]:
    """What to do next: look at the numbers, or supply what they wait for."""
    sets = PredictionSet.objects.filter(uploads__batch=batch)
    results = Result.objects.in_force().filter(prediction_set__in=sets)
    ready = results.filter(problem="")
    places = list(ready.order_by().values_list("prediction_set", "proteome").distinct())
    onward = None
    if len(places) == 1:
        onward = "See the result", address("set_result", places[0][0])
    elif len({proteome for _, proteome in places}) == 1:
        onward = "Compare the methods", url_of(Proteome, places[0][1])
    elif places:
        onward = "Compare the proteomes", reverse("admin:across_proteomes")
    problems = results.exclude(problem="").filter(unmapped=[]).order_by("problem")
    vague = ready.filter(needs_organism=True, matrix=None).order_by("proteome")
    return {
        "onward": onward,
        "unmapped": unmapped_labels(results),
        "problems": problems.values_list("problem", flat=True).distinct()[:FILES_PER_PAGE],
        "vague": vague.values_list("proteome__slug", "proteome__name").distinct()[:FILES_PER_PAGE],
        # A table's columns are answered in a batch of their own, and the files sent with it may still be waiting.
        "earlier": open_failures().filter(batch__in=Upload.objects.filter(retried_in=batch).values("batch")).first(),
    }


OUTCOMES = {"open": ("Needs attention", Q(pk__in=open_failures()))}
OUTCOMES |= {step.value: (step.capitalize(), Q(step=step)) for step in (Step.FAILED, Step.DONE, Step.DUPLICATE)}


@admin.register(Upload)
class UploadAdmin(ReadOnlyAdmin):
    intro = "Every file as it was sent, and what became of it."
    list_title = "Uploaded files"
    list_display = ["file_name", "outcome", "proteome", "when", "who", "problem"]
    list_filter = [filter_by("outcome", OUTCOMES)]
    list_select_related = ["job", "batch__event__actor"]
    search_fields = ["filename", "proteome"]
    ordering = ["-id"]
    rows = Upload.objects.defer("batch__routing")
    file_name = column("Filename", lambda upload: wrapping(upload.filename), "filename")
    outcome = column("Outcome", lambda upload: badge("tried again" if upload.retried_in_id else upload.status))
    when = column("When", lambda upload: utc(upload.batch.event.at))
    who = column("Who", lambda upload: author(upload.batch.event))
    problem = column("Problem", cause_for_people)

    def show(self, request: HttpRequest, upload: Upload) -> HttpResponse:
        return redirect(url_of(Batch, upload.batch_id))
