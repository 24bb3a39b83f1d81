"""The version, organism and mode that a manifest's rows give to each proteome."""

from collections.abc import Collection, Sequence
from typing import Any

from distributions.analysis.inputs import AUTO, Options
from predictors.catalogue import shipped
from predictors.domain.errors import InputError
from predictors.domain.modes import mode_named
from predictors.domain.versions import same_version
from predictors.formats.manifests import ManifestRow


def stated_in(proteomes: Collection[Sequence[ManifestRow]], fact: str, options: Options) -> Any:
    """The option `fact`, with a value for each proteome or, with a rule, for each file."""
    given = getattr(options, fact)
    if not any(getattr(row, fact) for rows in proteomes for row in rows):
        return given
    if isinstance(given, list | tuple):
        if len(given) > 1:
            raise InputError(f"give --{fact} once, for the rows of the manifest that state none")
        given = next(iter(given), None)
    given = None if given == AUTO else given
    values: list[str | None] = []
    for rows in proteomes:
        if fact == "organism":
            # An organism is a proteome's, so one of its rows may state it for all.
            values += [_agreed(rows, fact, None) or given] * (len(rows) if options.rule else 1)
        elif options.rule:
            values += [getattr(row, fact) or given for row in rows]
        else:
            values.append(_agreed(rows, fact, given))
    # One value also serves files that hold several sets.
    return values[0] if len(set(values)) == 1 else values


def _agreed(rows: Sequence[ManifestRow], fact: str, given: str | None) -> str | None:
    """What a proteome's rows all say, with `given` for those that say nothing."""
    stated = {row.line: str(value) for row in rows if (value := getattr(row, fact) or given)}
    fullest = max(stated.values(), key=lambda value: "@" in value, default="")
    for line, value in stated.items():
        if value != fullest and not _implies(fact, fullest, value):
            chunks = "its files are added up as chunks of one run, so keep one run's files, or give a --rule"
            remedy = "choose one" if fact == "organism" else chunks
            raise InputError(f"'{rows[0].proteome}' has the {fact}s '{fullest}' and '{value}'; {remedy}", line=line)
    return fullest or None


def _implies(fact: str, fullest: str, value: str) -> bool:
    """Whether `value` says the same in other words, or only a part of it, as 'loctree' does of 'LocTree@2.0'."""
    if fact == "organism":
        catalogue = shipped(frozenset())
        return catalogue.organism(fullest).slug == catalogue.organism(value).slug
    if fact == "mode":
        return mode_named(fullest) == mode_named(value)
    return all(any(same_version(part, own) for own in fullest.split("@")) for part in value.split("@"))
