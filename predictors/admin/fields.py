"""Form fields: lists that are typed as lines of text rather than as JSON, and menus of versions and organisms."""

from collections.abc import Callable, Iterable
from html import escape
from typing import Any

import msgspec
from django import forms
from django.forms.utils import flatatt
from django.utils.html import format_html
from django.utils.safestring import SafeString
from unfold.widgets import UnfoldAdminTextareaWidget

from predictors.domain.grouping import told_apart
from predictors.domain.matrix import NO_CALL, spelling
from predictors.domain.schemes import SchemeClass
from predictors.models import Predictor
from predictors.services.retired import retired_mark
from predictors.services.snapshot import load_registry

Rows = list[list[str]]
Choices = Iterable[tuple[Any, str]]
GO_TERM, NOT_IN = "go term:", "not in:"


class Menu(forms.Select):
    """A quick <select>. Django's renders a template for each option, which takes a second for a few thousand."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        options = _repeated('<option value="{}"{}>{}</option>', self.choices, [value], " selected")
        return format_html('<select name="{}"{}>{}</select>', name, flatatt(self.attrs | (attrs or {})), options)


class Ticks(forms.CheckboxSelectMultiple):
    """A list of checkboxes that is as quick as `Menu`."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        row = f'<div><label><input type="checkbox" name="{escape(name)}" value="{{}}"{{}}> {{}}</label></div>'
        ticks = _repeated(row, self.choices, value or (), " checked")
        return format_html("<div{}>{}</div>", flatatt(self.attrs | (attrs or {})), ticks)


def _repeated(row: str, choices: Iterable[Any], chosen: Iterable[Any], mark: str) -> SafeString:
    """The row once for each choice, with its escaped key, the mark if it is chosen, and its escaped text."""
    keys = set(map(str, chosen))
    return SafeString(
        "".join(row.format(escape(str(key)), mark * (str(key) in keys), escape(str(text))) for key, text in choices)
    )


def menu(label: str, choices: Choices | Callable[[], Choices], blank: str = "Choose…", **options: Any) -> Any:
    """A menu. If its `choices` are a function, a form's class can declare it, and each page has those of the moment."""
    listed = choices if callable(choices) else list(choices).copy
    return forms.TypedChoiceField(label=label, choices=lambda: [("", blank), *listed()], widget=Menu, **options)


def version_choices(*, ensembles: bool = False) -> list[tuple[str, str]]:
    """A menu's versions. Names need not be unique, so each also shows its ref."""
    return [
        (version.ref, f"{version.title} ({version}){retired_mark(version)}")
        for version in load_registry().versions.values()
        if ensembles or version.predictor.kind != Predictor.Kind.ENSEMBLE
    ]


def menu_names(entries: Iterable[Any]) -> dict[str, str]:
    """Schemes' or predictors' names by slug. An upgrade or an import can bring two alike."""
    return told_apart({one.slug: one.name for one in entries})


def organism_choices() -> list[tuple[str, str]]:
    """A menu's organisms, each group followed by its members, indented."""
    tree = sorted(load_registry().organisms.values(), key=lambda organism: organism.lineage)
    return [(organism.slug, "\N{EM SPACE}" * (len(organism.lineage) - 1) + organism.name) for organism in tree]


class ReasonForm(forms.Form):
    reason = forms.CharField(widget=forms.Textarea({"rows": 2}), help_text="For the change log.")


class OptionalReasonForm(forms.Form):
    reason = forms.CharField(label="Reason (optional)", required=False, help_text="For the change log.")


class Lines(forms.CharField):
    """A row on each line, with its cells parted by '|', the one character that no class's name can hold."""

    explanation = ""

    def __init__(self, **options: Any) -> None:
        super().__init__(widget=UnfoldAdminTextareaWidget({"rows": 3}), help_text=self.explanation, **options)

    def rows(self, value: Any) -> Rows:
        raise NotImplementedError

    def value(self, rows: Rows) -> Any:
        raise NotImplementedError

    def prepare_value(self, value: Any) -> str:
        if value is None or isinstance(value, str):
            return value or ""
        return "\n".join(" | ".join(row) for row in self.rows(value))

    def clean(self, value: Any) -> Any:
        lines = ([cell.strip() for cell in line.split("|")] for line in super().clean(value).splitlines())
        return self.value([list(filter(None, cells)) for cells in lines if any(cells)])

    def check_shape(self, rows: Rows, *cells: str) -> None:
        for row in rows:
            if len(row) != len(cells):
                raise forms.ValidationError(f"Write '{' | '.join(row)}' as: {' | '.join(cells)}.")
        keys = [row[:-1] for row in rows]
        if twice := next((key for key in keys if keys.count(key) > 1), None):
            raise forms.ValidationError(f"'{' | '.join(twice)}' is on two lines.")


class Names(Lines):
    explanation = "One on each line."

    def rows(self, value: list[str]) -> Rows:
        return [[name] for name in value]

    def value(self, rows: Rows) -> list[str]:
        return [name for row in rows for name in row]


class Meaning(Names):
    explanation = f"The class that it stands for. Write several, one on each line, for 'one of these', or '{NO_CALL}'."

    def rows(self, value: list[str]) -> Rows:
        return super().rows(value or [NO_CALL])

    def value(self, rows: Rows) -> list[str]:
        names = super().value(rows)
        return [] if list(map(spelling, names)) == [spelling(NO_CALL)] else names


class Classes(Lines):
    explanation = (
        "One class on each line, then any other names for it, parted by |. A class may also give its GO term and the "
        "organisms that lack it:<br><code>plastid | chloroplast | GO term: GO:0009536 | not in: animals, fungi</code>"
    )

    def rows(self, value: object) -> Rows:
        return [
            [
                member.name,
                *member.synonyms,
                *([f"GO term: {member.go_term}"] if member.go_term else []),
                *([f"{NOT_IN} {', '.join(member.absent_from)}"] if member.absent_from else []),
            ]
            for member in msgspec.convert(value, list[SchemeClass])
        ]

    def value(self, rows: Rows) -> list[dict[str, Any]]:
        return [self._member(*row) for row in rows]

    def _member(self, name: str, *cells: str) -> dict[str, Any]:
        member: dict[str, Any] = {"name": name, "synonyms": [], "go_term": "", "absent_from": []}
        for cell in cells:
            if cell.lower().startswith(GO_TERM):
                member["go_term"] = cell[len(GO_TERM) :].strip()
            elif cell.lower().startswith(NOT_IN):
                member["absent_from"] += cell[len(NOT_IN) :].lower().replace(",", " ").split()
            else:
                member["synonyms"].append(cell)
        return member


class Groups(Lines):
    explanation = (
        "Only if this scheme sums up a finer one. A line for each class of the finer scheme:<br>"
        "<code>short name of the finer scheme | its class | the class here</code>"
    )

    def rows(self, value: dict[str, dict[str, str]]) -> Rows:
        return [[scheme, fine, coarse] for scheme, groups in value.items() for fine, coarse in groups.items()]

    def value(self, rows: Rows) -> dict[str, dict[str, str]]:
        self.check_shape(rows, "finer scheme", "its class", "the class here")
        groups: dict[str, dict[str, str]] = {}
        for scheme, fine, coarse in rows:
            groups.setdefault(scheme, {})[fine] = coarse
        return groups


class ModeOrganisms(Lines):
    explanation = "Only if a mode implies an organism. One on each line: <code>plant | plants</code>"

    def rows(self, value: dict[str, str]) -> Rows:
        return list(map(list, value.items()))

    def value(self, rows: Rows) -> dict[str, str]:
        self.check_shape(rows, "mode", "organism")
        return {mode: organism.lower() for mode, organism in rows}
