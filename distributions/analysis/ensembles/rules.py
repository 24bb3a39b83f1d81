"""A rule's calls: what its conditions mean, which proteins meet it, and how many each step removes."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pyarrow as pa

from distributions.analysis.ensembles.answers import RuleStep
from distributions.analysis.ensembles.voting import calls_table, classes_called
from distributions.analysis.proteins import ProteinTable
from distributions.stats.ensembles.rule import NOT_MET, Condition, Rule, passing
from predictors.domain.errors import InputError
from predictors.domain.labels import LabelMap, listed
from predictors.domain.matrix import spelling
from predictors.domain.organisms import Organism
from predictors.domain.schemes import Scheme, SchemeClass
from predictors.domain.tools import ToolVersion
from predictors.formats.arrays import arrow, optional_strings


def rule_scheme(rule: Rule, slug: str, title: str, schemes: Iterable[Scheme]) -> Scheme:
    """The rule's class and the rest. It groups each scheme that has this class, so their references can check it."""
    groups = {
        scheme.slug: {name: rule.name if name == found else NOT_MET for name in scheme.names}
        for scheme in schemes
        if (found := scheme.find(rule.name))
    }
    classes = [(rule.name, "yes"), (NOT_MET, "no")]
    own = (SchemeClass(name, (word,) * (spelling(rule.name) not in ("yes", "no"))) for name, word in classes)
    return Scheme(slug, title, tuple(own), groups=groups)


def label_maps(tool: ToolVersion, organism: Organism | None, labels: Iterable[str] = ()) -> list[LabelMap]:
    """The ways to read a tool's labels, one for each of its schemes. Those that know all of `labels` come first."""
    maps = [tool.label_map(scheme, organism) for scheme in tool.schemes_for(organism)]
    return sorted(maps, key=lambda one: None in map(one.classes, labels))


def find_class(condition: Condition, maps: Sequence[LabelMap]) -> tuple[LabelMap, str]:
    """The class that a condition names, by its own name, else by a synonym, else by the tool's label."""
    named = [(one, name) for one in maps if (name := one.scheme.find(condition.name))]
    found = (
        [(one, name) for one, name in named if spelling(name) == spelling(condition.name)]
        or named
        or [(one, names[0]) for one in maps if len(names := one.classes(condition.name) or ()) == 1]
    )
    if len(meant := list(dict.fromkeys(name for _, name in found))) > 1:
        raise InputError(f"for {condition.member}, '{condition.name}' could be any of {listed(meant)}; write which")
    if not found:
        known = list(dict.fromkeys(name for one in maps for name in one.scheme.names))
        raise InputError(f"{condition.member} has no class '{condition.name}' here; it has {listed(known, 20)}")
    return found[0]


def spelled_out(rule: Rule, maps: Mapping[str, Sequence[LabelMap]]) -> Rule:
    """The rule with each class under its own name."""
    return rule.reworded(lambda one: Condition(one.member, find_class(one, maps[one.member])[1]))


def apply_rule(
    rule: Rule, table: ProteinTable, maps: Mapping[str, Sequence[LabelMap]]
) -> tuple[pa.Table, list[RuleStep]]:
    """Each protein's call beside its members' labels, and the steps. `table` and `maps` go by the rule's members.

    A condition holds if any of a protein's labels stands for the class. A protein that a member lacks, or has no call
    for, has no call, whatever the other members say: to judge some of those and not others would bias the shares.
    """
    holds, called = {}, {member: np.ones(len(table), dtype=bool) for member in rule.members}
    for condition in rule.conditions:
        labels, name = find_class(condition, maps[condition.member])
        classes = classes_called(table, condition.member, labels)
        holds[condition] = classes[:, labels.scheme.names.index(name)]
        called[condition.member] &= classes.any(axis=1)
    judged = np.all(list(called.values()), axis=0)
    if not judged.any():
        raise InputError(f"no protein has a call from each of {listed(rule.members)}")

    tests = [(f"has a call from {member}", has) for member, has in called.items() if not has.all()]
    tests += [(str(part), passing(part, holds)) for part in rule.steps]
    left, steps = np.ones(len(table), dtype=bool), []
    for text, passes in tests:
        steps.append(RuleStep(text, int((left & ~passes).sum()), int((left & passes).sum())))
        left &= passes

    columns = {"label": optional_strings([None, NOT_MET, rule.name]).take(arrow(judged.astype(int) + left))}
    for member in rule.members:
        codes, distinct = table.labels(member, "labels")
        columns[f"{member} call"] = optional_strings(distinct).take(arrow(codes))
    return calls_table(table, columns), steps
