"""A rule over sets of calls, with no database: which set each member is, and the rule's own corrected set."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import PurePath

import pyarrow.compute as pc
from msgspec.structs import replace as with_fields

from distributions.analysis.answers import Benchmark
from distributions.analysis.caveats import of_members
from distributions.analysis.ensembles.answers import RuleCount
from distributions.analysis.ensembles.rules import apply_rule, label_maps, rule_scheme, spelled_out
from distributions.analysis.files import Named
from distributions.analysis.inputs import Options, requests_for
from distributions.analysis.proteins import line_up
from distributions.analysis.requests import CorrectedSet, Request, correct_set, mode_of, tool_of
from distributions.stats.ensembles.rule import NOT_MET, Rule, parse_rule
from predictors.catalogue import shipped
from predictors.domain.errors import InputError
from predictors.domain.labels import LabelMap, listed
from predictors.domain.matrix import ALL_OF, spelling
from predictors.domain.notes import Note
from predictors.domain.registry import Registry
from predictors.domain.schemes import Scheme, SchemeClass
from predictors.domain.tools import ToolVersion
from predictors.formats.arrays import strings
from predictors.formats.callset import CallSet
from predictors.formats.merge import merge
from predictors.formats.source import naming

NAME = "rule"
RAW = Note(
    "no-matrix",
    "The rule has no matrix of its own, so its count is raw. `protcensus benchmark --rule` measures one.",
)


@dataclass(frozen=True)
class Member:
    """A set of calls that a rule may name, with the tool that made it, if that is known."""

    source: Named
    tool: ToolVersion | None
    request: Request

    @property
    def names(self) -> set[str]:
        ref, path = self.tool.ref if self.tool else "", PurePath(self.source.name)
        names = [self.source.name, path.stem, self.source.column, self.source.calls.name, ref, ref.partition("@")[0]]
        return {spelling(name) for name in names if name}


@dataclass(frozen=True)
class Ruled:
    """A rule's calls on one proteome, its steps, and a catalogue that has its scheme."""

    corrected: CorrectedSet
    count: RuleCount
    catalogue: Registry


def apply_to(proteomes: Sequence[Sequence[Named]], text: str, options: Options) -> list[Ruled]:
    """The rule on each proteome's sets. Of the `options`, the matrix is the rule's own, and the rest are the sets'."""
    rule, sets = parse_rule(text), [one for own in proteomes for one in own]
    if options.scheme:
        raise InputError("a rule has its own two classes, so it takes no --scheme; name its class, as in 'Nucleus if'")
    requests, catalogue = requests_for(sets, replace(options, matrix=None, independent=None))
    members = (_member(one, request, catalogue) for one, request in zip(sets, requests, strict=True))
    return [_ruled(rule, list(islice(members, len(own))), options) for own in proteomes]


def _member(one: Named, request: Request, catalogue: Registry) -> Member:
    calls = one.calls.as_version(request.version.rpartition("@")[2])
    with naming(calls.file):
        tool, notes = tool_of(calls, request, catalogue)
        mode = mode_of(calls, request.mode, tool, catalogue)
    return Member(replace(one, calls=replace(calls, mode=mode or None, notes=[*calls.notes, *notes])), tool, request)


def _ruled(rule: Rule, members: Sequence[Member], options: Options) -> Ruled:
    found = {name: _named(name, members) for name in rule.members}
    maps = {name: maps for name, (_, maps) in found.items()}
    rule = spelled_out(rule, maps)
    table = line_up({name: calls.table() for name, (calls, _) in found.items()}, options.indexed_id_map)
    made, steps = apply_rule(rule, table, maps)
    notes = [*table.notes, *of_members({name: calls.notes for name, (calls, _) in found.items()})]
    one = Named(NAME, CallSet.from_table(made, format=NAME, name=NAME, notes=notes))

    catalogue = shipped(frozenset())
    scheme = rule_scheme(rule, NAME, NAME, catalogue.schemes.values())
    catalogue = replace(catalogue, schemes={**catalogue.schemes, NAME: scheme})
    # Of what `benchmark` returns, only the counts: no catalogue has its scheme.
    matrix = options.matrix.matrix if isinstance(options.matrix, Benchmark) else options.matrix
    (request,), _ = requests_for([one], Options(matrix=matrix, independent=options.independent, rows=options.rows))
    if request.matrix and not request.own:
        raise InputError(f"with a rule, --matrix must be measured on the rule; {request.matrix} is a tool's")
    corrected = correct_set(one, replace(request, scheme=scheme), catalogue)

    tools = {member.tool.ref for name in rule.members for member in _matching(name, members) if member.tool}
    result = with_fields(
        corrected.result,
        title="the rule",
        citation="; ".join([str(rule), *(ref.replace("@", " ") for ref in sorted(tools))]),
        kind="ensemble",
        organism=next((one.request.organism.name for one in members if one.request.organism), None),
        notes=[RAW if note.code == RAW.code else note for note in corrected.result.notes],
    )
    meeting = made["id"].filter(pc.equal(made["label"], strings([rule.name])[0])).to_pylist()
    count = RuleCount(str(rule), len(table), steps, meeting)
    return Ruled(replace(corrected, result=result, predictor=NAME), count, catalogue)


def _matching(name: str, members: Sequence[Member]) -> list[Member]:
    return [member for member in members if spelling(name) in member.names]


def _named(name: str, members: Sequence[Member]) -> tuple[CallSet, list[LabelMap]]:
    """A member's calls, and the ways to read its labels. Several files of one tool are chunks of one run."""
    found = _matching(name, members)
    if not found:
        known = dict.fromkeys(one.tool.ref.partition("@")[0] if one.tool else one.source.name for one in members)
        raise InputError(f"the rule names '{name}', and the calls are from {listed(list(known))}")
    first = found[0]
    if len(found) > 1 and not (first.tool and all(one.tool and one.tool.ref == first.tool.ref for one in found)):
        raise InputError(f"'{name}' in the rule could be any of {listed([one.source.name for one in found])}")
    modes = {one.source.column: one.source.calls.mode for one in found if one.source.column and one.source.calls.mode}
    if first.tool and len(set(modes.values())) > 1:
        if not (mode := first.tool.mode_for(first.request.organism, modes.values())):
            choices = " or ".join(f"'{column}' for {mode}" for column, mode in modes.items())
            raise InputError(f"the calls have '{name}' in several modes; give the organism, or write {choices}")
        found = [one for one in found if one.source.calls.mode == mode]
    calls = merge([one.source.calls for one in found])
    if not calls.has_ids:
        raise InputError("a rule needs each protein's call, and these are only totals", file=calls.file)
    if first.tool:
        calls, organism = calls.with_own_labels(first.tool.own_labels()), first.request.organism
        return calls, label_maps(first.tool, first.tool.organism(organism, calls.mode or ""), calls.label_counts)
    labels = [label for cell in calls.combination_counts for label in cell.split(ALL_OF)]
    classes = {spelling(label): SchemeClass(label) for label in [NOT_MET, *labels]}
    return calls, [LabelMap(Scheme("", "", tuple(classes.values())))]
