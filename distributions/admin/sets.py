"""Prediction sets: what each holds, and the files that it holds it from."""

from django.contrib import admin
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponseBase

from distributions.admin.charts import page_or_download
from distributions.admin.file_rows import FILES_PER_PAGE, file_rows
from distributions.charts import COUNT, TEXT, Table
from distributions.models import Part, PredictionSet, Upload
from distributions.services.downloads import calls_csv
from predictors.accounts.access import may_move_numbers
from predictors.admin.base import actor, address, badge, link, url_of, utc
from predictors.admin.events import author
from predictors.admin.model_admins import ReadOnlyAdmin, column
from predictors.domain.matrix import NO_CALL
from predictors.services.retired import marked_title


def title_of(row: PredictionSet) -> str:
    return f"{marked_title(row.version)} on {row.proteome}"


@admin.register(PredictionSet)
class SetAdmin(ReadOnlyAdmin):
    intro = "Each is one predictor's calls on one proteome. Open one to withdraw, move or mend its files."
    list_display = ["calls_of", "proteome", "number_of_proteins", "state", "when", "who", "result"]
    list_filter = ["status", "version__predictor"]
    list_select_related = ["proteome", "version", "event__actor"]
    search_fields = ["proteome__name", "proteome__slug", "version__ref"]
    calls_of = column("Calls of", lambda row: str(row.version), "version__ref")
    number_of_proteins = column("Proteins", lambda row: row.proteins, "proteins")
    state = column("Status", lambda row: badge(row.status))
    when = column("When", lambda row: utc(row.created), "id")
    who = column("Who", lambda row: author(row.event))
    result = column("Result", lambda row: link(address("set_result", row.pk), "Result"))

    def show(self, request: HttpRequest, row: PredictionSet) -> HttpResponseBase:
        if request.GET.get("download") == "calls.csv":
            return calls_csv(row)
        counts = sorted(row.label_counts.items(), key=lambda pair: -pair[1])
        counts += [(f"({NO_CALL})", row.uncalled)] * bool(row.uncalled)
        uploads = Upload.objects.filter(parts__in=row.part_ids)
        files = Paginator(uploads, FILES_PER_PAGE).get_page(request.GET.get("page"))
        owners = Part.objects.filter(pk__in=row.part_ids).values_list("upload__owner", flat=True)
        standing = row.part_ids and row.status != row.Status.WITHDRAWN
        context = {
            "row": row,
            "author": author(row.event),
            "files": files,
            "rows": file_rows(files, actor(request)),
            "may_undo": standing and may_move_numbers(actor(request), owners),
            "labels": Table("labels", "The tool's own labels", {"Label": TEXT, "Proteins": COUNT}, counts),
        }
        crumbs = [("Prediction sets", url_of(PredictionSet))]
        return page_or_download(request, "admin/set.html", title_of(row), context, crumbs, f"set-{row.pk}")
