"""The first page: what needs attention, what has happened, and where to start."""

from django.http import HttpRequest, HttpResponse
from msgspec.structs import asdict

from distributions.admin.file_rows import file_rows
from distributions.models import PredictionSet, Upload
from distributions.services.attention import attention
from distributions.services.example import has_example, remove_example
from predictors.admin.base import actor, form_page, page, render_page
from predictors.admin.events import subject_url
from predictors.models import Event, Role

SHOWN = 5
EVENTS_SHOWN = 8


@page("", "home")
def home(request: HttpRequest) -> HttpResponse:
    queues = asdict(attention(SHOWN))
    failed = [Upload(pk=failure.upload) for failure in queues["failed_uploads"].first]
    current = PredictionSet.objects.current()
    events = Event.objects.exclude(actor=None).select_related("actor").defer("changes")[:EVENTS_SHOWN]
    context = {
        **queues,
        "failed_files": file_rows(failed, actor(request)) if failed else [],
        "all_clear": not any(queue.count for queue in queues.values()),
        "latest": current.filter(proteome__example=False).select_related("proteome", "version__predictor")[:SHOWN],
        "example": current.filter(proteome__example=True).order_by("pk").first(),
        "has_example": has_example(),
        "events": [(event, subject_url(event)) for event in events],
    }
    return render_page(request, "admin/home.html", "Home", context)


@page("example/remove/", "remove_example", Role.CURATOR)
def remove(request: HttpRequest) -> HttpResponse:
    return form_page(
        request,
        "Remove the example",
        remove_example,
        button="Remove the example",
        bar="" if has_example() else "there is no example to remove",
        intro="The simulated proteome goes for good, with its predictor, matrix and result. Your own data stays.",
        done="The example is removed.",
    )
