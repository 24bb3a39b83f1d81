"""Which results answer the same question, where all that is known of them may be the names of their classes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from distributions.analysis.corrected import Corrected
from distributions.analysis.parts import MOST
from predictors.domain.matrix import spelling
from predictors.domain.schemes import Scheme

AnyCorrected = TypeVar("AnyCorrected", bound=Corrected)


def by_question(members: Sequence[AnyCorrected], schemes: Sequence[Scheme]) -> list[list[AnyCorrected]]:
    """Groups of results. In each group's `correction` and `classes`, a class has the name that the first gives it."""
    groups: list[list[AnyCorrected]] = []
    for one in members:
        for group in groups:
            if (names := _translation(one, group, schemes)) is not None:
                correction = one.correction.regroup(names, list(names.values()))
                classes = {label: names.get(name, name) for label, name in one.classes.items()}
                group.append(replace(one, correction=correction, classes=classes))
                break
        else:
            groups.append([one])
    return groups


def _translation(one: Corrected, group: Sequence[Corrected], schemes: Sequence[Scheme]) -> dict[str, str] | None:
    """Each class under the group's name for it, or None if the group answers another question."""
    own = one.correction.classes
    theirs = list(dict.fromkeys(name for member in group for name in member.correction.classes))
    stated = {member.result.scheme for member in (one, *group) if member.result.scheme}
    if len(stated) > 1:
        return None
    for scheme in [*(scheme for scheme in schemes if stated <= {scheme.slug}), None]:
        key = scheme.find if scheme else spelling
        ours, known = {key(name): name for name in own}, {key(name): name for name in theirs}
        if None in ours or None in known or len(ours) < len(own) or len(known) < len(theirs):
            continue
        common, (fewer, more) = len(ours.keys() & known.keys()), sorted((len(ours), len(known)))
        # Of two classes, one is 'all the rest', which is not the same rest as beside further classes.
        if fewer == 2 and not common == more == 2:
            continue
        if common == fewer or common >= (2 if scheme else MOST * more):
            return {name: known.get(key(name), name) for name in own}
    return None
