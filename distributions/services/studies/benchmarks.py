"""Asking for a confusion matrix to be measured."""

from distributions.models import Benchmark, PredictionSet, StoredFile
from distributions.services.studies.common import Kind, check_joinable, check_reference, label_map, scheme_for, start
from predictors.accounts.access import require
from predictors.domain.errors import InputError
from predictors.history.locking import writing
from predictors.models import Role, User
from predictors.services.snapshot import load_registry


def request_benchmark(
    *,
    name: str,
    predictions: PredictionSet,
    reference: PredictionSet,
    scheme: str = "",
    excluded: StoredFile | None = None,
    independent: bool | None = None,
    actor: User | None,
    as_draft: bool = False,
) -> Benchmark:
    """Queues a benchmark. With `as_draft` its matrix waits for review, even if a curator asks."""
    require(actor, Role.CONTRIBUTOR, "run a benchmark")
    check_reference(reference)
    check_joinable(predictions)
    if predictions.version.predictor.kind == Kind.EXPERIMENTAL:
        raise InputError(f"{predictions} is experimental, so it can be the reference but not the predictions")
    registry = load_registry()
    scheme_id = scheme_for(reference, [predictions], scheme, registry)
    label_map(predictions, registry.schemes[scheme_id], registry)
    benchmark = Benchmark(
        name=name,
        predictions=predictions,
        reference=reference,
        proteome=predictions.proteome,
        scheme_id=scheme_id,
        excluded=excluded,
        independent=independent,
    )
    with writing():
        start(benchmark, "benchmark", f"Started the benchmark {name} of {predictions.version}", actor)
        if as_draft:
            benchmark.job.arguments["as_draft"] = True
            benchmark.job.save(update_fields=["arguments"])
    return benchmark
