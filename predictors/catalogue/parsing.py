"""From a catalogue document to its entries."""

from collections.abc import Collection, Mapping
from typing import Any

from predictors.catalogue.entries import CATEGORIES, KINDS, ORIGINS, MatrixEntry, PredictorEntry, VersionEntry
from predictors.catalogue.fields import Fields, known, reading, typed
from predictors.domain.errors import InputError
from predictors.domain.labels import LabelRule
from predictors.domain.matrix import Matrix, spelling
from predictors.domain.organisms import Organism
from predictors.domain.schemes import Scheme, SchemeClass

Organisms = Mapping[str, Organism]
Schemes = Mapping[str, Scheme]
Rules = dict[str, tuple[LabelRule, ...]]


def parse(document: object) -> tuple[Organisms, Schemes, dict[str, PredictorEntry], dict[str, MatrixEntry]]:
    with reading(document, "the catalogue") as top:
        tables = {section: top.items(section, dict) for section in ("organisms", "schemes", "predictors", "matrices")}
    organisms: dict[str, Organism] = {}
    schemes: dict[str, Scheme] = {}
    predictors: dict[str, PredictorEntry] = {}
    matrices: dict[str, MatrixEntry] = {}
    for table in tables["organisms"]:
        with reading(table, "organism", "slug") as fields:
            slug = _new(fields.slug(), organisms)
            organisms[slug] = _organism(slug, fields, organisms)
    for table in tables["schemes"]:
        with reading(table, "scheme", "slug") as fields:
            slug = _new(fields.slug(), schemes)
            schemes[slug] = _scheme(slug, fields, organisms, schemes)
    for table in tables["predictors"]:
        with reading(table, "predictor", "slug") as fields:
            slug = _new(fields.slug(), predictors)
            predictors[slug] = _predictor(slug, fields, organisms, schemes)
    versions = {entry.ref(version.version): version for entry in predictors.values() for version in entry.versions}
    for ref, version in versions.items():
        if version.linked_to and version.linked_to not in versions:
            raise InputError(f"{ref} is linked to '{version.linked_to}', which is not a known version")
    for table in tables["matrices"]:
        with reading(table, "matrix", "name") as fields:
            name = _new(fields.required("name"), matrices)
            matrices[name] = _matrix(name, fields, organisms, schemes, versions)
    return organisms, schemes, predictors, matrices


def _new(name: str, taken: Collection[str]) -> str:
    if name in taken:
        raise InputError("it is listed twice")
    return name


def _organism(slug: str, fields: Fields, organisms: Organisms) -> Organism:
    parent = fields.text("parent")
    above = organisms[known(parent, organisms, "organism (parents come first)")].lineage if parent else ()
    return Organism(fields.required("name"), (*above, slug), fields.items("synonyms", str))


def _scheme(slug: str, fields: Fields, organisms: Organisms, schemes: Schemes) -> Scheme:
    classes = tuple(_scheme_class(table, organisms) for table in fields.items("classes", dict))
    names = [member.name for member in classes]
    rest = fields.text("rest")
    groups: dict[str, dict[str, str]] = {}
    for finer, places in fields.mapping("groups", dict).items():
        fine = schemes[known(finer, schemes, "scheme (finer ones come first)")].names
        for name in places:
            known(name, fine, f"class of '{finer}'")
        groups[finer] = {}
        for name in fine:
            if (place := places.get(name, name if name in names else rest)) not in names:
                raise InputError(f"the class '{name}' of '{finer}' falls in none of its classes")
            groups[finer][name] = place
    suited = tuple(organisms[name] for name in fields.names("organisms", organisms, "organism"))
    return Scheme(slug, fields.required("name"), classes, suited, groups)


def _scheme_class(table: object, organisms: Organisms) -> SchemeClass:
    with reading(table, "class", "name") as fields:
        return SchemeClass(
            name=fields.required("name"),
            synonyms=fields.items("synonyms", str),
            go_term=fields.text("go_term"),
            absent_from=fields.names("absent_from", organisms, "organism"),
        )


def _predictor(slug: str, fields: Fields, organisms: Organisms, schemes: Schemes) -> PredictorEntry:
    main = known(fields.required("scheme"), schemes, "scheme")
    common_rules = fields.items("rules", dict)
    versions: dict[str, VersionEntry] = {}
    for table in fields.items("versions", dict):
        with reading(table, "version", "version") as own:
            number = _new(own.required("version"), versions)
            versions[number] = VersionEntry(
                version=number,
                released=own.day("released"),
                citation=own.text("citation"),
                default_mode=own.text("default_mode"),
                linked_to=own.text("linked_to") or None,
                schemes=own.names("schemes", schemes, "scheme") or (main,),
                rules=_rules((*common_rules, *own.items("rules", dict)), organisms, schemes),
            )
    default = fields.text("default_version")
    modes = fields.mapping("mode_organisms", str)
    return PredictorEntry(
        slug=slug,
        name=fields.required("name"),
        kind=fields.choice("kind", KINDS),
        scheme=main,
        category=fields.choice("category", CATEGORIES),
        citation=fields.text("citation"),
        organisms=fields.names("organisms", organisms, "organism"),
        default_version=default and known(default, versions, "version"),
        mode_organisms={mode: known(name, organisms, "organism") for mode, name in modes.items()},
        versions=tuple(versions.values()),
    )


def _rules(tables: tuple[Any, ...], organisms: Organisms, schemes: Schemes) -> Rules:
    found: dict[str, dict[tuple[str, str], LabelRule]] = {}
    for table in tables:
        with reading(table, "a rule for", "scheme") as fields:
            scheme = schemes[known(fields.required("scheme"), schemes, "scheme")]
            if "classes" not in fields.left:
                raise InputError("'classes' is missing; an empty list means no call")
            classes = fields.names("classes", scheme.names, "class")
            organism = fields.text("organism")
            limit = known(organism, organisms, "organism") if organism else None
            rules = found.setdefault(scheme.slug, {})
            for label in fields.items("labels", str):
                if rules.setdefault((spelling(label), organism), LabelRule(label, classes, limit)).classes != classes:
                    raise InputError(f"the label '{label}' is given two meanings")
    return {slug: tuple(rules.values()) for slug, rules in found.items() if rules}


def _matrix(name: str, fields: Fields, organisms: Organisms, schemes: Schemes, refs: Collection[str]) -> MatrixEntry:
    counts = [[typed(count, int, "each count") for count in row] for row in fields.items("counts", list)]
    return MatrixEntry(
        name=name,
        version=known(fields.required("version"), refs, "version"),
        scheme=known(fields.required("scheme"), schemes, "scheme"),
        matrix=Matrix.of(fields.items("predicted", str), fields.items("observed", str), counts),
        benchmark=fields.required("benchmark"),
        source=fields.text("source"),
        origin=fields.choice("origin", ORIGINS),
        organisms=fields.names("organisms", organisms, "organism"),
        mode=fields.text("mode"),
        independent=fields.optional("independent", bool),
        measured=fields.day("measured"),
        note=fields.text("note"),
    )
