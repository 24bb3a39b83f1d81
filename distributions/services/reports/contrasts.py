"""Contrasts of stored results. Two proteomes or two groups need only their counts; a list reads one set's calls."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from distributions.analysis.contrasts.answers import Contrast
from distributions.analysis.contrasts.contrasting import contrast_units
from distributions.analysis.contrasts.lists import contrast_list
from distributions.analysis.contrasts.units import Unit
from distributions.analysis.wording import series
from distributions.models import Proteome, Result
from distributions.services.proteomes import id_map_of
from distributions.services.results.planning import plan_again
from distributions.services.results.selection import OUTLINE, in_full, marked_results
from distributions.services.results.stored import ResultInScheme, Waiting, answer_from
from distributions.services.uploads.sets import calls_to_join
from predictors.domain.errors import InputError, NotFound
from predictors.domain.grouping import by_key, told_apart
from predictors.domain.labels import listed
from predictors.domain.matrix import spelling
from predictors.domain.notes import Note
from predictors.history.past import rows_then
from predictors.models import Predictor
from predictors.services.snapshot import Snapshot, load_registry


@dataclass(frozen=True)
class Chosen:
    """What to contrast: the slugs `a` and `b`, two groups by name, or a `subset` of one `a` and the rest of it.

    Beside `a` and `b`, the groups are only names for them. By default the version is the one that most of the
    proteomes have, and the scheme that version's main one. `version_b` is that of the second side, if it has another.
    """

    a: Sequence[str] = ()
    b: Sequence[str] = ()
    group_a: str = ""
    group_b: str = ""
    subset: Collection[str] = ()
    version: str = ""
    version_b: str = ""
    scheme: str = ""
    as_of: datetime | None = None


def groups_of(proteomes: Iterable[Proteome]) -> dict[str, list[Proteome]]:
    """The proteomes by group. Groups that are spelled alike are one."""
    groups = by_key((spelling(one.group), one) for one in proteomes)
    return {own[0].group: own for key, own in sorted(groups.items()) if key}


def stored_contrast(chosen: Chosen) -> Contrast:
    rows = rows_then(Proteome.with_removed.all(), chosen.as_of)
    every, names = {one.slug: one for one in rows if not one.removed}, (chosen.group_a, chosen.group_b)
    if unknown := [slug for slug in (*chosen.a, *chosen.b) if slug not in every]:
        raise NotFound(f"there is no proteome '{unknown[0]}'")
    a, b = ([every[slug] for slug in dict.fromkeys(slugs)] for slugs in (chosen.a, chosen.b))
    if chosen.subset and len(a) == 1 and not (b or any(names)):
        return _against_the_rest(a[0], chosen)
    if all(names) and not (a or b or chosen.subset):
        groups = groups_of(every.values())
        return _contrast([_group(name, groups) for name in names], chosen)
    if a and b and not chosen.subset:
        usual = _names([*a, *b]) if len(a) == len(b) == 1 else ["group A", "group B"]
        return _contrast([(chosen.group_a or usual[0], a), (chosen.group_b or usual[1], b)], chosen)
    raise InputError("give `a` and `b`, or `group_a` and `group_b`, or one `a` with a `subset`")


def _group(asked: str, groups: Mapping[str, list[Proteome]]) -> tuple[str, list[Proteome]]:
    for name, members in groups.items():
        if spelling(name) == spelling(asked):
            return name, members
    known = f"there are {listed(list(groups))}" if groups else "a manifest's 'group' column sets them"
    raise NotFound(f"no proteome is in the group '{asked}'; {known}")


def _against_the_rest(proteome: Proteome, chosen: Chosen) -> Contrast:
    registry, ids = load_registry(chosen.as_of), chosen.subset
    ((answer,),) = _answers([[proteome]], chosen, registry)
    (whole,) = _units([answer], {proteome.pk: proteome.name}, registry, chosen.as_of)
    row, own, scheme = answer.result.prediction_set, registry.schemes[answer.result.scheme_id], answer.scheme
    table, plan = calls_to_join(row, own).table(), plan_again(answer.result, row, proteome, own, registry)
    return contrast_list(whole, table, plan, ids, scheme.names, scheme=scheme.slug, id_map=id_map_of(proteome))


def _names(proteomes: Sequence[Proteome]) -> list[str]:
    names = told_apart({one.slug: one.name for one in proteomes})
    return [names[one.slug] for one in proteomes]


def _contrast(sides: Sequence[tuple[str, Sequence[Proteome]]], chosen: Chosen) -> Contrast:
    registry, (name_a, a), (name_b, b) = load_registry(chosen.as_of), *sides
    if len(a) + len(b) > 2 and (both := set(a) & set(b)):
        raise InputError(f"{series(sorted(map(str, both)), 4)} cannot be in both groups")
    if name_a == name_b:
        name_a, name_b = f"{name_a} (A)", f"{name_b} (B)"
    answers = _answers([a, b], chosen, registry)
    names = dict(zip((one.pk for one in (*a, *b)), _names([*a, *b]), strict=True))
    units = [_units(side, names, registry, chosen.as_of) for side in answers]
    if len(a) == len(b) == 1:
        sets = (side[0].result.prediction_set for side in answers)
        # Two tables of equal totals may be of different proteins.
        digests = (row.digest if row.has_ids else str(row.pk) for row in sets)
        units = [[replace(unit, digest=digest)] for (unit,), digest in zip(units, digests, strict=True)]
    used = {answer.result.proteome_id for side in answers for answer in side}
    notes = []
    if left := [name for pk, name in names.items() if pk not in used]:
        notes.append(Note("left-out", f"Left out, for having no such result: {series(left, 6)}."))
    scheme = answers[0][0].scheme
    named = {name_a: units[0], name_b: units[1]}
    return contrast_units(named, scheme.names, "groups" if len(a) + len(b) > 2 else "proteomes", scheme.slug, notes)


def _answers(sides: Sequence[Sequence[Proteome]], chosen: Chosen, registry: Snapshot) -> list[list[ResultInScheme]]:
    """For each side, the result of each proteome that has one."""
    ids = [one.pk for side in sides for one in side]
    held: dict[int, dict[int, list[Result]]] = defaultdict(lambda: defaultdict(list))
    for result in Result.objects.in_force(chosen.as_of).filter(proteome__in=ids).only(*OUTLINE):
        held[result.version_id][result.proteome_id].append(result)
    if not held:
        raise NotFound(f"there {'was' if chosen.as_of else 'is'} no result for these proteomes")
    scheme = registry.scheme(chosen.scheme) if chosen.scheme else None

    def fitness(version: int, sides: Sequence[Sequence[Proteome]]) -> tuple[object, ...]:
        found = [[answer_from(held[version].get(one.pk, ()), scheme, registry) for one in side] for side in sides]
        results = [answer.result for side in found for answer in side if answer and not answer.result.problem]
        predicted = registry.versions[version].predictor.kind != Predictor.Kind.EXPERIMENTAL
        return all(map(any, found)), predicted, len(results), any(one.matrix_id for one in results), version

    first = registry.find_version(chosen.version).pk if chosen.version else max(held, key=lambda pk: fitness(pk, sides))
    versions = [first, registry.find_version(chosen.version_b).pk if chosen.version_b else first]
    mains = Counter(one.scheme_id for own in held[first].values() for one in own if not one.position)
    scheme = scheme or (registry.schemes[mains.most_common(1)[0][0]] if mains else None)
    answers = []
    for side, version in zip(sides, versions, strict=False):
        found = [answer for one in side if (answer := answer_from(held[version].get(one.pk, ()), scheme, registry))]
        if not found:
            question = f" in the scheme '{scheme.slug}'" if scheme else ""
            raise InputError(
                f"{registry.versions[version]} has no result{question} for {series(map(str, side), 4)}; choose another "
                "version or scheme, or one version for each side"
            )
        if all(answer.result.problem for answer in found):
            raise Waiting(found[0].result.problem)
        answers.append(in_full([answer for answer in found if not answer.result.problem]))
    return answers


def _units(
    answers: Sequence[ResultInScheme], names: Mapping[int, str], registry: Snapshot, as_of: datetime | None
) -> list[Unit]:
    own = [replace(answer, scheme=registry.schemes[answer.result.scheme_id], groups={}) for answer in answers]
    units = []
    for answer, result in zip(answers, marked_results(own, as_of), strict=True):
        row, inputs = answer.result, answer.inputs
        groups = {name: answer.groups.get(group, group) for name, group in inputs.group_of_each_class().items()}
        facts = inputs.counts, inputs.uncalled, inputs.matrix_value(), inputs.ruled_out, groups
        units.append(Unit(names[row.proteome_id], result, *facts))
    return units
