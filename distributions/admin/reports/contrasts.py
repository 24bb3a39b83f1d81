"""Compare groups: two groups of proteomes, two proteomes, or a list against the rest of its proteome."""

from collections.abc import Mapping

from django import forms
from django.http import HttpRequest, HttpResponseBase
from django.utils.datastructures import MultiValueDict

from distributions.admin.menus import proteome_choices, scheme_choices
from distributions.admin.reports.viewing import View
from distributions.analysis.contrasts.wording import methods_text
from distributions.api.contrasts import ContrastQuery
from distributions.charts.contrasts import contrast_charts
from distributions.models import Proteome, Result
from distributions.services.reports.contrasts import Chosen, groups_of, stored_contrast
from predictors.admin.base import address, page
from predictors.admin.fields import Ticks, menu
from predictors.api.base import path_of
from predictors.domain.errors import InputError
from predictors.formats.id_files import read_id_list

TABS = {
    "contrast_groups": "Two groups",
    "contrast_chosen": "Groups that you choose",
    "contrast_proteomes": "Two proteomes",
    "contrast_list": "A list against the rest",
}


@page("compare-groups/", "contrast_groups")
def groups_page(request: HttpRequest) -> HttpResponseBase:
    groups = groups_of(Proteome.objects.exclude(group=""))
    if len(groups) < 2 and not request.GET:
        return chosen_page(request)
    options = [(name, f"{name} ({len(members):,})") for name, members in groups.items()]
    fields = {"group_a": menu("Group (proteomes)", options), "group_b": menu("Against", options)}
    intro = "A proteome's group comes from the 'group' column of its manifest, or from its Edit page."
    return _answer(request, "contrast_groups", fields, intro)


@page("compare-groups/chosen/", "contrast_chosen", writes=False)
def chosen_page(request: HttpRequest) -> HttpResponseBase:
    options = proteome_choices()
    fields: dict[str, forms.Field] = {}
    for side in "ab":
        name = forms.TextInput({"placeholder": f"group {side.upper()}"})
        fields[f"group_{side}"] = forms.CharField(label=f"Name of group {side.upper()}", required=False, widget=name)
    for side in "ab":
        ticks = Ticks({"class": "contrast-ticks"})
        fields[side] = forms.MultipleChoiceField(label=f"Group {side.upper()}", choices=options, widget=ticks)
    intro = "Tick two or more proteomes in each group. For large groups, upload a manifest with a 'group' column."
    return _answer(request, "contrast_chosen", fields, intro, posts=True)


@page("compare-groups/two/", "contrast_proteomes")
def proteomes_page(request: HttpRequest) -> HttpResponseBase:
    options = proteome_choices()
    return _answer(request, "contrast_proteomes", {"a": menu("Proteome", options), "b": menu("Against", options)})


@page("compare-groups/list/", "contrast_list", writes=False)
def list_page(request: HttpRequest) -> HttpResponseBase:
    pasted = forms.Textarea({"rows": 4, "spellcheck": "false"})
    fields = {
        "ids": forms.CharField(label="The list", required=False, widget=pasted, help_text="One id on each line."),
        "file": forms.FileField(label="Or a file", required=False, help_text="A list, a table or FASTA."),
        "a": menu("Proteome", proteome_choices()),
    }
    intro = "Is a list of proteins, such as the up-regulated ones, enriched in a class? Nothing is stored."
    return _answer(request, "contrast_list", fields, intro, posts=True)


def _answer(
    request: HttpRequest, tab: str, fields: Mapping[str, forms.Field], intro: str = "", *, posts: bool = False
) -> HttpResponseBase:
    view = View(request, "Compare groups", stem="contrast")
    view.update(tabs=[(text, address(name), name == tab) for name, text in TABS.items()], intro=intro)
    view.update(posts=posts, action=address(tab))
    given = (request.POST if request.method == "POST" else request.GET).copy()
    used = Result.objects.in_force().order_by().values_list("version__ref", flat=True).distinct()
    versions = sorted(((ref, view.titles(ref)) for ref in used), key=lambda option: option[1].lower())
    view.form.fields = {**fields, "version": menu("Tool", versions, "The one that most have", required=False)}
    if "b" in fields or "group_b" in fields:
        view.form.fields["version_b"] = menu("Tool of the second", versions, "The same", required=False)
    view.form.fields["scheme"] = menu("Classes", scheme_choices, "The tool's own", required=False)
    view.choose_date()
    if request.method == "POST" or {"b", "group_b", "ids"} & given.keys():
        with view.explaining():
            query = ContrastQuery(data=given)
            if not query.is_valid():
                raise InputError("choose both sides, and a date such as 2024-05-31 if any")
            asked = dict(query.validated_data)
            if "ids" in fields:
                asked["subset"] = _listed(request, given.get("ids", ""))
                # Downloads post the page's fields again, but not its file.
                given["ids"] = "\n".join(sorted(asked["subset"]))
                request.POST = given if request.POST else request.POST  # type: ignore[assignment]
            elif tab == "contrast_chosen" and not (asked.get("a") and asked.get("b")):
                raise InputError("tick the proteomes of both groups")
            view["contrast"] = contrast = stored_contrast(Chosen(**asked))
            view["methods"] = methods_text(contrast)
            view.show(*contrast_charts(contrast))
    for name, field in view.form.fields.items():
        view.form.initial[name] = field.widget.value_from_datadict(given, MultiValueDict(), name)
    view["sides"] = [field for field in view.form if field.name in fields]
    view["calls"] = [field for field in view.form if field.name not in fields]
    return view.answer("reports/contrast.html")


def _listed(request: HttpRequest, pasted: str) -> set[str]:
    """The ids in the file, or else in the text."""
    if file := request.FILES.get("file"):
        return read_id_list(path_of(file), name=file.name)  # type: ignore[arg-type]
    if not pasted.strip():
        raise InputError("paste the list's ids, or choose a file")
    return read_id_list(pasted.encode(), name="The list")
