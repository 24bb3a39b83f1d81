"""`contrast` on files and on Python's values, with no database."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

from distributions.analysis.contrasts.answers import Contrast
from distributions.analysis.contrasts.contrasting import contrast_units
from distributions.analysis.contrasts.lists import contrast_list
from distributions.analysis.contrasts.manifests import stated_in
from distributions.analysis.contrasts.units import Unit
from distributions.analysis.files import Named
from distributions.analysis.inputs import Options, correct_sets, open_calls
from distributions.analysis.joins import require_same_numbering
from distributions.analysis.parts import beside
from distributions.analysis.questions import by_question
from distributions.analysis.requests import CorrectedSet
from distributions.stats.estimate import all_classes
from predictors.catalogue import shipped
from predictors.domain.errors import InputError
from predictors.domain.grouping import by_key
from predictors.domain.labels import listed
from predictors.domain.matrix import spelling
from predictors.formats.callset import CallSet
from predictors.formats.manifests import read_manifest
from predictors.formats.source import naming


@dataclass(frozen=True)
class Given:
    """One proteome's `calls`, as `open_calls` takes them. With no `name`, it takes that of the calls."""

    calls: Any
    group: str = ""
    name: str = ""


def contrast_given(proteomes: Sequence[Given], options: Options) -> Contrast:
    """Two proteomes with no group, or the proteomes of two groups."""
    with ExitStack() as files:
        sets = _corrected(proteomes, options, files)
        names = _apart([one.name or found.name for one, found in zip(proteomes, sets, strict=True)], proteomes)
        units, classes = _units(sets, names)
        sides = by_key((given.group or unit.name, unit) for given, unit in zip(proteomes, units, strict=True))
        return contrast_units(sides, classes, "groups" if len(units) > 2 else "proteomes", sets[0].result.scheme)


def contrast_subset(calls: Any, ids: Collection[str], options: Options, mask: CallSet | None = None) -> Contrast:
    """The proteins with these `ids` against the rest. `mask` has all the rows that the ids were picked from."""
    with ExitStack() as files:
        (one,) = _corrected([Given(calls)], options, files)
        if not one.calls.has_ids:
            raise InputError("a list needs each protein's call, and these are only totals", file=one.calls.file)
        (whole,), classes = _units([one], [one.name])
        table, scheme = one.calls.table(), one.result.scheme
        if mask:
            require_same_numbering(table, mask.table(), ("the calls", "the mask"))
        return contrast_list(whole, table, one.plan, ids, classes, scheme=scheme, id_map=options.indexed_id_map)


def contrast_manifest(path: Path, options: Options) -> Contrast:
    """The two groups in a manifest's `group` column. Files lie beside it, and a row with no group is left out."""
    rows = [row for row in read_manifest(path, name=str(path)) if row.group]
    if not rows:
        raise InputError("the manifest needs a 'group' column, which puts each proteome in one of two", file=str(path))
    by_proteome = by_key((row.proteome, row) for row in rows)
    proteomes = [
        Given([path.parent / row.file for row in own], own[0].group or "", name) for name, own in by_proteome.items()
    ]
    with naming(str(path)):
        stated = {fact: stated_in(by_proteome.values(), fact, options) for fact in ("version", "organism", "mode")}
    return contrast_given(proteomes, replace(options, **stated))


def _corrected(proteomes: Sequence[Given], options: Options, files: ExitStack) -> list[CorrectedSet]:
    """One set for each proteome. The `files` stay open, since their rows may be read again."""
    opened: list[list[Named]] = []
    for one in proteomes:
        with naming(one.name or None):
            opened.append(files.enter_context(open_calls(one.calls, options.reading, merge=options.rule is None)))
    if options.rule is not None:
        from distributions.analysis.ensembles.rule_requests import apply_to

        return [one.corrected for one in apply_to(opened, options.rule, options)]
    if several := next((own for own in opened if len(own) > 1), None):
        names = listed([one.column or one.name for one in several])
        raise InputError(f"these calls are of several methods ({names}); choose one with --column, or give a --rule")
    return correct_sets([own[0] for own in opened], options)[0]


def _apart(names: Sequence[str], proteomes: Sequence[Given]) -> list[str]:
    """Names that differ: two Series of one column are 'a' and 'b', and those of a group are numbered."""
    if len(set(names)) == len(names):
        return list(names)
    if not proteomes[0].group:
        return ["a", "b"]
    numbers = {one.group: count(1) for one in proteomes}
    return [f"{one.group} {next(numbers[one.group])}" for one in proteomes]


def _units(sets: Sequence[CorrectedSet], names: Sequence[str]) -> tuple[list[Unit], Sequence[str]]:
    """The sets as units, and their classes, under the names that the first set gives them."""
    renamed = _common_names(sets)
    # A digest reads every row, so it is taken only where the counts are the same.
    twins = len(sets) == 2 and sets[0].calls.label_counts == sets[1].calls.label_counts
    units = [
        _unit(one, name, renamed[one.correction.classes], _digest(one) if twins else "")
        for one, name in zip(sets, names, strict=True)
    ]
    return units, all_classes([list(own.values()) for own in renamed.values()])


def _common_names(sets: Sequence[CorrectedSet]) -> dict[tuple[str, ...], dict[str, str]]:
    """For each list of classes among the sets, the names that they take in the contrast."""
    kinds = list({(one.result.scheme, one.correction.classes): one for one in sets}.values())
    alike, *others = by_question(kinds, list(shipped(frozenset()).schemes.values()))
    lists = [one.correction.classes for one in kinds]
    if not others:
        return {own: dict(zip(own, one.correction.classes, strict=True)) for own, one in zip(lists, alike, strict=True)}
    # Where only the calls name the classes, one side may simply have no protein of some.
    fullest = {spelling(name): name for name in max(lists, key=len)}
    shared = all(len(fullest.keys() & map(spelling, own)) >= min(2, len(own)) for own in lists)
    if shared and not any(one.result.scheme for one in kinds):
        return {own: {name: fullest.setdefault(spelling(name), name) for name in own} for own in lists}
    questions = " and ".join(f"{one.name} ({listed(one.correction.classes, 4)})" for one in (alike[0], others[0][0]))
    raise InputError(f"{questions} answer different questions; name a --scheme that both answer")


def _unit(one: CorrectedSet, name: str, renamed: Mapping[str, str], digest: str) -> Unit:
    result = beside(one.result, 0)
    if not (inputs := one.plan.inputs if one.plan else None):
        return Unit(name, result, one.calls.label_counts, one.calls.uncalled, groups=renamed, digest=digest)
    groups = {own: renamed[group] for own, group in inputs.groups.items()} or renamed
    return Unit(name, result, inputs.counts, inputs.uncalled, inputs.matrix_value(), inputs.ruled_out, groups, digest)


def _digest(one: CorrectedSet) -> str:
    """Two tables of equal totals may be of different proteins, unless they are one file."""
    return one.calls.digest() if one.calls.has_ids else one.calls.file or ""
