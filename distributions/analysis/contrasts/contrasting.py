"""From two sides' units to their contrast: differences, ratios, verdicts and caveats."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from statistics import fmean
from typing import Any

import numpy as np

from distributions.analysis.answers import Result, Share
from distributions.analysis.caveats import caveats_of
from distributions.analysis.contrasts.answers import Contrast, Design, Difference, ProteomeCalls, Side, ToolUsed
from distributions.analysis.contrasts.units import Unit, by_tool, draw_sides, generator_for
from distributions.analysis.contrasts.wording import verdict
from distributions.analysis.methods_text import describe
from distributions.analysis.wording import percent, series
from distributions.stats.chance import LEVEL, errors_of_mean, exact_test, holm, welch_test
from distributions.stats.estimate import all_classes, interval
from predictors.domain.errors import InputError
from predictors.domain.labels import listed
from predictors.domain.notes import Note
from predictors.domain.performance import Spread

# Notes that are about one proteome and not its tool.
PARTS = {"partial": "cover only part of the proteome", "few-proteins": "are fewer than almost any whole proteome's"}
# From this difference in the sides' shares of uncalled proteins, a contrast says so.
UNEVEN = 0.05
RELATED = Note(
    "related-genomes",
    "Each proteome counts as one independent observation. Related genomes are not independent, so where a group holds "
    "close relatives, the intervals are too narrow and a difference may reflect ancestry alone.",
)


def contrast_units(
    sides: Mapping[str, Sequence[Unit]],
    classes: Sequence[str],
    design: Design,
    scheme: str | None,
    notes: Sequence[Note] = (),
) -> Contrast:
    """Contrasts two sides. `sides` has two names with their units, `a` first. `notes` say how the units were chosen."""
    _check(sides, design)
    if len(modes := {unit.result.mode for units in sides.values() for unit in units} - {""}) == 1:
        sides = {name: [replace(unit, usual_mode=min(modes)) for unit in units] for name, units in sides.items()}
    everyone = [unit for units in sides.values() for unit in units]
    classes = all_classes([classes, *(unit.classes_of(label) for unit in everyone for label in unit.counts)])
    tools = list(by_tool(everyone).values())
    # Corrected shares beside raw ones would differ by the correction alone.
    bare = [unit for unit in everyone if not unit.matrix and unit.result.kind != "experimental"]
    corrected = not bare and any(unit.matrix for unit in everyone)
    a, b = ([unit if corrected else replace(unit, matrix=None) for unit in units] for units in sides.values())

    counted = [np.array([unit.counted(classes) for unit in units]) for units in (a, b)]
    (share_a, draws_a), (share_b, draws_b) = _shares(a, b, classes, design)
    # Rounded alike, so that a plain count has no interval and equal shares differ by exactly 0.
    value, draws = (share_a - share_b).round(12) + 0.0, (draws_a - draws_b).round(12) + 0.0
    low, high = interval(value, draws)
    p, way = _test_calls(counted, a, b, design)
    differs = (p <= LEVEL) & (low * high > 0) & (value * way >= 0)
    if len(by_tool([*a, *b])) > 1:
        # The calls of two tools differ in any case, so the draws must allow for the number of classes themselves.
        tails = 2 * np.minimum((draws <= 0).mean(axis=0), (draws >= 0).mean(axis=0))
        differs &= (holm(tails) <= LEVEL) & (not bare)

    names = list(sides)
    answer = Contrast(
        design=design,
        corrected=corrected,
        scheme=scheme,
        a=_side(names[0], a, classes, share_a, draws_a, counted[0]),
        b=_side(names[1], b, classes, share_b, draws_b, counted[1]),
        differences=dict(zip(classes, map(Difference, *_plain(value, low, high, p, differs)), strict=True)),
        ratios=dict(zip(classes, _ratios(share_a, draws_a, share_b, draws_b, b), strict=True)),
        tools=[_tool(units, corrected) for units in tools],
        notes=[*notes, *_notes(tools, bare, design), *_uneven_calls(sides), *_caveats(tools, corrected)],
        software=f"protcensus {version('protcensus')}",
    )
    answer.verdict = verdict(answer)
    return answer


def _check(sides: Mapping[str, Sequence[Unit]], design: Design) -> None:
    if len(sides) != 2:
        raise InputError(f"a contrast is between two groups, not {len(sides)} ({listed(list(sides))})")
    for name, units in sides.items():
        if design == "groups" and len(units) < 2:
            raise InputError(
                f"the group '{name}' has only one proteome, and it takes two or more in each group to see "
                "how far proteomes vary"
            )
        if silent := [unit.name for unit in units if not unit.called]:
            raise InputError(f"no protein of {listed(silent)} has a call, so there is nothing to contrast")


def _shares(
    a: Sequence[Unit], b: Sequence[Unit], classes: Sequence[str], design: Design
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each side's shares, with their draws. The order of the sides, and of their units, changes no number."""

    def contents(unit: Unit) -> tuple[Any, ...]:
        return sorted(unit.counts.items()), unit.uncalled, unit.matrix.counts if unit.matrix else ()

    a, b = sorted(a, key=contents), sorted(b, key=contents)
    if list(map(contents, a)) > list(map(contents, b)):
        return _shares(b, a, classes, design)[::-1]
    random = generator_for([*a, *b])
    sides = []
    for side in draw_sides(a, b, classes, random):
        errors = errors_of_mean(side.units, len(side.draws), random) if design == "groups" else 0
        sides.append((side.draws.mean(axis=0).round(14), (side.draws + errors).clip(0, 1).round(14)))
    return sides


def _test_calls(
    counted: Sequence[np.ndarray], a: Sequence[Unit], b: Sequence[Unit], design: Design
) -> tuple[np.ndarray, np.ndarray]:
    """Each class's p-value, and its difference as counted. A class that is never called takes the smallest p-value."""
    called = np.vstack(counted).sum(axis=0) > 0
    one, other = (shares[:, called] for shares in counted)
    if design == "groups":
        own = welch_test(one, other)
    else:
        own = exact_test((one[0] * a[0].called).round(), a[0].called, (other[0] * b[0].called).round(), b[0].called)
    p = np.full(len(called), holm(own).min())
    p[called] = holm(own)
    return p, counted[0].mean(axis=0) - counted[1].mean(axis=0)


def _ratios(
    share_a: np.ndarray, draws_a: np.ndarray, share_b: np.ndarray, draws_b: np.ndarray, b: Sequence[Unit]
) -> list[Spread | None]:
    """A ratio needs a protein of the class in `b`, so no draw is divided by less than that."""
    protein = 1 / sum(unit.called for unit in b)
    defined = share_b >= protein / 2
    divisor = np.where(defined, share_b, 1)
    draws = np.where(draws_a == draws_b, 1, draws_a / np.maximum(draws_b, np.minimum(protein, divisor)))
    spreads = map(Spread, *_plain(share_a / divisor, *interval(share_a / divisor, draws)))
    return [spread if known else None for spread, known in zip(spreads, defined, strict=True)]


def _side(
    name: str, units: Sequence[Unit], classes: Sequence[str], share: np.ndarray, draws: np.ndarray, counted: np.ndarray
) -> Side:
    proteomes = [
        ProteomeCalls(unit.name, unit.called + unit.uncalled, unit.uncalled, dict(zip(classes, row, strict=True)))
        for unit, row in zip(units, counted.tolist(), strict=True)
    ]
    return Side(name, dict(zip(classes, map(Share, *_plain(share, *interval(share, draws))), strict=True)), proteomes)


def _plain(*arrays: np.ndarray) -> list[list[float]]:
    return [array.tolist() for array in arrays]


def _tool(units: Sequence[Unit], corrected: bool) -> ToolUsed:
    result = _as_one(units, corrected)
    names = [unit.name for unit in units]
    return ToolUsed(result.title or result.name, result.version, result.matrix_used, names, describe(result))


def _as_one(units: Sequence[Unit], corrected: bool) -> Result:
    """The facts of a tool's results on all its units together, with each kind of note once."""
    results = list({id(unit.result): unit.result for unit in units}.values())
    facts: dict[str, Any] = {name: getattr(results[0], name) for name in Result.__struct_fields__}
    facts |= {name: sum(getattr(one, name) for one in results) for name in ("proteins", "uncalled", "several")}
    notes = {note.code: note for one in reversed(results) for note in one.notes if note.code not in PARTS}
    whole = Result(**facts)
    whole.notes, whole.anywhere = list(notes.values()), None
    whole.matrix_used = whole.matrix_used if corrected else None
    return whole


def _notes(tools: Sequence[Sequence[Unit]], bare: Sequence[Unit], design: Design) -> Iterator[Note]:
    everyone = [unit for units in tools for unit in units]
    if bare and any(unit.matrix for unit in everyone):
        names = series((unit.name for unit in bare), 6)
        yield Note("left-raw", f"There is no confusion matrix for {names}, so neither side is corrected.")
    if len(tools) > 1:
        used = "; ".join(f"{_tool_name(units[0])} for {series((unit.name for unit in units), 4)}" for units in tools)
        effect = "a difference may be the tools' own" if bare else "the intervals are wider"
        message = f"The calls are from different tools or matrices ({used}). Their errors do not cancel, so {effect}."
        yield Note("different-tools", message)
    for code, words in PARTS.items():
        if parts := [unit.name for unit in everyone if any(note.code == code for note in unit.result.notes)]:
            yield Note(code, f"The calls {words}" + f" for {series(parts, 6)}" * (design != "list") + ".")
    if design == "groups":
        yield RELATED


def _uneven_calls(sides: Mapping[str, Sequence[Unit]]) -> list[Note]:
    """The uncalled may be few overall and yet much of a short list, whose called proteins then speak for it."""
    rates = {name: fmean(one.uncalled / (one.called + one.uncalled) for one in own) for name, own in sides.items()}
    if max(rates.values()) - min(rates.values()) < UNEVEN:
        return []
    each = series(f"{percent(rate)}% of {name}" for name, rate in rates.items())
    return [Note("uneven-calls", f"There is no call for {each}, so a difference may lie in which proteins have one.")]


def _tool_name(unit: Unit) -> str:
    result = unit.result
    mode = f" in {result.mode} mode" if result.mode else ""
    return (result.title or result.name) + mode + (f" with matrix {result.matrix}" if result.matrix else "")


def _caveats(tools: Sequence[Sequence[Unit]], corrected: bool) -> list[Note]:
    sentences = (sentence for units in tools for sentence in caveats_of(_as_one(units, corrected)))
    return [Note("caveat", sentence) for sentence in dict.fromkeys(sentences)]
