"""`protcensus catalogue`: what ships with protcensus."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from config.terminal import print_json, print_table, print_text
from predictors.catalogue import document_of, shipped
from predictors.domain.errors import InputError
from predictors.domain.matrix import NO_CALL
from predictors.domain.registry import Registry

INDEPENDENCE = {True: "yes", False: "no", None: "unknown"}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "name",
        nargs="?",
        help=f"one list ({', '.join(LISTS)}), or a predictor, matrix or scheme to show in full",
    )
    parser.add_argument("--json", action="store_true", help="print the catalogue's own format")


def run(options: Namespace) -> int:
    catalogue, name = shipped(), options.name and options.name.lower()
    section = next((section for section in DETAILS if name in getattr(catalogue, section)), None)
    if name and not section and name not in LISTS:
        raise InputError(f"the catalogue has nothing named '{options.name}'; `protcensus catalogue` lists what it has")
    if options.json:
        document = document_of(catalogue)
        if section:
            print_json(dict(zip(getattr(catalogue, section), document[section], strict=True))[name])
        else:
            print_json({name: document[name]} if name else document)
    elif section:
        DETAILS[section](catalogue, name)
    else:
        for place, listed in enumerate([name] if name else LISTS):
            print(end="\n" if place else "")
            LISTS[listed](catalogue)
    return 0


def _list_predictors(catalogue: Registry) -> None:
    rows = [
        [
            slug,
            entry.name,
            entry.category or entry.kind,
            ", ".join(version.version for version in entry.versions),
            ", ".join(dict.fromkeys(scheme for version in entry.versions for scheme in version.schemes)),
        ]
        for slug, entry in catalogue.predictors.items()
    ]
    print_table(["Predictor", "Name", "Kind", "Versions", "Schemes"], rows)


def _list_matrices(catalogue: Registry, predictor: str | None = None) -> None:
    rows = [
        [
            name,
            entry.version,
            entry.scheme.slug,
            ", ".join(one.slug for one in entry.organisms) or "any",
            f"{entry.matrix.total:,}",
            entry.origin,
            INDEPENDENCE[entry.independent],
            "on request" * entry.on_request,
        ]
        for name, entry in catalogue.matrices.items()
        if predictor in (None, entry.version.partition("@")[0])
    ]
    if rows:
        print_table(
            ["Matrix", "Version", "Scheme", "Organisms", "Size", "Origin", "Independent", ""], rows, numbers=[4]
        )


def _list_schemes(catalogue: Registry) -> None:
    rows = [[slug, scheme.name, len(scheme.classes)] for slug, scheme in catalogue.schemes.items()]
    print_table(["Scheme", "Name", "Classes"], rows, numbers=[2])


def _list_organisms(catalogue: Registry) -> None:
    rows = [["  " * (len(one.lineage) - 1) + slug, one.name] for slug, one in catalogue.organisms.items()]
    print_table(["Organism", "Name"], rows)


def _show_predictor(catalogue: Registry, slug: str) -> None:
    entry = catalogue.predictors[slug]
    _print_facts(
        name=entry.name,
        kind=", ".join(filter(None, [entry.kind, entry.category])),
        citation=entry.citation
        or "; ".join(f"{one.citation} ({one.version})" for one in entry.versions if one.citation),
        organisms=", ".join(entry.organisms) or "any",
        default=f"{entry.ref(entry.default_version)}, for a file that states no version",
    )
    print()
    rows = [
        [entry.ref(one.version), ", ".join(one.schemes), one.default_mode, one.linked_to or ""]
        for one in entry.versions
    ]
    print_table(["Version", "Schemes", "Default mode", "Also uses the matrices of"], rows)
    print()
    _list_matrices(catalogue, slug)
    rules = dict.fromkeys(
        (scheme, rule.label, " or ".join(rule.classes) or NO_CALL, rule.organism or "any")
        for version in entry.versions
        for scheme, listed in version.rules.items()
        for rule in listed
    )
    if rules:
        print()
        print_table(["Scheme", "Label", "Means", "Organisms"], rules)


def _show_matrix(catalogue: Registry, name: str) -> None:
    entry = catalogue.matrices[name]
    _print_facts(
        version=entry.version,
        mode=entry.mode,
        scheme=entry.scheme.slug,
        benchmark=entry.benchmark,
        organisms=", ".join(one.slug for one in entry.organisms) or "any",
        origin=entry.origin,
        independent=INDEPENDENCE[entry.independent],
        used="only when named or pinned" * entry.on_request,
        source=entry.source,
        note=entry.note,
    )
    print()
    matrix = entry.matrix
    rows = [[predicted, *row] for predicted, row in matrix.rows.items()]
    print_table(["predicted\\observed", *matrix.observed], rows, numbers=range(1, len(matrix.observed) + 1))


def _show_scheme(catalogue: Registry, slug: str) -> None:
    scheme = catalogue.schemes[slug]
    _print_facts(
        name=scheme.name,
        organisms=", ".join(one.slug for one in scheme.organisms) or "any",
        groups=", ".join(scheme.groups),
    )
    print()
    rows = [[one.name, one.go_term, ", ".join(one.absent_from), ", ".join(one.synonyms)] for one in scheme.classes]
    print_table(["Class", "GO term", "Absent from", "Synonyms"], rows)


def _print_facts(**facts: str) -> None:
    for label, text in facts.items():
        if text:
            print_text(text, f"{label.capitalize()}:".ljust(13))


LISTS: dict[str, Callable[[Registry], None]] = {
    "predictors": _list_predictors,
    "matrices": _list_matrices,
    "schemes": _list_schemes,
    "organisms": _list_organisms,
}
DETAILS: dict[str, Callable[[Registry, str], None]] = {
    "predictors": _show_predictor,
    "matrices": _show_matrix,
    "schemes": _show_scheme,
}
