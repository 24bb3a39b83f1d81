"""The membrane example of Marot-Lassauzaie, Bernhofer and Rost (2018), which is hypothetical.

Of 20,000 proteins 5,000 are in membranes. The predictor misses 1% of those, and wrongly calls 10% of the others.
"""

from django.db.models import ProtectedError

from distributions.models import Batch, Part, PredictionSet, Proteome, Result
from distributions.services.uploads.batches import create_batch
from distributions.services.uploads.routing import Routing
from distributions.stored_files import scratch_file
from predictors.accounts.access import require
from predictors.domain.errors import InputError
from predictors.domain.matrix import Matrix
from predictors.history.change_log import announce, record
from predictors.history.locking import writing
from predictors.models import ConfusionMatrix, Event, Predictor, Role, Scheme, User, Version
from predictors.services.entries import save_entry, save_logged
from predictors.services.matrices import submit_matrix

SOURCE = (
    "The hypothetical example in section 3.1 of Marot-Lassauzaie, Bernhofer and Rost, "
    "Correcting mistakes in predicting distributions, Bioinformatics, 2018."
)
MATRIX = Matrix.of(["membrane", "other"], ["membrane", "other"], [[4950, 1500], [50, 13500]])


def registry_is_new() -> bool:
    """Whether no proteome was ever added, so an example that was removed does not come back."""
    return not Event.objects.filter(subject_type="proteome").exists()


def add_example() -> Batch:
    """Sends simulated calls through the same upload and worker as any others."""
    called = [label for label, row in zip(MATRIX.predicted, MATRIX.counts, strict=True) for _ in range(sum(row))]
    with scratch_file() as path, writing():
        path.write_text("id,location\n" + "".join(f"protein{n},{label}\n" for n, label in enumerate(called, 1)))
        scheme = Scheme.objects.get(slug="membrane")
        predictor = Predictor(slug="example", name="Example membrane predictor", scheme=scheme, example=True)
        version = save_entry(Version(predictor=save_entry(predictor, actor=None), version="1"), actor=None)
        row = ConfusionMatrix(version=version, benchmark="Hypothetical benchmark", source=SOURCE, independent=True)
        submit_matrix(row, MATRIX, actor=None)
        proteome = Proteome(slug="example", name="Example (simulated)", size=len(called), example=True)
        save_logged(proteome, actor=None)
        return create_batch([("example.csv", path)], actor=None, routing=Routing(proteome.slug, version.ref))


def has_example() -> bool:
    """Whether any of it is left. Its predictor stays when only its proteome is removed."""
    return Proteome.with_removed.filter(example=True).exists()


def remove_example(*, actor: User | None) -> None:
    """The one case in which results and their inputs are deleted. Refused if anyone has built on the example."""
    require(actor, Role.CURATOR, "remove the example")
    with writing():
        proteomes, predictors = Proteome.with_removed.filter(example=True), Predictor.objects.filter(example=True)
        if not has_example():
            raise InputError("there is no example to remove")
        sets = PredictionSet.objects.filter(proteome__in=proteomes) | PredictionSet.objects.filter(
            version__predictor__in=predictors
        )
        if own := sets.filter(event__actor__isnull=False).exclude(status=PredictionSet.Status.WITHDRAWN).first():
            raise InputError(f"{own} uses the example; withdraw or move it first")
        matrices = ConfusionMatrix.objects.filter(version__predictor__in=predictors)
        matrices.update(supersedes=None)
        try:
            Batch.objects.filter(uploads__proteome__in=proteomes.values("slug"), event__actor=None).delete()
            Result.objects.filter(prediction_set__in=sets).delete()
            Part.objects.filter(version__predictor__in=predictors).delete()
            for rows in (sets, proteomes, matrices, Version.objects.filter(predictor__in=predictors), predictors):
                rows.delete()
        except ProtectedError as error:
            raise InputError(f"{next(iter(error.protected_objects))} uses the example, so it must stay") from error
        announce(record("deleted", None, "Removed the example", actor=actor), ())
