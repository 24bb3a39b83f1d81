"""Reads one upload into a part for each method in it."""

from functools import partial

from distributions.models import Job, Part, Upload
from distributions.queue.kinds import Commit
from distributions.services.files import local_copy
from distributions.services.uploads.batches import limits
from distributions.services.uploads.filing_order import release
from distributions.services.uploads.sets import check_made_by, stored_calls
from predictors.domain.errors import InputError
from predictors.domain.modes import run_mode
from predictors.formats.callset import CallSet
from predictors.formats.reading import detect_format, read_file
from predictors.formats.source import naming
from predictors.models import Predictor, Version
from predictors.services.snapshot import Registry, load_registry


def run(job: Job) -> Commit:
    upload = Upload.objects.select_related("batch", "file").get(pk=job.arguments["upload"])
    assert upload.file
    batch, registry = upload.batch, load_registry()
    with local_copy(upload.file) as path, naming(upload.filename):
        # Recorded first, so that even a file that kills its worker is known to be a chunk of its tool's run.
        upload.format = batch.format or detect_format(
            path, name=upload.filename, sheet=batch.options.get("sheet"), limits=limits()
        )
        upload.save(update_fields=["format"])
        sets = read_file(
            path,
            name=upload.filename,
            format=upload.format,
            columns=batch.columns or None,
            options=batch.options,
            limits=limits(),
            progress=partial(setattr, job, "progress"),
        )
        if len(sets) > 1 and not batch.columns and not all("@" in calls.name for calls in sets):
            names = ", ".join(calls.name for calls in sets)
            raise InputError(f"the table has several methods ({names}); give `columns` to say which version each is")
        parts = [_part(upload, calls, registry) for calls in sets]

    def commit() -> None:
        for part in parts:
            part.file.save()
            part.save()
        upload.detected = [
            {"version": part.version.ref, "mode": part.mode, "proteins": part.proteins} for part in parts
        ]
        upload.step = Upload.Step.READ
        upload.save(update_fields=["detected", "step"])
        release([upload.proteome])

    return commit


def fail(job: Job, error: str) -> None:
    upload = Upload.objects.get(pk=job.arguments["upload"])
    upload.end(Upload.Step.FAILED, error)
    release([upload.proteome])


def _part(upload: Upload, calls: CallSet, registry: Registry) -> Part:
    given = upload.batch.columns.get(calls.name) or (calls.name if "@" in calls.name else upload.version)
    version = _version(calls, given, registry)
    if version.predictor.kind == Predictor.Kind.ENSEMBLE:
        raise InputError(f"{version} is an ensemble, whose calls are worked out from its members' and not uploaded")
    calls = calls.with_own_labels(registry.methods[version.pk].own_labels())
    calls.mode = (
        run_mode(calls.mode, upload.mode, version.ref, registry.modes(version) if upload.mode else None) or None
    )
    return Part(upload=upload, version=version, **stored_calls(calls))


def _version(calls: CallSet, given: str, registry: Registry) -> Version:
    """A bare number, as a manifest may give, is a version of the tool that made the file."""
    if given:
        version = registry.find_version(given if "@" in given or not calls.predictor else f"{calls.predictor}@{given}")
        check_made_by(calls, version)
        return version
    if not calls.predictor:
        raise InputError("the file does not say which predictor made it; give its version, such as signalp@6.0")
    own = [version for version in registry.versions.values() if version.predictor.slug == calls.predictor]
    number = calls.version or (own[0].predictor.default_version if own else "")
    if not number:
        raise InputError(f"the file does not say which version of {calls.name} made it; give its version")
    return registry.find_version(f"{calls.predictor}@{number}")
