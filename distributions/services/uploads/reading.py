"""Reading an upload into a part for each method in it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path

from django.conf import settings

from distributions.models import Part, Proteome, Upload
from distributions.services.uploads.failures import question
from distributions.services.uploads.sets import stored_calls
from distributions.stored_files import local_copy
from predictors.domain.errors import InputError
from predictors.domain.modes import run_mode
from predictors.formats.callset import CallSet
from predictors.formats.changes import READERS_VERSION
from predictors.formats.limits import Limits
from predictors.formats.manifests import is_manifest
from predictors.formats.reading import detect_format, read_file, reader_names
from predictors.formats.source import naming
from predictors.models import Predictor, Version
from predictors.services.snapshot import Snapshot, load_registry

Asks = Upload.Asks


def limits() -> Limits:
    return Limits(**settings.UPLOAD_LIMITS)


class Original:
    """An upload's own bytes, read as its batch says."""

    def __init__(self, upload: Upload, path: Path, fasta: Path | None) -> None:
        self.upload, self.batch, self.path, self.fasta = upload, upload.batch, path, fasta

    def format(self) -> str:
        name, sheet = self.upload.filename, self.batch.options.get("sheet")
        try:
            return self.batch.format or detect_format(self.path, name=name, sheet=sheet, limits=limits())
        except InputError as error:
            if is_manifest(self.path):
                raise InputError(
                    "this is a manifest; to follow it, send the files without naming a proteome"
                ) from error
            raise

    def parts(self, format: str, progress: Callable[[float], None] | None = None) -> list[Part]:
        """Reads the file into parts, which are unsaved and in no run yet."""
        upload, batch = self.upload, self.batch
        with naming(upload.filename):
            sets = read_file(
                self.path,
                name=upload.filename,
                format=format,
                columns=batch.columns or None,
                options=batch.options,
                proteins=self.fasta or batch.proteins,
                limits=limits(),
                progress=progress,
            )
            if len(sets) > 1 and not batch.columns and not all(one.predictor or "@" in one.name for one in sets):
                raise question(f"the table has several methods ({', '.join(one.name for one in sets)})", Asks.COLUMNS)
            parts = [self._part(calls, load_registry()) for calls in sets]
            return [part for part in parts if self._is_wanted(part, parts, load_registry())]

    def _is_wanted(self, part: Part, parts: Sequence[Part], registry: Snapshot) -> bool:
        """InterProScan runs SignalP in every mode. Of those, the one for the proteome's organism is the run."""
        modes = [one.mode for one in parts if one.version == part.version]
        if len(set(modes)) == 1:
            return True
        own = Proteome.objects.filter(slug=self.upload.proteome).values_list("organism", flat=True).first()
        organism = registry.organism(
            own or (registry.find_organism(self.upload.organism) if self.upload.organism else None)
        )
        if not (mode := registry.tools[part.version_id].mode_for(organism, modes)):
            raise InputError(
                f"the file has {part.version} in several modes ({', '.join(modes)}); state the proteome's organism, "
                "or choose one with `columns`"
            )
        return part.mode == mode

    def _part(self, calls: CallSet, registry: Snapshot) -> Part:
        upload = self.upload
        given = self.batch.columns.get(calls.name) or (calls.name if "@" in calls.name else upload.version)
        version = _version(calls, given, registry)
        tool = registry.tools[version.pk]
        if given:
            calls = calls.as_version(version.version)
        elif not calls.version:
            calls.notes = [*calls.notes, *registry.by_name.assuming(tool, "If it was another, move it to that.")]
        check_made_by(calls, version)
        calls = calls.with_own_labels(tool.own_labels())
        modes = registry.modes(version) if upload.mode else None
        calls.mode = run_mode(calls.mode, upload.mode, version.ref, modes) or None
        return Part(upload=upload, version=version, read_with=READERS_VERSION, **stored_calls(calls))


@contextmanager
def fetched(upload: Upload) -> Iterator[Original]:
    assert upload.file
    with local_copy(upload.file) as path, local_copy(ran) if (ran := upload.batch.fasta) else nullcontext() as fasta:
        yield Original(upload, path, fasta)


def needs_other_mode(part: Part, proteome: Proteome) -> bool:
    """Whether it was kept of InterProScan's modes of SignalP, and is not the one for the proteome's organism."""
    if part.format != "interproscan":
        return False
    registry = load_registry()
    made_for = registry.tools[part.version_id].mode_organisms.get(part.mode)
    organism = registry.organism(proteome.organism_id)
    return bool(made_for and organism and not organism.overlaps(made_for))


def modes_to_choose_again(proteome: Proteome) -> list[Part]:
    """The parts whose mode no longer suits the proteome's organism, or did not suit the one before."""
    chosen = proteome.parts.standing().filter(format="interproscan").exclude(mode="")
    return [part for part in chosen if part.refusal or needs_other_mode(part, proteome)]


def check_made_by(calls: CallSet, version: Version) -> None:
    """A lab's own predictor may take any tool's files. A tool that has a reader takes only its own, of its version."""
    if version.predictor.kind == Predictor.Kind.ENSEMBLE:
        raise InputError(f"{version} is an ensemble, whose calls are worked out from its members' and not uploaded")
    if calls.predictor and version.predictor.slug in reader_names():
        calls.check_made_by(version.predictor.slug, version.version)


def _version(calls: CallSet, given: str, registry: Snapshot) -> Version:
    """A bare number, as a manifest may give, is a version of the tool that made the file."""
    if given:
        return registry.find_version(given if "@" in given or not calls.predictor else f"{calls.predictor}@{given}")
    if not calls.predictor:
        raise question("the file does not say which predictor made it", Asks.VERSION)
    own = [version for version in registry.versions.values() if version.predictor.slug == calls.predictor]
    number = calls.version or (own[0].predictor.default_version if own else "")
    if not number:
        raise question(f"the file does not say which version of {calls.name} made it", Asks.VERSION)
    return registry.find_version(f"{calls.predictor}@{number}")
