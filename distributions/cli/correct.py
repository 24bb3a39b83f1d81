"""`protcensus correct`: correct and compare files, with no database."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from config.terminal import print_json
from distributions.analysis.overlap import on_shared_proteins
from distributions.analysis.requests import Request, analyse
from distributions.analysis.side_by_side import side_by_side
from distributions.cli.files import Named, add_reading_arguments, merged, read_sets
from distributions.cli.results import count, print_comparison, print_result
from distributions.stats.distances import METRICS
from predictors.catalogue import Catalogue, shipped
from predictors.domain.errors import InputError
from predictors.domain.matrix import Matrix
from predictors.domain.schemes import Scheme

AUTO = "auto"
PER_FILE = ("matrix", "version", "mode", "organism", "independent")
INDEPENDENT = {"yes": True, "no": False}


def add_arguments(parser: ArgumentParser) -> None:
    add_reading_arguments(parser)
    each = parser.add_argument_group(
        "for each file", f"Give one for all files, or one per file, in order. '{AUTO}' leaves it open for that file."
    )
    each.add_argument("--matrix", action="append", help="a confusion matrix: a file, or a name from the catalogue")
    each.add_argument("--organism", action="append", help="such as human, fungi or gram-negative")
    each.add_argument("--version", action="append", help="such as loctree@2, for a file that does not say")
    each.add_argument("--mode", action="append", help="such as accurate or plant, for a file that does not say")
    each.add_argument(
        "--independent",
        action="append",
        choices=[*INDEPENDENT, AUTO],
        help="whether the proteins of a --matrix file are free of the tool's training set",
    )
    parser.add_argument(
        "--rows", choices=["predicted", "observed"], help="what a matrix's rows are, if it does not say"
    )
    parser.add_argument("--merge", action="store_true", help="read the files as chunks of one run")
    parser.add_argument("--shared", action="store_true", help="count only the proteins that all files have")
    parser.add_argument(
        "--scheme", help="the question to answer, such as signal-peptide (default: the tool's main one)"
    )
    parser.add_argument("--method", default="robust", help="the estimate that distances compare (default: robust)")
    parser.add_argument("--metric", default="euclidean", help=f"{', '.join(METRICS)} (default: euclidean)")


def run(options: Namespace) -> int:
    with read_sets(options) as sets:
        sets = merged(sets) if options.merge else sets
        if options.shared:
            cut = on_shared_proteins([one.calls for one in sets])
            sets = [replace(one, calls=calls) for one, calls in zip(sets, cut, strict=True)]
        matrices, versions, modes, organisms, independence = (
            _for_each(name, getattr(options, name), sets) for name in PER_FILE
        )
        one_tool = len(options.matrix or ()) == 1 and bool(matrices[0])
        if one_tool:
            _check_one_tool(sets, versions)
        own = {name: _own_matrix(name, options) for name in dict.fromkeys(matrices) if name}
        if any(said and not own.get(matrix) for matrix, said in zip(matrices, independence, strict=True)):
            raise InputError(f"--independent describes a --matrix file; say '{AUTO}' for calls that have none")
        named = any(versions) or None in own.values()
        catalogue = shipped() if named else shipped(frozenset(one.calls.predictor or "" for one in sets))
        scheme = _scheme(options.scheme, catalogue)
        requests = [
            Request(
                version,
                mode,
                catalogue.organism(organism) if organism else None,
                scheme,
                matrix,
                own.get(matrix),
                INDEPENDENT.get(said),
            )
            for matrix, version, mode, organism, said in zip(
                matrices, versions, modes, organisms, independence, strict=True
            )
        ]
        comparison = side_by_side(
            [analyse(one, request, catalogue) for one, request in zip(sets, requests, strict=True)],
            catalogue.schemes.values(),
            method=options.method.lower(),
            metric=options.metric.lower(),
            one_tool=one_tool,
        )
    if options.json:
        print_json(comparison)
        return 0
    for place, result in enumerate(comparison["results"]):
        print(end="\n" if place else "")
        print_result(result)
    print_comparison(comparison)
    return 0


def _for_each(option: str, values: Sequence[str] | None, sets: Sequence[Named]) -> list[str]:
    given = ["" if value == AUTO else value for value in values or [AUTO]]
    if len(given) not in (1, len(sets)):
        names = ", ".join(one.name for one in sets[:10]) + ", ..." * (len(sets) > 10)
        raise InputError(
            f"--{option} is given {len(given)} times for {count(len(sets), 'set')} of calls ({names}); "
            f"give it once for all, or once for each with '{AUTO}' for those that need none"
        )
    return given * len(sets) if len(given) == 1 else given


def _check_one_tool(sets: Sequence[Named], versions: Sequence[str]) -> None:
    """A matrix holds one predictor's errors, so it cannot serve several."""
    tools = {
        f"{one.calls.predictor or one.column} {one.calls.version or version}".strip()
        for one, version in zip(sets, versions, strict=True)
    } - {""}
    if len(tools) > 1:
        raise InputError(
            f"one --matrix cannot correct different methods ({', '.join(sorted(tools))}); "
            f"give one for each, in order, with '{AUTO}' for the catalogue's choice"
        )


def _own_matrix(name: str, options: Namespace) -> Matrix | None:
    """None for a matrix of the catalogue."""
    if Path(name).exists():
        from predictors.formats.matrices.reading import read_matrix

        return read_matrix(Path(name), name=name, rows=options.rows)
    if name not in shipped().matrices:
        raise InputError("there is no such file, and `protcensus catalogue matrices` has no such name", file=name)
    return None


def _scheme(slug: str | None, catalogue: Catalogue) -> Scheme | None:
    if slug and slug.lower() not in catalogue.schemes:
        raise InputError(f"there is no scheme '{slug}'; choose from {', '.join(catalogue.schemes)}")
    return catalogue.schemes[slug.lower()] if slug else None
