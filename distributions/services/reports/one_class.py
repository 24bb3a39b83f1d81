"""One class of a proteome, as every tool that can speak to it sees it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from distributions.models import Proteome
from distributions.services.results.comparisons import comparison
from distributions.services.results.selection import MAX_SHOWN, choose_answers, questions_of, shortlist, standing
from distributions.services.results.stored import check_method, estimate_used, is_measured
from predictors.domain.errors import InputError
from predictors.domain.matrix import spelling
from predictors.models import Predictor
from predictors.services.snapshot import load_registry

# What a scheme calls everything that it does not ask about, which differs from scheme to scheme.
REST = "other"


def widest_schemes(questions: Sequence[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """For each class, the scheme with it that the most versions answer: often that class against all the rest."""
    ranked = sorted(questions, key=lambda one: (-len(one["versions"]), one["derived"], -len(one["classes"])))
    widest: dict[str, dict[str, Any]] = {}
    for question in ranked:
        for name in question["classes"]:
            widest.setdefault(name, question)
    return {name: question for name, question in widest.items() if spelling(name) != REST}


def one_class(
    proteome: Proteome, *, name: str, method: str = "robust", as_of: datetime | None = None
) -> dict[str, Any]:
    """Each predictor's newest version, and the experimental references."""
    check_method(method)
    registry, results = load_registry(as_of), standing(proteome, as_of)
    widest = widest_schemes(questions_of(results, registry))
    found = next((own for own in widest if spelling(own) == spelling(name)), None) if name not in widest else name
    if found is None:
        raise InputError(f"no method on this proteome speaks to '{name}'; they do to {', '.join(widest) or 'nothing'}")
    scheme = widest[found]["scheme"]
    references = [one["name"] for one in widest[found]["versions"] if one["kind"] == Predictor.Kind.EXPERIMENTAL]
    answers = choose_answers(results, registry, scheme)[1]
    refs = [registry.versions[answer.result.version_id].ref for answer in shortlist(answers)]
    compared = comparison(proteome, scheme=scheme, as_of=as_of, versions=[*refs, *references[-MAX_SHOWN:]])
    rows = [row for row in compared["results"] if is_measured(row, found)]
    pooled = compared["pooled"] if method == "robust" and rows else None
    return {
        "proteome": proteome.slug,
        "name": found,
        "scheme": scheme,
        "results": [
            {key: row[key] for key in ("id", "name", "kind", "proteins", "partial")}
            | {
                "method": (used := estimate_used(row, method)),
                "raw": row["estimates"]["raw"][found]["fraction"],
                "share": row["estimates"][used][found],
            }
            for row in rows
        ],
        "waiting": compared["waiting"],
        "blind": [row["name"] for row in compared["results"] if not is_measured(row, found)],
        "left_out": len(answers) - len(refs),
        "pooled": pooled and pooled[found],
        "pooled_from": compared["pooled_from"] if pooled else [],
    }
