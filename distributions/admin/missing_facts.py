"""Supplying what a result waits for: the meaning of a label, or the proteome's organism."""

import hashlib
from collections import Counter

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from distributions.analysis.wording import plural
from distributions.models import Proteome, Result
from distributions.services.proteomes import save_proteome
from predictors.admin.base import bound, form_page, page
from predictors.admin.fields import menu, organism_choices
from predictors.domain.matrix import ALL_OF, NO_CALL, spelling
from predictors.history.locking import writing
from predictors.models import LabelRule, Role, Scheme, User, Version
from predictors.services.entries import save_entry
from predictors.services.snapshot import load_registry

LABELS_AT_ONCE = 50


def way_back(request: HttpRequest) -> str:
    address = request.GET.get("next", "")
    is_ours = address.startswith("/") and url_has_allowed_host_and_scheme(address, None)
    return address if is_ours else reverse("admin:index")


def waiting_labels(version: Version, scheme: Scheme) -> dict[str, int]:
    """The unmapped labels with their numbers of proteins, the commonest first.

    One rule covers all spellings, so one stands for them.
    """
    registry, counts, written = load_registry(), Counter[str](), dict[str, str]()
    meanings = registry.tools[version.pk].label_map(registry.schemes[scheme.pk], None)
    waiting = Result.objects.in_force().filter(version=version, scheme=scheme).exclude(problem="")
    for labels, proteins in waiting.values_list("unmapped", "prediction_set__combination_counts"):
        for label in labels:
            if meanings.classes(label) is None:
                having = (count for joined, count in proteins.items() if label in (joined, *joined.split(ALL_OF)))
                counts[written.setdefault(spelling(label), label)] += sum(having)
    return dict(counts.most_common(LABELS_AT_ONCE))


@page("labels/<str:ref>/<slug:scheme>/", "map_labels", Role.CONTRIBUTOR)
def map_labels(request: HttpRequest, ref: str, scheme: str) -> HttpResponse:
    version, question = get_object_or_404(Version, ref=ref), get_object_or_404(Scheme, slug=scheme)
    counts = waiting_labels(version, question)
    # Fields are named by their label and not by their place, since another upload may change the list meanwhile.
    labels = {"label_" + hashlib.sha256(label.encode()).hexdigest()[:16]: label for label in counts}
    choices = [
        *((name, name) for name in question.class_names),
        (NO_CALL, "No call: count these proteins as unanswered"),
    ]
    form = bound(forms.Form, request)
    for name, label in labels.items():
        proteins = plural(counts[label], "protein")
        form.fields[name] = menu(f"“{label}” means", choices, "Decide later", required=False, help_text=proteins)

    def save(actor: User, **meanings: str) -> None:
        if not any(meanings.values()):
            raise forms.ValidationError("Choose a class for at least one label.")
        with writing():
            for name, meaning in meanings.items():
                if meaning:
                    classes = [] if meaning == NO_CALL else [meaning]
                    rule = LabelRule(version=version, scheme=question, label=labels[name], classes=classes)
                    save_entry(rule, actor=actor)

    intro = f"These labels are not classes of “{question}”. What you choose holds for every upload of {version}."
    intro += " If no class fits, a curator can add one to the scheme."
    return form_page(
        request,
        f"Unknown labels of {version}",
        save,
        form,
        button="Save",
        intro=intro if labels else f"Every label of {version} has a meaning by now.",
        about=version.rules.all(),
        done="Saved. The results follow in a moment.",
        back=way_back(request),
    )


class OrganismForm(forms.Form):
    organism = menu("Organism", organism_choices, help_text="Not listed? Choose its nearest group.")


@page("organism-of/<slug:slug>/", "state_organism", Role.CURATOR)
def state_organism(request: HttpRequest, slug: str) -> HttpResponse:
    proteome = get_object_or_404(Proteome, slug=slug)

    def save(organism: str, actor: User) -> None:
        proteome.organism_id = load_registry().find_organism(organism)
        save_proteome(proteome, actor=actor)

    return form_page(
        request,
        f"The organism of {proteome}",
        save,
        OrganismForm,
        button="Save",
        intro="Predictors make different mistakes in different organisms, so this decides which matrix corrects them.",
        about=proteome,
        done="Saved. The results follow in a moment.",
        back=way_back(request),
    )
