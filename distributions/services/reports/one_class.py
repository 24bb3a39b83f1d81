"""One class of a proteome, as every tool that can speak to it sees it."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct

from distributions.analysis.answers import LabelsUsed, Share, WaitingSet
from distributions.analysis.caveats import best_caveats
from distributions.analysis.comparison import check_method
from distributions.analysis.wording import is_rest
from distributions.charts.exports import MAX_SHOWN
from distributions.models import Proteome
from distributions.services.reports.shown import Shown
from distributions.services.results.comparisons import compare_proteome
from distributions.services.results.selection import Question, choose_answers, questions_of, shortlist, standing
from predictors.domain.errors import InputError
from predictors.domain.matrix import spelling
from predictors.models import Predictor
from predictors.services.snapshot import load_registry


class ClassShare(Shown, kw_only=True):
    id: int | None
    name: str
    kind: str
    raw: float
    share: Share


class OneClass(Struct):
    """One class by every tool.

    `blind` versions answer the scheme but cannot see this class. `left_out` counts predictors that do not fit.
    `best` is from the versions `best_from`, and any true `labels`.
    """

    proteome: str
    name: str
    scheme: str
    results: list[ClassShare]
    waiting: list[WaitingSet]
    blind: list[str]
    left_out: int
    best: Share | None
    best_from: list[str]
    labels: LabelsUsed | None
    best_caveats: list[str]
    pooled: Share | None
    pooled_from: list[str]


def widest_schemes(questions: Sequence[Question]) -> dict[str, Question]:
    """For each class, the scheme with it that the most versions answer: often that class against all the rest."""
    ranked = sorted(questions, key=lambda one: (-len(one.versions), one.derived, -len(one.classes)))
    widest: dict[str, Question] = {}
    for question in ranked:
        for name in question.classes:
            widest.setdefault(name, question)
    return {name: question for name, question in widest.items() if not is_rest(name)}


def one_class(proteome: Proteome, *, name: str, method: str = "robust", as_of: datetime | None = None) -> OneClass:
    """The class by each predictor's newest version, and by the experimental references."""
    check_method(method)
    registry, results = load_registry(as_of), standing(proteome, as_of)
    widest = widest_schemes(questions_of(results, registry))
    found = next((own for own in widest if spelling(own) == spelling(name)), None) if name not in widest else name
    if found is None:
        raise InputError(f"no method on this proteome speaks to '{name}'; they do to {', '.join(widest) or 'nothing'}")
    scheme = widest[found].scheme
    references = [one.name for one in widest[found].versions if one.kind == Predictor.Kind.EXPERIMENTAL]
    answers = choose_answers(results, registry, scheme)[1]
    refs = [registry.versions[answer.result.version_id].ref for answer in shortlist(answers)]
    compared = compare_proteome(proteome, scheme=scheme, as_of=as_of, versions=[*refs, *references[-MAX_SHOWN:]])
    rows = [
        ClassShare.of(
            one,
            method,
            id=one.id,
            name=one.name,
            kind=one.kind,
            raw=one.estimates["raw"][found].fraction,
            share=one.shares_under(method)[found],
        )
        for one in compared.results
        if one.measures(found)
    ]
    best, pooled = (
        shares.get(found) if shares and rows and method == "robust" else None
        for shares in (compared.best, compared.pooled)
    )
    return OneClass(
        proteome=proteome.slug,
        name=found,
        scheme=scheme,
        results=rows,
        waiting=compared.waiting,
        blind=[one.name for one in compared.results if not one.measures(found)],
        left_out=len(answers) - len(refs),
        best=best,
        best_from=compared.best_from if best else [],
        labels=compared.labels if best else None,
        best_caveats=best_caveats(compared) if best else [],
        pooled=pooled,
        pooled_from=compared.pooled_from if pooled else [],
    )
