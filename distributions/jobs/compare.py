"""Stores a proteome's best estimates, and keeps its default comparison ready."""

from distributions.models import Job, Proteome
from distributions.queue.kinds import Commit, Outdated
from distributions.services.labels.estimating import best_estimates, inputs_of, store_best
from distributions.services.results.comparisons import compare_proteome


def run(job: Job) -> Commit:
    if not (proteome := Proteome.with_removed.filter(pk=job.arguments["proteome"]).first()):
        return lambda: None
    inputs = inputs_of(proteome)
    compare_proteome(proteome)
    wanted = best_estimates(proteome)

    def commit() -> None:
        if inputs_of(proteome) != inputs:
            raise Outdated
        store_best(proteome, wanted, job.event)

    return commit
