"""Which offline results may be compared or pooled. Nothing is known of the files but their classes and their ids."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from distributions.analysis.comparison import Entry, compare
from distributions.analysis.overlap import MOST, Pairs, agreement, paired_labels
from distributions.analysis.requests import Analysis
from predictors.domain.matrix import spelling
from predictors.domain.notes import Note
from predictors.domain.schemes import Scheme

# Runs of one tool that overlap less than this are of different proteomes.
FEW = 0.1
MAX_COMPARED = 40


def side_by_side(
    analyses: Sequence[Analysis], schemes: Iterable[Scheme], *, method: str, metric: str, one_tool: bool = False
) -> dict[str, Any]:
    """`one_tool` says that all are from the same predictor, though the files may not name it."""
    groups = _by_question(analyses, list(schemes))
    document = compare([], method, metric)
    notes = []
    if len(groups) > 1:
        listed = "; ".join(", ".join(one.name for one in group) for group in groups)
        notes.append(Note("different-schemes", f"These answer different questions and are not compared: {listed}."))
    for group in groups:
        document["classes"] += [name for one in group for name in one.correction.classes]
        if len(group) > MAX_COMPARED:
            notes.append(Note("too-many", f"More than {MAX_COMPARED} results are not compared or pooled."))
        elif len(group) > 1:
            compared = _Group(group, one_tool).compare(method, metric)
            document["distances"] += compared["distances"]
            notes += compared["notes"]
            if not document["pooled"]:
                document |= {key: compared[key] for key in ("pooled", "pooled_from")}
            elif compared["pooled"]:
                notes.append(Note("not-pooled", f"To pool {', '.join(compared['pooled_from'])}, give them alone."))
    return document | {
        "classes": list(dict.fromkeys(document["classes"])),
        "results": [one.to_json() for one in analyses],
        "notes": [note.to_json() for note in notes],
    }


class _Group:
    """Results in the same classes."""

    def __init__(self, members: Sequence[Analysis], one_tool: bool) -> None:
        self.members = members
        self.one_tool = one_tool
        self.notes: list[Note] = []
        self.pairs: dict[tuple[str, str], Pairs] = {
            (a.name, b.name): paired_labels(a.calls, b.calls)
            for a, b in combinations(members, 2)
            if a.calls.has_ids and b.calls.has_ids
        }

    def compare(self, method: str, metric: str) -> dict[str, Any]:
        wholes = [one for one in self.members if not self._is_part(one)]
        pooled = self._pool(wholes)
        document = compare([Entry(one.name, one.correction, one.name in pooled) for one in wholes], method, metric)
        for pair, (a, b) in zip(document["distances"], combinations(wholes, 2), strict=True):
            pair["agreement"] = agreement(self.pairs.get((a.name, b.name), Counter()), a.classes, b.classes)
        if any(self._separate_runs(a, b) and not _other_organism(a, b) for a, b in combinations(wholes, 2)):
            advice = (
                "Runs of one tool on different proteins are shown apart. If they are chunks of one run, add --merge."
            )
            self.notes.append(Note("separate-runs", advice))
        return document | {"notes": self.notes}

    def _shared(self, a: Analysis, b: Analysis) -> int | None:
        """None where one is a table of counts, which is taken to be of the same proteins."""
        pairs = self.pairs.get((a.name, b.name), self.pairs.get((b.name, a.name)))
        return None if pairs is None else pairs.total()

    def _same_tool(self, a: Analysis, b: Analysis) -> bool:
        return self.one_tool or bool(a.version and a.version.partition("@")[0] == b.version.partition("@")[0])

    def _separate_runs(self, a: Analysis, b: Analysis) -> bool:
        shared = self._shared(a, b)
        return shared is not None and self._same_tool(a, b) and shared < FEW * min(a.calls.proteins, b.calls.proteins)

    def _is_part(self, one: Analysis) -> bool:
        # A reference lists all that its database has, so it is no measure of a proteome's size.
        for other in self.members:
            comparable = self._shared(one, other) is not None and not other.calls.experimental
            other_proteome = self._separate_runs(one, other) or _other_organism(one, other)
            if comparable and not other_proteome and one.calls.proteins < MOST * other.calls.proteins:
                sizes = f"{one.name} has {one.calls.proteins:,} proteins and {other.name} has {other.calls.proteins:,}"
                advice = " Add --shared to compare the proteins that all have." if self._shared(one, other) else ""
                self.notes.append(Note("partial", f"{sizes}, so the former is neither compared nor pooled.{advice}"))
                return True
        return False

    def _pool(self, wholes: Sequence[Analysis]) -> set[str]:
        """The largest choice of corrected results that are from different predictors and of the same proteins."""
        corrected = [one for one in wholes if one.correction.matrix]

        def fits(a: Analysis, b: Analysis) -> bool:
            shared = self._shared(a, b)
            same_proteins = shared is None or shared >= MOST * max(a.calls.proteins, b.calls.proteins)
            return same_proteins and not self._same_tool(a, b) and not _other_organism(a, b)

        best: list[Analysis] = []
        for start in range(len(corrected)):
            pool: list[Analysis] = []
            for one in corrected[start:]:
                pool += [one] if all(fits(one, member) for member in pool) else []
            best = max(best, pool, key=len)
        names = {one.name for one in best} if len(best) > 1 else set()
        left_out = [one.name for one in corrected if one.name not in names]
        if left_out and not all(self._same_tool(a, b) for a, b in combinations(corrected, 2)):
            rule = "Pooling needs different predictors on the same proteins, and files with ids must share them."
            self.notes.append(Note("not-pooled", f"Not pooled: {', '.join(left_out)}. {rule}"))
        return names


def _other_organism(a: Analysis, b: Analysis) -> bool:
    return bool(a.organism and b.organism and not a.organism.overlaps(b.organism))


def _by_question(analyses: Sequence[Analysis], schemes: Sequence[Scheme]) -> list[list[Analysis]]:
    """In each group, a class has the name that the first member gives it."""
    groups: list[list[Analysis]] = []
    for one in analyses:
        for group in groups:
            if (names := _translation(one, group, schemes)) is not None:
                correction = one.correction.regroup(names, list(names.values()))
                classes = {label: names.get(name, name) for label, name in one.classes.items()}
                group.append(replace(one, correction=correction, classes=classes))
                break
        else:
            groups.append([one])
    return groups


def _translation(one: Analysis, group: Sequence[Analysis], schemes: Sequence[Scheme]) -> dict[str, str] | None:
    """Each class under the group's name for it, or None if the group answers another question."""
    own = one.correction.classes
    theirs = list(dict.fromkeys(name for member in group for name in member.correction.classes))
    stated = {member.scheme.slug for member in (one, *group) if member.scheme}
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
