"""True labels as a user gives them on the command line or in Python, for sets of calls that are corrected offline."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import pyarrow as pa

from distributions.analysis.best import Evidence, gather
from distributions.analysis.corrected import Corrected
from distributions.analysis.files import Named
from distributions.analysis.inputs import Options, is_path, open_truth
from distributions.analysis.joins import require_same_numbering
from distributions.analysis.labelled import join_labels, witnesses
from distributions.analysis.requests import CorrectedSet
from distributions.analysis.sheets import LOST_ORDER, UNSETTLED, ClassesOf, class_reader, refuse_absent, tidied
from distributions.analysis.truth import TrueLabels, Truth, known_labels, sample_labels
from distributions.stats.estimate import all_classes
from predictors.catalogue import shipped
from predictors.domain.errors import InputError
from predictors.domain.matrix import ALL_OF, MAX_CLASSES, spelling
from predictors.domain.organisms import Organism
from predictors.domain.registry import Registry
from predictors.domain.schemes import Scheme
from predictors.formats.labels import PLACEHOLDERS
from predictors.formats.sheets import AS_DOWNLOADED, SheetRow, holding_truth, in_order, read_sheet
from predictors.formats.source import naming


def evidence_for(members: Sequence[CorrectedSet], catalogue: Registry, options: Options) -> Evidence:
    """The evidence that true labels give. `members` are of the same proteins and answer one question."""
    if not (members := witnesses([one for one in members if one.calls.has_ids])):
        raise InputError("true labels go with proteins by their ids, and a table of counts has none")
    classes = all_classes([one.correction.classes for one in members])
    scheme = _scheme(members, classes, catalogue)
    organism = next((one.organism for one in members if one.organism), None)
    tables: dict[Corrected, pa.Table] = {one: one.calls.table() for one in members}
    sheets = [_sheet(one, tables[members[0]], classes) for one in _each(options.sample)]
    if not any(one.plan for one in members):
        classes += _uncalled_classes([row.label for _, rows in sheets for row in rows], classes, scheme)
    classes_of = class_reader(classes, scheme, catalogue.schemes.values())
    absent = {
        name for one in members if one.plan for lacked in one.plan.inputs.ruled_out for name in classes_of(lacked) or ()
    }
    # A coarse class is absent only if all its parts are.
    if any(one.plan and one.plan.inputs.groups for one in members):
        absent = set(scheme.ruled_out(organism)) if scheme else set()
    tidy = []
    for name, rows in sheets:
        with naming(name):
            tidy.append(tidied(rows, classes_of, classes))
            refuse_absent(tidy[-1], sorted(absent))
    truth = Truth(
        classes_of,
        [_known(one, classes, classes_of, scheme, organism) for one in _each(options.known)],
        sample_labels(", ".join(name for name, _ in sheets), tidy, classes_of),
        absent,
    )
    return gather(join_labels(tables, truth, options.indexed_id_map))


def _each(given: Any) -> list[Any]:
    """One source of labels, or a list of them. An empty table is none."""
    sources = list(given) if isinstance(given, list | tuple) else [] if given is None else [given]
    if not all(is_path(one) or isinstance(one, Mapping) or hasattr(one, "iloc") for one in sources):
        raise InputError("true labels are a path, or a Series of classes that is indexed by protein id")
    return [one for one in sources if is_path(one) or len(one)]


def _scheme(members: Sequence[CorrectedSet], classes: Sequence[str], catalogue: Registry) -> Scheme | None:
    """The scheme that was stated, or else the first that has all the classes. Its synonyms may be written."""
    stated = [catalogue.schemes[one.result.scheme] for one in members if one.result.scheme in catalogue.schemes]
    fitting = (one for one in catalogue.schemes.values() if len({*map(one.find, classes)} - {None}) == len(classes))
    return stated[0] if stated else next(fitting, None)


def _sheet(given: Any, calls: pa.Table, classes: Sequence[str]) -> tuple[str, list[SheetRow]]:
    if is_path(given):
        return os.fspath(given), read_sheet(Path(given).expanduser(), name=os.fspath(given), whole=True)
    import pandas as pd

    order = None
    if "order" in getattr(given, "columns", ()):
        order = pd.to_numeric(given["order"], errors="coerce")
        if order.isna().any():
            raise InputError("the sample's column 'order' needs each row's number")
    elif getattr(given, "attrs", {}).get(LOST_ORDER):
        raise InputError(
            "`read` leaves out a sheet's column 'order', which says which rows were reached; give the sheet's path as "
            "`sample`, or read it with pandas"
        )
    if isinstance(given, pd.DataFrame):
        given = given.drop(columns=["order", AS_DOWNLOADED], errors="ignore")
    _, table = _one_set(given, "the sample", [*classes, UNSETTLED])
    require_same_numbering(table, calls, ("the sample", "the calls"), any_order=True)
    ids, labels = table["id"].to_pylist(), table["labels"].to_pylist()
    rows = [SheetRow(id, label or "") for id, label in zip(ids, labels, strict=True)]
    if order is None:
        return "the sample", rows
    if len(order) != len(rows):
        raise InputError("the sample needs one row for each id")
    with naming("the sample"):
        return "the sample", in_order(list(zip(order, rows, strict=True)), whole=True)


def _one_set(given: Any, name: str, own_labels: Sequence[str]) -> tuple[Named, pa.Table]:
    """A source's one column of classes, and its rows. Beside other columns, that is the one that is headed so."""
    # A table, and what comes from `read`, keep their names, under which their tool is remembered.
    if not (is_path(given) or hasattr(given, "columns") or getattr(given, "attrs", None)):
        import pandas as pd

        given = pd.Series(given).rename(name)
    with naming(os.fspath(given) if is_path(given) else name), open_truth(given) as sets:
        one, *others = holding_truth([(one.column, one) for one in sets])
        if others or not one.calls.has_ids:
            found = f", headed 'class'; these are {', '.join(one.column or one.name for one in sets)}" * bool(others)
            raise InputError(f"true labels are one column of classes beside the proteins' ids{found}")
        return one, one.calls.with_own_labels(own_labels).table()


def _known(
    given: Any, classes: Sequence[str], classes_of: ClassesOf, scheme: Scheme | None, organism: Organism | None
) -> TrueLabels:
    """A database's own format is read through its label rules."""
    one, table = _one_set(given, "the known labels", classes)
    slug, reader = one.calls.predictor, classes_of
    with naming(one.name):
        if slug and scheme and slug in (catalogue := shipped(frozenset([slug]))).predictors:
            source = catalogue.predictors[slug]
            labels = catalogue.tool(source.ref(source.default_version)).label_map(scheme, organism)

            def reader(label: str) -> list[str] | None:
                found = labels.classes(label)
                return None if found is None else [name for one in found for name in classes_of(one) or ()]

        return known_labels(one.calls.name if slug else one.name, table, reader, classes)


def _uncalled_classes(cells: Sequence[str], classes: Sequence[str], scheme: Scheme | None) -> tuple[str, ...]:
    """The classes that only true labels have.

    Where only the calls name the classes, a sample may find more. A near miss of a name is still a mistake.
    """
    labels = [label for cell in cells for part in cell.split(ALL_OF) if (label := part.strip())]
    taken, new = [*map(spelling, classes)], defaultdict(list)
    for label in labels:
        if spelling(label) not in (*taken, *PLACEHOLDERS, UNSETTLED) and not (scheme and scheme.find(label)):
            new[spelling(label)].append(label)
    if 2 * sum(map(len, new.values())) > len(labels) or len(new) + len(classes) > MAX_CLASSES:
        return ()
    return tuple(own[0] for key, own in new.items() if not get_close_matches(key, taken, cutoff=0.75))
