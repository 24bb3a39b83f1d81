"""Keeps a proteome's default comparison ready."""

from distributions.models import Job, Proteome
from distributions.queue.kinds import Commit
from distributions.services.results.comparisons import compare_proteome


def run(job: Job) -> Commit:
    for proteome in Proteome.objects.filter(pk=job.arguments["proteome"]):
        compare_proteome(proteome)
    return lambda: None
