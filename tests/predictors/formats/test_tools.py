"""What is particular to one tool. The files are invented, in the tools' layouts."""

import json
from itertools import product

import pytest

from predictors.catalogue import shipped
from predictors.formats.merge import merge
from predictors.formats.tools import signalp, targetp
from tests.predictors.formats.simulated import (
    DEEPLOC20_HEADER,
    DEEPLOC21_HEADER,
    HPA_HEADER,
    LOCATIONS,
    LOCTREE3_HEADER,
    MULTILOC_HEADER,
    TARGETP1_FOOTER,
    TARGETP1_HEADER,
    write,
)

SIGNALP6 = "# ID\tPrediction\tOTHER\tSP(Sec/SPI)\tCS Position\n"
SIGNALP5 = "# ID\tPrediction\tSP(Sec/SPI)\tOTHER\tCS Position\n"
UNIPROT = "Entry\tEntry Name\tGene Names\tSubcellular location [CC]\n"
WALL = "Secreted, cell wall"
SEEN, GUESSED = "{ECO:0000269|PubMed:1, ECO:0000305|Ref.2}", "{ECO:0000250|UniProtKB:P1}"


def deeploc_row(id, called, **scores):
    return ",".join([id, called, "", *(str(scores.get(label, 0.1)) for label in LOCATIONS)]) + "\n"


def column(calls, name):
    return calls.table()[name].to_pylist()


def test_deeploc_counts_the_best_scoring_of_the_labels_called(read):
    text = DEEPLOC20_HEADER + deeploc_row("P1", "Cytoplasm|Nucleus", Cytoplasm=0.5, Nucleus=0.6, Plastid=0.9)
    text += (
        deeploc_row("P2", "Nucleus|Cytoplasm") + deeploc_row("P3", "Peroxisome", Nucleus=0.9) + deeploc_row("P4", "")
    )
    european = text.replace(",", ";").replace("0.", "0,")
    for content in (text, european):
        assert column(read(content), "label") == ["Nucleus", "Nucleus", "Peroxisome", None]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (deeploc_row("P2", "Soluble"), "'Soluble' is not one of DeepLoc's locations"),
        (deeploc_row("P2", "Cytoplasm|Nucleus", Nucleus="nan"), "the score 'nan'"),
        (deeploc_row("P2", "Cytoplasm|Nucleus", Nucleus=5106), "the score '5106'"),
        (deeploc_row("P1", "Nucleus", Nucleus=0.2), "line 2 and on line 3"),
        (DEEPLOC21_HEADER, "18 cells"),
    ],
)
def test_deeploc_refuses(refusal, row, cause):
    error = refusal(DEEPLOC20_HEADER + deeploc_row("P1", "Nucleus") + row)
    assert cause in error.cause
    assert error.line == 3


def test_deeploc_without_its_scores_says_so(read):
    calls = read("Protein_ID,Localizations,Signals\nP1,Nucleus|Cytoplasm,\n")
    assert (calls.label_counts, calls.notes[0].code) == ({"Nucleus": 1}, "no-scores")


def test_deeploc_cut_down_to_its_calls_says_so_too(read):
    calls = read("Protein_ID,Localizations\nP1,Cytoplasm|Nucleus\n")
    assert (calls.label_counts, [note.code for note in calls.notes]) == ({"Cytoplasm": 1}, ["no-scores"])
    assert not read("Protein_ID,Localizations\nP1,inside|outside\n").notes


def test_deeploc_with_its_ids_renamed_keeps_its_scores(read):
    calls = read(f"Accession,Localizations,{','.join(LOCATIONS)}\nP1,Cytoplasm|Nucleus,0.6,0.9{',0.1' * 8}\n")
    assert (calls.predictor, calls.label_counts) == ("deeploc", {"Nucleus": 1})


def test_a_record_joined_to_a_header_is_refused(refusal):
    header, record = "# ID\tPrediction\tOTHER\tSP(Sec/SPI)\tCS Position", "\tOTHER\t0.9000\t0.1000\t\n"
    assert refusal(f"{header}\nP1{record}{header}P2{record}").line == 3


def test_deeploc_1_from_the_web_has_a_type_that_is_not_a_location(read):
    calls = read(f"Entry ID,Localization,Type,{','.join(LOCATIONS)}\nP1,Cell membrane,Membrane{',0.1' * 10}\n")
    assert (calls.version, calls.label_counts) == ("1.0", {"Cell membrane": 1})


def test_signalp_without_its_banner_is_known_by_its_columns(read):
    six = read(SIGNALP6 + "a long header 7\tNO_SP\t1.000055\t0.0\t\na long header 8\tOTHER\t0.9\t0.1\n")
    assert (six.version, six.mode, six.label_counts) == ("6.0", "eukarya", {"OTHER": 2})
    assert column(six, "key") == ["a long header 7", "a long header 8"]
    assert read(SIGNALP5 + "P1\tSP(Sec/SPI)\t0.9\t0.1\tCS pos: 1-2\n").version == "5.0"


def test_signalp_saved_again_by_a_spreadsheet(read):
    text = "# SignalP-6.0;Organism: Eukarya;;;\n" + SIGNALP6.replace("\t", ";") + '"P1; x";SP;0,1;0,9;CS pos: 1-2\n'
    calls = read(text)
    assert (calls.format, column(calls, "id"), calls.label_counts) == ("signalp", ["P1; x"], {"SP": 1})


def test_an_unknown_label_is_refused(refusal):
    error = refusal(SIGNALP6 + "P1\tOTHER\t0.9\t0.1\nP2\tNEW\t0.9\t0.1\n")
    assert "'NEW' is not one of" in error.cause
    assert error.line == 3


@pytest.mark.parametrize(
    ("banner", "cause"),
    [("5.0\tOrganism: euk", "version 6.0 and version 5.0"), ("6.0\tOrganism: Other", "mode eukarya and mode other")],
)
def test_different_runs_in_one_file_are_refused(refusal, banner, cause):
    run = "# SignalP-{}\n" + SIGNALP6 + "{}\tOTHER\t0.9\t0.1\n"
    error = refusal(run.format("6.0\tOrganism: Eukarya", "P1") + run.format(banner, "P2"))
    assert cause in error.cause
    assert error.line == 4


def test_signalp_4_verdicts_alone(read):
    calls = read("Name=P1\tSP='NO' D=0.1 D-cutoff=0.450 Networks=SignalP-noTM\n")
    assert (calls.label_counts, calls.version) == ({"OTHER": 1}, "4.1")
    assert [note.code for note in calls.notes] == ["assumed-version"]
    assert (calls.as_version("4.0").version, calls.as_version("4.0").notes) == ("4.0", [])
    assert calls.as_version("6.0").version == "4.1"


def test_targetp_2_spellings(read):
    header = "# ID\tPrediction\tOTHER\tSP\tMT\tCH\tTH\tCS Position\n"
    rows = "".join(f"P{label}\t{label}" + "\t0.2" * 5 + "\n" for label in ("noTP", "MT", "CH", "TH"))
    calls = read(header + rows)
    assert (calls.mode, column(calls, "label")) == ("plant", ["OTHER", "mTP", "cTP", "luTP"])


def test_ids_that_targetp_1_cut_short_all_count_but_are_not_joined(read, refusal):
    row = "{:20} {}   0.100  0.100  0.100  0.700   {}    2\n".format
    rows = row("x" * 20, 100, "_") + row("x" * 20, 200, "_") + row("P1", 100, "*")
    calls = read(TARGETP1_HEADER + rows + TARGETP1_FOOTER)
    assert (calls.proteins, calls.uncalled, column(calls, "key")) == (3, 1, [None, None, "P1"])
    assert calls.notes[0].code == "cut-ids"
    assert "different values" in refusal(TARGETP1_HEADER + rows + row("P1", 200, "S") + TARGETP1_FOOTER).cause
    assert "cut short" in refusal(TARGETP1_HEADER + rows).cause


def test_a_saved_web_page(read, refusal):
    row = "{}\tlen=90\tExpAA=0.00\tFirst60=0.00\tPredHel={}\tTopology={}\n".format
    page = "<html><title>TMHMM result</title>\n<hr><pre>" + row("a&amp;b", 0, "o") + row("c", 10, "i5-27o")
    calls = read(page + "</pre>Explain the output</html>")
    assert (column(calls, "id"), column(calls, "label")) == (["a&b", "c"], ["none", "TM"])
    assert "cut short" in refusal(page).cause


def test_phobius_with_the_newer_feature_names(read):
    features = ["SIGNAL 1 20", "REGION 1 3 N-REGION.", "TOPO_DOM 21 40 NON CYTOPLASMIC.", "TRANSMEM 41 60"]
    assert read("ID   P1\n" + "".join(f"FT   {line}\n" for line in features) + "//\n").label_counts == {"SP+TM": 1}


def test_deeptmhmm_splits_its_header_at_the_last_bar(read):
    assert column(read(">a | b | TM\nMKV\nIMO\n"), "id") == ["a | b"]


def test_wolfpsort_dual_sites_and_warnings(read):
    text = "#Warning sequence b does not start with M a details cyto_nucl: 9, mito_nucl: 8, nucl: 7.5, cyto: 7\n"
    calls = read(text + "b: treating 2 X's as Glycines\nb details E.R._plas: 9\n")
    assert (column(calls, "label"), column(calls, "labels")) == (["nucl", "E.R."], ["cyto_nucl", "E.R._plas"])


def test_a_dual_site_counts_under_one_of_its_two_sites(read):
    text = "a cyto_nucl 10.5, mito 9, nucl 8.5, cyto 8.5\nb cyto_nucl 10.5, mito 9\n"
    assert column(read(text), "label") == ["nucl", "cyto"]
    rows = [("cyto_nucl", 10.5), ("mito", 9), ("nucl", 8.5)]
    text = "".join(f"a\t{site}\t{score}\t{rank}\n" for rank, (site, score) in enumerate(rows, 1))
    assert read("#ID\tCompartment\tScore\tRank\n" + text).label_counts == {"nucl": 1}


def test_wolfpsort_as_a_web_page(read):
    page = '<HTML><BODY>a <A href="x#a">details</A> extr: 31, lyso: 1<BR>b <A href="x#b">details</A> plas: 32<BR>'
    assert read(page).label_counts == {"extr": 1, "plas": 1}


def test_psortb_with_several_sites_and_a_secondary_one(read):
    calls = read(
        "SeqID: P1\n  Analysis Report:\n    CytoSVM_a  Unknown  [No details]\n  Final Prediction:\n"
        "    Cellwall (This protein may have multiple localization sites.) 9.50\n"
        f"  Secondary localization(s):\n    Flagellar\n{'-' * 79}\n"
    )
    assert (calls.mode, calls.label_counts) == ("archaea", {"Cellwall": 1})


def test_cello_as_a_table_in_a_web_page(read):
    row = "<tr><td>&nbsp;</td><td>&nbsp;{}</td><td>&nbsp;{}</td></tr>\n".format
    page = "<head></head><table><tr><td>SeqID: P1</td></tr>\n<tr><td><br>CELLO Prediction:</td></tr>\n"
    page += row("Nuclear", "1.1&nbsp;*") + row("Golgi", "1.5&nbsp;*") + row("ER", "0.7")
    calls = read(page + f"<tr><td><br>{'*' * 81}<br></td></tr></table>")
    assert (calls.label_counts, calls.combination_counts) == ({"Golgi": 1}, {"Golgi|Nuclear": 1})


@pytest.mark.parametrize(
    ("cell", "experimental", "any_evidence"),
    [
        (f"Cytoplasm, cytosol {SEEN}. Nucleus {GUESSED}.", "Cytoplasm", "Cytoplasm|Nucleus"),
        (f"Cell membrane {GUESSED}; Multi-pass membrane protein {SEEN}.", None, "Cell membrane"),
        (f"Nucleus. Note=Moves. Secreted {SEEN}.", None, "Nucleus"),
        (
            f"[Isoform A.1]: Secreted {SEEN}. Note=Rare.; SUBCELLULAR LOCATION: [Chain [2]]: Nucleus {SEEN}.",
            "Nucleus|Secreted",
            "Nucleus|Secreted",
        ),
        (f"Note=Unclear. {SEEN}.", None, None),
        ("[Isoform 2]: Note=Unclear.", None, None),
        (f"Processed factor 1.2, long: Secreted {SEEN}.", "Secreted", "Secreted"),
        (f"Secreted, cell wall, S-layer {SEEN}. Secreted, capsule.", WALL, f"Secreted|{WALL}"),
    ],
)
def test_uniprot_locations(read, cell, experimental, any_evidence):
    text = f"{UNIPROT}P1\tONE_YEAST\tONE1 YAL001C; YAL002W\tSUBCELLULAR LOCATION: {cell}\n"
    assert column(read(text), "labels") == [experimental]
    assert column(read(text, options={"evidence": "any"}), "labels") == [any_evidence]
    assert column(read(text), "aliases") == ["ONE_YEAST|ONE1|YAL001C|YAL002W"]


def test_the_atlas_keeps_reliable_main_locations(read, refusal):
    ratings = ["Enhanced", "Validated", "Supported", "Supportive", "Approved", "Uncertain"]
    text = HPA_HEADER + "".join(f"E{rating}\tG\t{rating}\tCytosol\tVesicles\tPredicted\t\n" for rating in ratings)
    assert (read(text).proteins, read(text).label_counts) == (6, {"Cytosol": 4})
    assert read(text, options={"reliability": "approved"}).label_counts == {"Cytosol": 5}
    assert "must be one of" in refusal(text, options={"reliability": "good"}).cause
    assert refusal(text.replace("\tApproved", "\tGreat")).line == 6


def test_the_atlas_rates_each_location_where_the_file_does(read):
    header = "Gene\tReliability\tMain location\tEnhanced\tSupported\tApproved\tUncertain\n"
    text = header + "E1\tEnhanced\tCytosol;Nucleoplasm\tNucleoplasm\tVesicles\t\tCytosol\n"
    assert read(text).combination_counts == {"Nucleoplasm": 1}
    assert read(text, options={"reliability": "uncertain"}).combination_counts == {"Cytosol|Nucleoplasm": 1}


def test_the_atlas_of_2017_has_no_main_locations(read):
    header = "Gene\tGene name\tReliability\tValidated\tSupported\tApproved\tUncertain\n"
    calls = read(header + "E1\tG\tValidated\tVesicles\tCytosol\tNucleus\t\nE2\tH\tApproved\t\t\tNucleus\t\n")
    assert (calls.format, calls.uncalled, calls.combination_counts) == ("hpa", 1, {"Cytosol|Vesicles": 1})


def test_a_vague_uniprot_term_is_not_the_main_one(read):
    calls = read(f"{UNIPROT}P1\tA\tB\tSUBCELLULAR LOCATION: Membrane {SEEN}. Nucleus {SEEN}. Cytoplasm {SEEN}.\n")
    assert (calls.label_counts, calls.combination_counts) == ({"Nucleus": 1}, {"Cytoplasm|Membrane|Nucleus": 1})


@pytest.mark.parametrize(
    ("term", "in_eukaryotes", "in_bacteria"),
    [
        (WALL, ("Extracellular",), ("Cell wall",)),
        ("Spore coat", (), ()),
        ("Host vacuole", (), ()),
        ("Presynaptic active zone membrane", ("Cell membrane",), None),
    ],
)
def test_uniprots_terms_have_classes(term, in_eukaryotes, in_bacteria):
    tool = shipped().tool("uniprot@unversioned")
    assert [tool.label_map(scheme, None).classes(term) for scheme in tool.schemes] == [in_eukaryotes, in_bacteria]


def test_loctree3_counts_the_proteins_with_no_prediction(read, refusal):
    text = LOCTREE3_HEADER + "P1\t80\tnucleus\tnucleus GO:0005634(IEA);\n#\n# No predictions were possible for:\n"
    skipped = "# P2 has 4 residues => too short. Minimum length allowed: 6 residues.\n"
    calls = read(text + skipped + "# P3 has no profile file specified.\n# \n")
    assert (column(calls, "id"), column(calls, "label")) == (["P1", "P2", "P3"], ["nucleus", None, None])
    assert "no prediction" in refusal(text + "# P2, P3\n").cause


def test_multiloc2_with_its_advanced_output(read):
    text = (
        MULTILOC_HEADER.format("Low")
        + "P1\tnuclear: 0.6\tcytoplasmic: 0.3\tmitochondrial: 0.1\tsecretory pathway: 0.0\n"
    )
    text += (
        "\n\n\nDetailed results of all subprediction methods:\nsequence_id\tsvm_target_score_sp\tsvm_aac_score_nuc\n"
    )
    assert read(text + "P1" + "\t1.2e-05" * 12 + "\t0\t\t0\tZinc finger\n").label_counts == {"nuclear": 1}


def test_psortb_may_call_a_site_that_the_organism_lacks(read):
    row = "P1 some protein\tUnknown (Predicted localization does not exist in this organism)\t9.97\n"
    assert read("SeqID\tLocalization\tScore\n" + row).label_counts == {"Unknown": 1}


@pytest.mark.parametrize(
    "text",
    [
        "SeqID\tLocalization\tScore\nP1 a kinase\t\t9.97\n",
        "SeqID\tLocalization\tScore\nP1 kinase, Cytoplasmic\t\t9.97\n",
        "SeqID Localization Score\nP1 a kinase  9.97\n",
        SIGNALP6 + "P1 has no SP\t\t0.9\t0.1\n",
    ],
)
def test_a_word_of_the_id_is_not_taken_for_a_blanked_label(refusal, text):
    assert refusal(text).line == 2


def signalp_json(*predictions):
    kinds = ["Other", "Signal Peptide (Sec/SPI)", "TAT Lipoprotein signal peptide (Tat/SPII)"]
    entry = {"Likelihood": [0.7, 0.2, 0.1, 0.0], "Protein_types": kinds}
    entries = {f"P{number}": {**entry, "Prediction": kinds[kind]} for number, kind in enumerate(predictions)}
    return {"SEQUENCES": entries, "ORG": "other"}


@pytest.mark.parametrize("indent", [None, 2])
def test_signalp_as_json(read, refusal, indent):
    text = json.dumps(signalp_json(0, 1, 2), indent=indent)
    calls = read(text, scores=True)
    assert (calls.version, calls.mode, column(calls, "label")) == ("6.0", "other", ["OTHER", "SP", "TATLIPO"])
    assert calls.scores.to_pylist()[0] == {"OTHER": 0.7, "SP": 0.2, "TATLIPO": 0.1}
    assert "not whole JSON" in refusal(text[:-30]).cause
    assert "'Prediction'" in refusal(text.replace("Prediction", "Call")).cause


def test_only_a_file_that_is_cut_is_called_cut_short(refusal, tmp_path):
    for layout in ("signalp6", "deeploc2.0", "phobius-long", "signalp4-long"):
        write(layout, tmp_path / "run", 3)
        text = (tmp_path / "run").read_text()
        assert "cut short" in refusal(text[: text.rindex("SIM") + 14]).cause
        assert "cut short" not in refusal(text + "A further section\nof another kind\n").cause


@pytest.mark.parametrize(
    ("layout", "classes"),
    [
        *(("deeploc1", 10), ("deeploc2.1", 14), ("deeplocpro", 6), ("signalp5", 4), ("signalp6", 6), ("targetp1", 4)),
        *(("targetp2", 5), ("psortb-long", 5), ("psortb-normal", 5), ("multiloc2", 9), ("cello", 8), ("mulocdeep", 10)),
    ],
)
def test_scores_come_row_for_row_when_asked_for(read, tmp_path, small_blocks, layout, classes):
    write(layout, tmp_path / "run", 9)
    text = (tmp_path / "run").read_text()
    calls = read(text + text, scores=True)
    assert calls.scores.shape == (9, classes)
    assert all(0 <= score <= 10 for row in calls.scores.to_pylist() for score in row.values())
    assert merge([calls, read(text, scores=True)]).scores == calls.scores
    assert read(text).scores is None


def test_scores_are_under_the_labels_one_spelling(read):
    row = "P1\tSP(Sec/SPI)\t0.9\t0.1\tCS pos: 1-2\n"
    assert read(SIGNALP5 + row, scores=True).scores.to_pylist() == [{"SP": 0.9, "OTHER": 0.1}]
    moved = "Prediction\tID\tOTHER\tSP(Sec/SPI)\nSP\tP1\t0.1\t0.9\n"
    assert read(moved, scores=True).scores.to_pylist() == [{"OTHER": 0.1, "SP": 0.9}]
    text = TARGETP1_HEADER + "P1 100   0.100  0.200  0.300  0.400   _    2\n" + TARGETP1_FOOTER
    assert read(text, scores=True).scores.to_pylist() == [{"cTP": 0.1, "mTP": 0.2, "SP": 0.3, "OTHER": 0.4}]


@pytest.mark.parametrize(
    ("slug", "spellings"),
    [("signalp", signalp.LABELS | signalp.ANSWERS), ("targetp", targetp.LABELS | targetp.LETTERS)],
)
def test_a_table_under_a_stated_version_takes_the_tools_own_spellings(slug, spellings):
    catalogue = shipped()
    for version in catalogue.predictors[slug].versions:
        tool = catalogue.tool(f"{slug}@{version.version}")
        for scheme, organism in product(tool.schemes, map(catalogue.organisms.get, ("yeast", "rice", "e-coli"))):
            if scheme not in tool.schemes_for(organism):
                continue
            meaning = tool.label_map(scheme, organism).classes
            for written, label in spellings.items():
                # Y and N are from the versions that do not tell the kinds of signal peptide apart.
                # Nor does SignalP 5 know the two kinds that 6 added.
                foreign = written in signalp.ANSWERS or (tool.ref == "signalp@5.0" and label in ("TATLIPO", "PILIN"))
                if meaning(label) and not (foreign and scheme != tool.schemes[0]):
                    assert meaning(written) == meaning(label), (tool.ref, scheme.slug, written)


def test_a_table_of_wolfpsorts_calls_may_have_dual_sites():
    tool = shipped().tool("wolfpsort@0.2")
    assert tool.label_map(tool.schemes[0], None).classes("cyto_nucl") == ("Cytoplasm", "Nucleus")
