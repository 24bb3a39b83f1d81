import csv

import pytest

from predictors.catalogue import DATA, shipped
from predictors.domain.organisms import find_organism
from tests.benchmarks.catalogue_matrices import derived
from tests.shared_data import SHARED, needs_shared

CATALOGUE = shipped()
TOPOLOGIES = ["none", "SP", "TM", "SP+TM", "BETA", "SP+BETA"]


def meanings(ref, scheme, labels, organism=None):
    label_map = CATALOGUE.tool(ref).label_map(CATALOGUE.schemes[scheme], CATALOGUE.organisms.get(organism))
    return list(label_map.predicted(labels).values())


@pytest.mark.parametrize("path", sorted(DATA.glob("predictors/*.toml")), ids=lambda path: path.stem)
def test_each_predictor_loads_alone_and_has_a_default_version(path):
    (predictor,) = shipped(frozenset([path.stem])).predictors.values()
    assert predictor == CATALOGUE.predictors[path.stem]
    assert predictor.default_version


def test_every_matrix_has_a_source_and_a_note_and_answers_a_question_of_its_version():
    for entry in CATALOGUE.matrices.values():
        assert entry.source and entry.note
        assert CATALOGUE.tool(entry.version).answers(entry.scheme)


def test_no_two_organisms_share_a_name():
    tree = CATALOGUE.organisms.values()
    for organism in tree:
        assert {find_organism(name, tree) for name in (organism.slug, organism.name, *organism.synonyms)} == {organism}


@pytest.mark.parametrize("ref", ["deeptmhmm@1.0", "tmbed@1"])
def test_topologies_answer_two_questions(ref):
    assert meanings(ref, "membrane", TOPOLOGIES) == ["other", "other", *["membrane"] * 4]
    assert meanings(ref, "signal-peptide", TOPOLOGIES) == ["other", "Signal peptide"] * 3


def test_every_kind_of_signal_peptide_is_one():
    labels = ["OTHER", "SP", "LIPO", "TAT", "TATLIPO", "PILIN"]
    for organism in (None, "human", "e-coli"):
        assert meanings("signalp@6.0", "signal-peptide", labels, organism) == ["other", *["Signal peptide"] * 5]


def test_a_peptide_is_no_location_unless_a_matrix_measured_the_link():
    schemes, organisms = CATALOGUE.schemes, CATALOGUE.organisms
    for ref in ("signalp@6.0", "targetp@2.0", "phobius@1.01"):
        assert not CATALOGUE.tool(ref).answers(schemes["extracellular-or-not"])
    targetp = CATALOGUE.tool("targetp@2.0")
    assert targetp.answers(schemes["mitochondrion-or-not"], organisms["yeast"])
    assert not targetp.answers(schemes["mitochondrion-or-not"], organisms["rice"])


def test_phobius_has_no_membrane_matrix():
    assert {matrix.scheme.slug for matrix in CATALOGUE.tool("phobius@1.01").matrices} == {"signal-peptide"}


@pytest.mark.parametrize(
    ("ref", "scheme", "labels"),
    [
        ("deeploc@1.0", "localization", "Cell_membrane;Endoplasmic_reticulum;Golgi_apparatus;Lysosome/Vacuole"),
        ("wolfpsort@0.2", "localization", "chlo;cyto;cysk;E.R.;extr;golg;lyso;mito;nucl;pero;plas;vacu"),
        ("loctree@2", "localization", "cytosol;mitochondria;mitochondria membrane;vacuole membrane;plastid"),
        ("loctree@3", "bacterial-localization", "secreted;inner membrane;outer membrane;periplasm;fimbrium"),
        ("multiloc@2", "localization", "cytoplasmic;nuclear;peroxisomal;ER;lysosomal;vacuolar;secretory pathway"),
        ("cello@2.5", "localization", "PlasmaMembrane;Cytoskeletal;Golgi;Lysosomal;Chloroplast;Vacuole;Nuclear"),
        ("cello@2.5", "bacterial-localization", "InnerMembrane;OuterMembrane;Periplasmic;Cellwall;Membrane"),
        ("mulocdeep@1", "localization", "Secreted;Membrane;Endoplasmic;Golgi_apparatus;Lysosome;Nucleus, PML body"),
        ("psortb@3.0", "bacterial-localization", "Cytoplasmic;CytoplasmicMembrane;Periplasmic;OuterMembrane;Cellwall"),
        ("targetp@2.0", "targeting-peptide", "SP;mTP;cTP;luTP;OTHER"),
        ("uniprot@unversioned", "bacterial-localization", "Cell inner membrane;Cell membrane;Secreted;Periplasm"),
        ("hpa@unversioned", "localization", "Nucleus but not nucleoli;Cytoskeleton (Microtubules);Basal body"),
    ],
)
def test_labels_that_no_sample_shows_have_a_class(ref, scheme, labels):
    assert "no call" not in meanings(ref, scheme, labels.split(";"))


def test_a_bare_membrane_annotation_is_not_the_cell_membrane():
    assert meanings("uniprot@unversioned", "localization", ["Membrane", "Cell membrane"]) == [
        "no call",
        "Cell membrane",
    ]


@pytest.mark.slow
@needs_shared
def test_the_figures_are_those_of_the_sources():
    def counts(path):
        with path.open() as file:
            return [list(map(int, row[1:])) for row in list(csv.reader(file))[1:]]

    sources = [counts(path) for path in (SHARED / "matrices").glob("*.csv") if "first70" not in path.name]
    sources.append([[191, 43 + 385], [10 + 9, 194 + 70 + 81 + 6474]])
    ours = derived()
    for name, entry in CATALOGUE.matrices.items():
        assert entry.matrix == ours.pop(name) if name in ours else entry.matrix.to_json()["counts"] in sources, name
    assert not ours


@pytest.mark.parametrize(("ref", "organism"), [("targetp@1.1", "plants"), ("targetp@2.0", "fungi")])
def test_a_side_question_takes_every_spelling_of_the_main_one(ref, organism):
    spellings = ["noTP", "OTHER", "SP", "Signal peptide", "mTP", "Mitochondrial transit peptide"]
    assert meanings(ref, "mitochondrion-or-not", spellings, organism) == ["other"] * 4 + ["Mitochondrion"] * 2
