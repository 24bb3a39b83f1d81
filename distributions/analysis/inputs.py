"""From whatever `calls` and `matrix` can be, on the command line or in Python, to corrected sets.

with open_calls(calls) as sets:
    corrected, catalogue = correct_sets(sets, Options(matrix=..., organism=...))
"""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from distributions.analysis.answers import Benchmark
from distributions.analysis.files import Named, Reading, merged, read_paths
from distributions.analysis.joins import IdMap, index_id_map
from distributions.analysis.requests import OWN_MATRIX, CorrectedSet, Request, correct_set, tool_of
from distributions.analysis.wording import plural
from predictors.catalogue import shipped
from predictors.domain.errors import InputError
from predictors.domain.labels import listed
from predictors.domain.matrix import Matrix, spelling
from predictors.domain.registry import Registry
from predictors.formats.hits import refuse_only_hits
from predictors.formats.id_files import read_id_map
from predictors.formats.labels import all_labels_heading

AUTO = "auto"
# Under these keys of `attrs`, a frame from `read` has what the file said of each column of calls, and all its columns.
READ, WRITTEN = "protcensus", "protcensus columns"
INDEPENDENT = {"yes": True, "no": False, True: True, False: False}


@dataclass(frozen=True)
class Options:
    """All that the user said beside the calls. The fields are the parameters of `protcensus.correct`.

    The first five are one value for all sets, or a list of one each, in which None or 'auto' leaves a value open.
    """

    matrix: Any = None
    version: Any = None
    mode: Any = None
    organism: Any = None
    independent: Any = None
    scheme: str | None = None
    rows: Any = None
    rule: str | None = None
    id_map: Any = None
    known: Any = None
    sample: Any = None
    merge: bool = False
    shared: bool = False
    reading: Reading | None = None

    @cached_property
    def indexed_id_map(self) -> IdMap:
        """The id map, read. It serves wherever proteins are joined."""
        if self.id_map is None:
            return {}
        if is_path(self.id_map):
            return index_id_map(read_id_map(Path(self.id_map).expanduser(), name=str(self.id_map)))
        from distributions.analysis.frames import id_rows

        return index_id_map(id_rows(self.id_map))


@contextmanager
def open_calls(calls: Any, reading: Reading | None = None, *, merge: bool = False) -> Iterator[list[Named]]:
    """The sets in a path, in anything that `frames.sets_in` takes, or in a list of those.

    `merge` reads them as chunks of one run.
    """
    with ExitStack() as files:
        sets = _opened(list(calls) if isinstance(calls, Iterator) else calls, reading or Reading(), files)
        yield merged(sets) if merge else sets


@contextmanager
def open_truth(truth: Any, reading: Reading | None = None, *, merge: bool = False) -> Iterator[list[Named]]:
    """As `open_calls`, for true labels. A frame from `read` must not pass its calls off as those."""
    attrs, columns = getattr(truth, "attrs", {}), getattr(truth, "columns", ())
    written = attrs.get(WRITTEN, ())
    has_calls = any(name in columns and not facts["experimental"] for name, facts in attrs.get(READ, {}).items())
    if has_calls and (added := [str(name) for name in columns if name not in ("id", *written)]):
        raise InputError(f"the true labels are a frame from `read`, with {listed(added)} added; give only their column")
    with open_calls(truth, reading, merge=merge) as sets:
        for calls in (one.calls for one in sets if one.calls.predictor and not one.calls.experimental):
            advice = "; if you have put the true ones in their place, give that column alone, renamed" * bool(written)
            raise InputError(f"these are {calls.name}'s predictions, not true labels{advice}", file=calls.file)
        _require_all_labels(truth)
        yield sets


def _require_all_labels(given: Any) -> None:
    """A protein counts in each of its true classes, of which the column of main labels from `read` has only one."""
    attrs = getattr(given, "attrs", {})
    columns = list(given.columns) if hasattr(given, "columns") else [getattr(given, "name", None)]
    for name in attrs.get(READ, ()):
        if name in columns and (every := all_labels_heading(name)) in attrs[WRITTEN] and every not in columns:
            raise InputError(f"'{name}' has only each protein's first class; give the column '{every}' from `read`")


def correct_sets(sets: Sequence[Named], options: Options) -> tuple[list[CorrectedSet], Registry]:
    """Each set's result, and as much of the catalogue as they needed."""
    requests, catalogue = requests_for(sets, options)
    asked = list(zip(sets, requests, strict=True))
    if not (options.reading and options.reading.columns):
        asked = [(one, request) for one, request in asked if _in_its_mode(one, request, sets, catalogue)]
    return [correct_set(one, request, catalogue) for one, request in asked], catalogue


def _in_its_mode(one: Named, request: Request, sets: Sequence[Named], catalogue: Registry) -> bool:
    """False for a pipeline's run of a tool in another organism's mode, if the file has that for this one too."""
    if not (one.column and one.calls.mode):
        return True
    runs = [other.calls for other in sets if (other.path, other.calls.predictor) == (one.path, one.calls.predictor)]
    tool, _ = tool_of(one.calls, Request(), catalogue)
    return not tool or tool.mode_for(request.organism, (run.mode or "" for run in runs)) in (None, one.calls.mode)


def requests_for(sets: Sequence[Named], options: Options) -> tuple[list[Request], Registry]:
    matrices, versions, modes, organisms, independence = (
        _for_each(name, getattr(options, name), sets)
        for name in ("matrix", "version", "mode", "organism", "independent")
    )
    versions = [str(version or "") for version in versions]
    one_tool = len(_listed(options.matrix)) == 1 and matrices[0] is not None
    if one_tool:
        _check_one_tool(sets, versions)
    read = {id(matrix): matrix for matrix in matrices}
    called = {spelling(label) for one in sets for label in one.calls.label_counts}
    read = {key: _matrix(matrix, options, called) for key, matrix in read.items()}
    named = any(versions) or any(name and not own for name, own in read.values())
    catalogue = shipped() if named else shipped(frozenset(one.calls.predictor or "" for one in sets))
    requests = []
    for matrix, version, mode, organism, said in zip(matrices, versions, modes, organisms, independence, strict=True):
        name, own = read[id(matrix)]
        # What `benchmark` returns knows the scheme that it was measured in.
        slug = options.scheme or (matrix.scheme if isinstance(matrix, Benchmark) else None)
        scheme = catalogue.scheme(str(slug).lower()) if slug else None
        if said is not None and not (own and said in INDEPENDENT):
            raise InputError(f"--independent describes a --matrix file; say '{AUTO}' for calls that have none")
        stated = catalogue.organism(str(organism)) if organism else None
        independent = INDEPENDENT.get(said)
        requests.append(Request(version, mode or "", stated, scheme, name, own, independent, name if one_tool else ""))
    return requests, catalogue


def is_path(value: Any) -> bool:
    return isinstance(value, str | os.PathLike)


def are_paths(given: Any) -> bool:
    """Whether this is a path or a list of them. A list of texts is one of labels if they repeat and name no file."""
    if not isinstance(given, list | tuple):
        return is_path(given)
    if not given or not all(map(is_path, given)):
        return False
    distinct = set(given)
    return len(distinct) == len(given) or any(not isinstance(one, str) or Path(one[:255]).is_file() for one in distinct)


def _opened(calls: Any, reading: Reading, files: ExitStack) -> list[Named]:
    if are_paths(calls):
        return files.enter_context(read_paths([Path(path).expanduser() for path in _listed(calls)], reading))
    if not isinstance(calls, list | tuple) or all(is_path(part) or not isinstance(part, Iterable) for part in calls):
        from distributions.analysis.frames import sets_in

        sets = sets_in(calls, reading.columns)
        if any(one.calls.experimental for one in sets):
            _require_all_labels(calls)
        refuse_only_hits(sets[0].calls.proteins, reading.proteins)
        return sets
    # Positions in separate arrays do not say which protein is which.
    sets = [
        one if is_path(part) or hasattr(part, "loc") else replace(one, calls=replace(one.calls, has_ids=False))
        for part in calls
        for one in _opened(part, reading, files)
    ]
    names = Counter(one.name for one in sets)
    return [replace(one, name=f"{one.name} ({n})") if names[one.name] > 1 else one for n, one in enumerate(sets, 1)]


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _for_each(option: str, values: Any, sets: Sequence[Named]) -> list[Any]:
    given = [None if isinstance(value, str) and value in (AUTO, "") else value for value in _listed(values)]
    if len(given) not in (1, len(sets)):
        names = ", ".join(one.name for one in sets[:10]) + ", ..." * (len(sets) > 10)
        raise InputError(
            f"--{option} is given {len(given)} times for {plural(len(sets), 'set')} of calls ({names}); "
            f"give it once for all, or once for each with '{AUTO}' for those that need none"
        )
    return given * len(sets) if len(given) == 1 else given


def _check_one_tool(sets: Sequence[Named], versions: Sequence[str]) -> None:
    """A matrix holds one predictor's errors, so it cannot serve several."""
    tools = {
        f"{one.calls.predictor or one.column} {one.calls.version or version}".strip()
        for one, version in zip(sets, versions, strict=True)
    } - {""}
    if len(tools) > 1:
        raise InputError(
            f"one --matrix cannot correct different methods ({', '.join(sorted(tools))}); "
            f"give one for each, in order, with '{AUTO}' for the catalogue's choice"
        )


def _matrix(given: Any, options: Options, called: Collection[str]) -> tuple[str, Matrix | None]:
    """A matrix's name, and its counts unless it is one of the catalogue."""
    if given is None:
        return "", None
    if not is_path(given):
        from distributions.analysis.frame_matrices import matrix_in

        return OWN_MATRIX, matrix_in(given, options.rows, called)
    name = os.fspath(given)
    if os.path.lexists(path := Path(name).expanduser()):
        from predictors.formats.matrices.reading import read_matrix

        return name, read_matrix(path, name=name, rows=options.rows, is_class=lambda one: spelling(one) in called)
    if name not in shipped().matrices:
        raise InputError("there is no such file, and `protcensus catalogue matrices` has no such name", file=name)
    return name, None
