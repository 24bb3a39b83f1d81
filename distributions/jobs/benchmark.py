"""Joins a prediction set with a reference into a confusion matrix."""

from distributions.models import Benchmark, Job
from distributions.queue.kinds import Commit
from distributions.services.studies.benchmarks import submit_measured
from distributions.services.studies.common import finish, label_map, reference_of, table_of
from distributions.services.studies.id_lists import stored_json, trained_on
from predictors.domain.labels import LabelMap
from predictors.domain.matrix import Matrix
from predictors.services.snapshot import load_registry


def run(job: Job) -> Commit:
    benchmark, registry = Benchmark.objects.get(job=job), load_registry()
    row = benchmark.predictions
    labels = label_map(row, registry.schemes[benchmark.scheme_id], registry)
    table = table_of(row, labels.scheme)
    sample = reference_of(benchmark, registry).sample(
        table, row.version.ref, {"trained_on": trained_on(row.version_id)}
    )
    called = sample.called(table, labels)
    matrix = _readable_by(labels, sample.matrix(called), row.answering(labels.scheme).label_counts)
    benchmark.proteins = stored_json(sample.listing(called))

    def commit() -> object:
        how = f"{row.version} on {row.proteome}"
        submit_measured(benchmark, row.version, matrix, sample.tally, name=benchmark.name, how=how, mode=row.mode)
        return finish(benchmark, {"tally": sample.tally}, [row], registry) | {"matrix": benchmark.matrix_id}

    return commit


def _readable_by(labels: LabelMap, matrix: Matrix, label_counts: dict[str, int]) -> Matrix:
    """A matrix's rows are read as the tool's labels, and a rule may give a class's name another meaning.

    Such a row is named by a label that does mean its class, or dropped if the tool never calls that class.
    """
    own = {name: label for label, name in labels.of_counted(label_counts).items()}
    rows = {}
    for name, counts in matrix.rows.items():
        if labels.predicted([name])[name] == name:
            rows[name] = counts
        elif name in own:
            rows[own[name]] = counts
    return Matrix.of(rows, matrix.observed, rows.values(), matrix.several)
