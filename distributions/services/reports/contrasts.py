"""Contrasts of stored results. Two proteomes or two groups need only their counts; a list reads one set's calls."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from distributions.analysis.census import groups_in, matrix_in
from distributions.analysis.contrasts.answers import Contrast
from distributions.analysis.contrasts.contrasting import contrast_units
from distributions.analysis.contrasts.lists import contrast_list
from distributions.analysis.contrasts.units import Unit
from distributions.analysis.overlap import MAX_JOINED
from distributions.analysis.wording import series, told_apart
from distributions.models import Proteome, Result
from distributions.services.proteomes import id_map_of
from distributions.services.reports.ensembles import ensembles_described
from distributions.services.results.planning import draft_result
from distributions.services.results.selection import OUTLINE, in_full, marked, whole_sizes
from distributions.services.results.stored import ResultInScheme, Waiting, answer_from, stored_result
from distributions.services.uploads.sets import calls_held
from predictors.domain.errors import InputError, NotFound
from predictors.domain.labels import listed
from predictors.domain.matrix import spelling
from predictors.domain.notes import Note
from predictors.history.past import rows_at
from predictors.models import Predictor
from predictors.services.snapshot import Snapshot, load_registry


@dataclass(frozen=True)
class Chosen:
    """Which calls to contrast. `version_b` is that of the second side, if it has another.

    By default the version is the one that most of the proteomes have, and the scheme that version's main one.
    """

    version: str = ""
    version_b: str = ""
    scheme: str = ""
    as_of: datetime | None = None


def proteomes_at(as_of: datetime | None) -> dict[str, Proteome]:
    """The proteomes that there were, by slug."""
    rows = rows_at(Proteome.with_removed.all(), as_of).values() if as_of else Proteome.objects.all()
    return {one.slug: one for one in rows if not one.removed}


def groups_of(proteomes: Iterable[Proteome]) -> dict[str, list[Proteome]]:
    """The proteomes by group. Groups that are spelled alike are one."""
    groups = defaultdict(list)
    for one in proteomes:
        groups[spelling(one.group)].append(one)
    return {own[0].group: own for key, own in sorted(groups.items()) if key}


def contrast_groups(a: str, b: str, chosen: Chosen) -> Contrast:
    """Two groups by their names."""
    groups = groups_of(proteomes_at(chosen.as_of).values())
    names = {spelling(name): name for name in groups}
    if unknown := [name for name in (a, b) if spelling(name) not in names]:
        known = f"there are {listed(list(groups))}" if groups else "a manifest's 'group' column sets them"
        raise NotFound(f"no proteome is in the group '{unknown[0]}'; {known}")
    return _contrast([(name, groups[name]) for name in (names[spelling(a)], names[spelling(b)])], chosen)


def contrast_proteomes(a: Sequence[str], b: Sequence[str], chosen: Chosen, names: Sequence[str] = ("", "")) -> Contrast:
    """One slug on each side, or several, which make two groups with these `names`."""
    every = proteomes_at(chosen.as_of)
    sides = [[_proteome(slug, every) for slug in dict.fromkeys(slugs)] for slugs in (a, b)]
    usual = _names([side[0] for side in sides]) if max(map(len, sides)) == 1 else ["group A", "group B"]
    return _contrast([(name or own, side) for name, own, side in zip(names, usual, sides, strict=True)], chosen)


def contrast_stored_list(slug: str, ids: Collection[str], chosen: Chosen) -> Contrast:
    proteome, registry = _proteome(slug, proteomes_at(chosen.as_of)), load_registry(chosen.as_of)
    ((answer,),) = _answers([[proteome]], chosen, registry)
    (whole,) = _units([answer], {proteome.pk: proteome.name}, registry, chosen.as_of)
    result = answer.result
    row, scheme = result.prediction_set, answer.scheme
    if not row.has_ids or row.proteins > MAX_JOINED:
        raise InputError(f"a list needs each protein's call, for at most {MAX_JOINED:,} proteins, and {row} has not")
    own, method = registry.schemes[result.scheme_id], registry.tools[result.version_id]
    used = [registry.candidates[result.matrix_id]] if result.matrix_id else []
    draft = draft_result(row.answering(own), proteome, own, registry, used, method)
    if not draft.plan:
        raise Waiting(draft.result.problem)
    table = calls_held(row).answering(own).table()
    return contrast_list(whole, table, draft.plan, ids, scheme.names, scheme=scheme.slug, id_map=id_map_of(proteome))


def _proteome(slug: str, every: Mapping[str, Proteome]) -> Proteome:
    if slug not in every:
        raise NotFound(f"there is no proteome '{slug}'")
    return every[slug]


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
    wholes = whole_sizes(as_of, proteome__in=[answer.result.proteome_id for answer in answers])
    units = []
    for answer in answers:
        row, inputs = answer.result, answer.result.inputs
        own = replace(answer, scheme=registry.schemes[row.scheme_id], groups={})
        result = marked(stored_result(own, None, registry, as_of), wholes.get(row.proteome_id, 0))
        groups = {name: answer.groups.get(group, group) for name, group in groups_in(inputs).items()}
        facts = inputs["counts"], inputs["uncalled"], matrix_in(inputs), tuple(inputs["ruled_out"]), groups
        units.append(Unit(names[row.proteome_id], result, *facts, digest=str(row.prediction_set_id)))
    described = ensembles_described(unit.result for unit in units)
    for unit in units:
        unit.result.citation = described.get(unit.result.name, unit.result.citation)
    return units
