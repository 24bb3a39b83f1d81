"""What the pages of figures share: their choices, their links, and how they answer."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponseBase
from rest_framework.serializers import Serializer

from distributions.admin.charts import page_or_download
from distributions.analysis.answers import Result as Numbers
from distributions.analysis.summary import Summary
from distributions.analysis.wording import estimate_title, series, titles_or_keys, with_marks
from distributions.charts import Chart, Link
from distributions.models import Proteome, Result
from distributions.stats.distances import METRICS
from distributions.stats.estimators import estimators
from predictors.admin.base import Crumbs, address, cause_of, crumbs_to, render_page, url_of
from predictors.admin.fields import menu_names
from predictors.api.errors import causes_in
from predictors.domain.errors import InputError
from predictors.models import Predictor
from predictors.services.retired import RETIRED, retired_refs
from predictors.services.snapshot import Snapshot, load_registry

METHOD_NAMES = {"robust": "robust (recommended)", "raw": "raw (not corrected)"}
TRAINING = {True: "Independent of training", False: "Overlaps training", None: "Not known"}
TABS = {
    "Compare methods": "distributions_proteome_change",
    "Narrow the intervals": "narrowing",
    "One class": "one_class",
    "Over time": "timeline",
    "Two versions": "two_versions",
}
# A query string once it is read: the keywords of the service that answers it.
Query = dict[str, Any]


class View(dict[str, Any]):
    """A page's context as it is built. After a refusal, the page keeps its choices and gives the cause."""

    def __init__(self, request: HttpRequest, title: str, *, crumbs: Crumbs = (), stem: str = "") -> None:
        super().__init__(charts=[])
        self.request, self.title, self.crumbs, self.stem = request, title, crumbs, stem
        self.form = self["choices"] = forms.Form()
        self.status = 200
        self.registry = load_registry()
        self.titles = Titles(self.registry)

    def asked(self, serializer: type[Serializer], **defaults: Any) -> Query:
        """The query string, read as REST reads it."""
        given = self.request.GET.copy()
        for name, value in defaults.items():
            given[name] = given.get(name) or value
        query = serializer(data=given)
        if not query.is_valid():
            raise InputError(" ".join(causes_in(query.errors)))
        if as_of := query.validated_data.get("as_of"):
            self.registry, self.titles.as_of = load_registry(as_of), as_of
        return dict(query.validated_data)

    def choose(self, name: str, label: str, options: Iterable[tuple[object, str]], chosen: object = None) -> None:
        self.form.fields[name] = forms.ChoiceField(label=label, choices=list(options), required=False)
        self.form.initial[name] = chosen or self.request.GET.get(name)

    def choose_method(self) -> None:
        names = sorted(estimators(), key=lambda name: name != "robust")
        self.choose("method", "Estimate", ((name, METHOD_NAMES.get(name, estimate_title(name))) for name in names))

    def choose_metric(self) -> None:
        self.choose("metric", "Distance", ((name, name) for name in METRICS))

    def choose_date(self) -> None:
        given = self.request.GET.get("as_of", "")
        # A link from a timeline gives an instant, which a date picker cannot hold.
        widget = forms.TextInput({"type": "text" if len(given) > len("2024-05-31") else "date"})
        self.form.fields["as_of"] = forms.CharField(label="As of (UTC)", required=False, widget=widget, initial=given)

    def choose_scheme(self, slugs: Iterable[str], chosen: str | None) -> None:
        names = menu_names(self.registry.schemes.values())
        self.choose("scheme", "Scheme", ((slug, names.get(slug, slug)) for slug in slugs), chosen)

    def show(self, *charts: Chart) -> None:
        self["charts"] += charts

    def lead_with(self, summary: Summary, figure: Chart, *others: Chart) -> None:
        """Opens the page with an answer and its figure. The summary has their caveats, so the charts leave them out."""
        self.update(summary=summary, lead=figure, said=figure.caveats)
        self.show(*others)

    def offer_methods(self, text: str, results: Sequence[Numbers]) -> None:
        uncited = (one.title for one in results if not one.citation)
        self.update(methods=text, uncited=series(uncited))

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self["refusal"] = cause_of(error)
            self.status = error.http_status

    def answer(self, template: str = "reports/view.html") -> HttpResponseBase:
        if self.status != 200:
            return render_page(self.request, template, self.title, self, crumbs=self.crumbs, status=self.status)
        return page_or_download(self.request, template, self.title, self, self.crumbs, self.stem)


def proteome_view(request: HttpRequest, proteome: Proteome, tab: str) -> View:
    view = View(request, proteome.name, crumbs=crumbs_to(proteome)[:1], stem=proteome.slug)
    kept = {name: request.GET.get(name) for name in ("scheme", "method", "as_of")}
    view.update(
        tabs=[(text, address(name, proteome.pk, **kept), name == tab) for text, name in TABS.items()], proteome=proteome
    )
    return view


def narrowing_link(proteome: Proteome, scheme: str | None) -> Link:
    return Link("See how much checking would help", address("narrowing", proteome.pk, scheme=scheme))


def result_link(number: int | None, text: str) -> Link | str:
    """A link to a result. Figures on shared proteins are not stored, so they have no page."""
    return Link(text, url_of(Result, number)) if number else text


class Titles:
    """Versions and predictors as a paper names them, such as LocTree 2. Two that read alike keep their refs."""

    def __init__(self, registry: Snapshot) -> None:
        self.versions = {version.ref: version for version in registry.versions.values()}
        written = {ref: version.title for ref, version in self.versions.items()}
        predictors = {version.predictor.slug: version.predictor.name for version in registry.versions.values()}
        self.unique = titles_or_keys(written) | titles_or_keys(predictors)
        self.as_of: datetime | None = None

    def __call__(self, ref: str) -> str:
        return self.unique.get(ref, ref) + RETIRED * self.is_retired(ref)

    @cached_property
    def retired(self) -> set[str]:
        return retired_refs(self.as_of)

    def is_retired(self, ref: str) -> bool:
        is_ensemble = ref in self.versions and self.versions[ref].predictor.kind == Predictor.Kind.ENSEMBLE
        return is_ensemble and ref in self.retired

    def is_observed(self, ref: str) -> bool:
        return ref in self.versions and self.versions[ref].predictor.kind == Predictor.Kind.EXPERIMENTAL

    def marked(self, ref: str, *, partial: bool = False, uncorrected: bool = False) -> str:
        """A title that carries its caveats into any figure or table."""
        return with_marks(self(ref), self.is_observed(ref), partial, uncorrected)
