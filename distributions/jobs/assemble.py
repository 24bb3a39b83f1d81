"""Makes prediction sets of one batch's parts for one proteome: chunks merge, all or none."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from django.db.models import QuerySet

from distributions.models import Batch, Job, Part, PredictionSet, Proteome, Upload
from distributions.queue.kinds import Commit, Outdated
from distributions.services.proteomes import proteome_for, stated_organism
from distributions.services.results.planning import OVERSIZE
from distributions.services.uploads.filing_order import release
from distributions.services.uploads.sets import (
    accept_set,
    check_succession,
    contradicts,
    current_sets,
    opened,
    stored_calls,
)
from predictors.domain.errors import InputError
from predictors.formats.merge import merge
from predictors.models import Version

Step = Upload.Step


@dataclass
class Run:
    """The parts for one version. With neither a `made` set nor an error, they repeat the current set."""

    version: Version
    parts: list[Part]
    current: PredictionSet | None
    made: PredictionSet | None = None
    error: str = ""

    @property
    def uploads(self) -> set[Upload]:
        return {part.upload for part in self.parts}


def run(job: Job) -> Commit:
    batch, slug = Batch.objects.select_related("event").get(pk=job.arguments["batch"]), job.arguments["proteome"]
    uploads = list(_uploads(job))
    proteome = Proteome.objects.filter(slug=slug).first()
    organism = stated_organism(proteome, [upload.organism for upload in uploads])
    current = current_sets(slug)
    runs: dict[Version, Run] = {}
    for part in Part.objects.filter(upload__in=_uploads(job)).select_related(
        "upload__file", "version__predictor", "file"
    ):
        runs.setdefault(part.version, Run(part.version, [], current.get(part.version_id))).parts.append(part)
    failed = list(batch.uploads.filter(proteome=slug, step=Step.FAILED))
    for one in runs.values():
        try:
            _check_complete(one, failed, batch)
            one.made = _assemble(one, batch.existing, proteome.size if proteome else None)
        except InputError as error:
            one.error = str(error)
    errors = _failing_together(list(runs.values()))

    def commit() -> None:
        now = current_sets(slug)
        if any(now.get(version.pk) != one.current for version, one in runs.items()):
            raise Outdated
        accepted = [one for one in runs.values() if not one.error]
        if accepted:
            target = proteome_for(slug, uploads[0].proteome_name, organism, batch.event)
        for one in accepted:
            if one.made:
                one.made.proteome = target
                accept_set(one.made, batch.event)
            if outcome := one.made or one.current:
                outcome.uploads.add(*one.uploads)
        new = {upload for one in accepted if one.made for upload in one.uploads}
        for upload in uploads:
            error = errors.get(upload, "")
            upload.end(Step.FAILED if error else Step.DONE if upload in new else Step.DUPLICATE, error)
        _end(job)

    return commit


def fail(job: Job, error: str) -> None:
    for upload in _uploads(job):
        upload.end(Step.FAILED, error)
    _end(job)


def _uploads(job: Job) -> QuerySet[Upload]:
    return Upload.objects.filter(batch=job.arguments["batch"], proteome=job.arguments["proteome"], step=Step.FILING)


def _end(job: Job) -> None:
    Part.objects.filter(upload__batch=job.arguments["batch"], upload__proteome=job.arguments["proteome"]).delete()
    release([job.arguments["proteome"]])


def _check_complete(one: Run, failed: Sequence[Upload], batch: Batch) -> None:
    """A failed file belongs to a run by the version that it was sent as, or else by its tool, or else by its name."""
    for upload in failed:
        if "@" in upload.version or batch.columns:
            belongs = bool(batch.columns) or upload.version == one.version.ref
        elif upload.format:
            belongs = upload.format in {part.format for part in one.parts}
        else:
            names = {name for other in one.uploads for name in (other.filename, str(other.archive or ""))}
            belongs = _unnumbered(upload.filename) in map(_unnumbered, names)
        if belongs:
            raise InputError(f"not stored, because {upload.filename} may be a chunk of the same run and has failed")


def _unnumbered(filename: str) -> str:
    return re.sub(r"\d+", "", filename)


def _assemble(one: Run, existing: str, size: int | None) -> PredictionSet | None:
    """The unsaved set that the run comes to, or None if that is the current one."""
    # A file that was sent twice counts once, even if it has only totals.
    parts = list({part.upload.file and part.upload.file.sha256: part for part in reversed(one.parts)}.values())[::-1]
    base = one.current if existing == Batch.Existing.ADD else None
    if base:
        sources = _sources(base)
        parts = [part for part in parts if part.upload.file and part.upload.file.sha256 not in sources]
        if not parts:
            return None
    made = PredictionSet(**parts[0].calls_fields(), extends=base)
    if base or len(parts) > 1:
        with ExitStack() as stack:
            chunks = [stack.enter_context(opened(row)) for row in filter(None, [base, *parts])]
            merged = merge(chunks)
            if size and merged.proteins > OVERSIZE * size:
                raise InputError(
                    f"together the files hold {merged.proteins:,} proteins, but the proteome has {size:,}; are they "
                    "for different proteomes?"
                )
            made = PredictionSet(version=one.version, extends=base, **stored_calls(merged))
    if one.current and made.digest == one.current.digest:
        return None
    if one.current and not existing:
        check_succession(made, one.current)
    made.revises = bool(one.current and not base and contradicts(made, one.current))
    return made


def _sources(row: PredictionSet | None) -> set[str]:
    """The checksums of the files that a set was made from."""
    return {*row.uploads.values_list("file__sha256", flat=True), *_sources(row.extends)} if row else set()


def _failing_together(runs: Sequence[Run]) -> dict[Upload, str]:
    """A table of several methods is stored whole or not at all, so one run's failure can spread to others."""
    errors: dict[Upload, str] = {}
    while spreading := [one for one in runs if one.error and not one.uploads <= errors.keys()]:
        for one in spreading:
            errors = dict.fromkeys(one.uploads, f"{one.version}: {one.error}") | errors
        for one in runs:
            if not one.error and (shared := one.uploads & errors.keys()):
                one.error = f"not stored, because {shared.pop()} has failed"
    return errors
