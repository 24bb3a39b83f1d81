import pytest

from tests.config.running import answer, codes, printed, refusal, write


@pytest.fixture
def file(tmp_path):
    return lambda name, *lines: write(tmp_path, name, *lines)


@pytest.fixture
def counts(file):
    return file("counts.csv", "class,count", "membrane,6450", "other,13550")


@pytest.fixture
def matrix(file):
    return file("matrix.csv", "predicted\\observed,Membrane,Other", "Membrane,4950,1500", "Other,50,13500")


@pytest.fixture
def phobius(file):
    rows = ["P1 0 0 o", "P2 0 Y n3-14c19/20o", "P3 1 0 i5-25o", "P4 1 Y n3-14c19/20o40-60i", "P5 0 0 i"]
    return file("phobius.txt", "SEQENCE ID                     TM SP PREDICTION", *rows)


def result(*arguments):
    (only,) = answer("correct", *arguments)["results"]
    return only


def shares(result, method="raw"):
    return {name: share["fraction"] for name, share in result["estimates"][method].items()}


def test_the_papers_example_keeps_the_matrix_spelling(counts, matrix):
    corrected = result(counts, "--matrix", matrix)
    assert shares(corrected) == pytest.approx({"Membrane": 0.3225, "Other": 0.6775})
    assert shares(corrected, "ratio") == pytest.approx({"Membrane": 0.25, "Other": 0.75})
    assert (corrected["name"], corrected["default"], corrected["matrix"]) == ("counts.csv", "robust", str(matrix))
    row = next(line for line in printed("correct", counts, "--matrix", matrix).splitlines() if "32.25%" in line)
    assert "25.00%" in row


def test_an_unstated_orientation_is_asked_for(counts, file):
    turned = file("turned.csv", ",membrane,other", "membrane,4950,50", "other,1500,13500")
    assert "turned.csv" in refusal("correct", counts, "--matrix", turned)
    assert shares(result(counts, "--matrix", turned, "--rows", "observed"), "ratio")["membrane"] == pytest.approx(0.25)


def test_without_a_matrix_a_table_is_only_counted(counts):
    counted = result(counts)
    assert (counted["matrix"], counted["default"], list(counted["estimates"])) == (None, "raw", ["raw"])
    assert "no-matrix" in codes(counted)


def test_a_label_that_the_matrix_lacks_is_named(file, matrix):
    odd = file("odd.csv", "class,count", "membrane,5", "other,5", "SP,1")
    assert f"odd.csv: with {matrix}, the matrix has no row for 'SP'" in refusal("correct", odd, "--matrix", matrix)


def test_a_tools_labels_reach_the_question_that_the_matrix_asks(phobius, matrix, file):
    assert shares(result(phobius, "--matrix", matrix)) == {"Membrane": 0.4, "Other": 0.6}
    peptides = file("sp.csv", "predicted\\observed,SP,NO_SP", "SP,9,1", "NO_SP,1,9")
    assert shares(result(phobius, "--matrix", peptides)) == {"SP": 0.4, "NO_SP": 0.6}


def test_a_matrix_of_some_other_question_is_not_guessed_at(phobius, file):
    start = file("start.csv", "predicted\\observed,SP,TM,other", "SP,9,1,1", "TM,1,9,1", "other,1,1,9")
    assert "no row for 'none', 'SP+TM'" in refusal("correct", phobius, "--matrix", start)


def test_synonyms_join_labels_rows_and_columns(file):
    table = file("t.csv", "class,count", "secreted,10", "nuclear,30")
    matrix = file("m.csv", "predicted\\observed,EXC,NUC", "extr,8,2", "nucl,0,10")
    assert shares(result(table, "--matrix", matrix), "ratio") == pytest.approx({"EXC": 0.2, "NUC": 0.8})


def test_rows_and_columns_that_may_be_misspelt_are_refused(counts, file):
    slip = file("slip.csv", "predicted\\observed,membrain,other", "membrane,9,1", "other,1,9")
    assert "'membrain' is on one axis only" in refusal("correct", counts, "--matrix", slip)


def test_a_matrix_need_not_be_square(file):
    table = file("t.csv", "class,count", "a,50", "b,40", "c,10")
    tall = file("tall.csv", "predicted\\observed,a,b", "a,9,1", "b,1,9", "c,1,1", "no call,1,1")
    assert "missing-class" in codes(result(table, "--matrix", tall))
    wide = file("wide.csv", "predicted\\observed,a,b,c,d,total", "a,9,0,0,1,10", "b,0,9,0,0,9", "c,0,0,9,0,9")
    assert shares(result(table, "--matrix", wide), "ratio")["d"] == pytest.approx(0.05)


def test_the_organism_rules_out_a_class_of_the_users_matrix_too(file):
    table = file("t.csv", "class,count", "Nucleus,50", "Cytoplasm,49", "Plastid,1")
    matrix = file("m.csv", "predicted\\observed,NUC,CYT", "NUC,9,1", "CYT,1,9")
    assert "'Plastid'" in refusal("correct", table, "--matrix", matrix)
    corrected = result(table, "--matrix", matrix, "--organism", "human")
    assert (corrected["proteins"], shares(corrected, "robust")["Plastid"]) == (100, 0)


def test_none_is_a_call_where_the_matrix_has_such_a_class(file):
    table = file("t.csv", "id,label", "P1,None", "P2,helix", "P3,NA")
    matrix = file("m.csv", "predicted\\observed,none,helix", "none,9,1", "helix,1,9")
    corrected = result(table, "--matrix", matrix)
    assert (shares(corrected), corrected["uncalled"]) == ({"none": 0.5, "helix": 0.5}, 1)


def test_a_known_tool_gets_the_catalogues_choice(phobius):
    assert codes(result(phobius, "--organism", "human")) == {"few-proteins", "no-matrix"}
    assert codes(result(phobius, "--scheme", "signal-peptide")) == {"organism-needed"}
    chosen = result(phobius, "--scheme", "signal-peptide", "--organism", "Homo sapiens")
    assert (chosen["matrix"], chosen["scheme"]) == ("phobius-eukaryotes-signalp5", "signal-peptide")
    assert chosen["matrix_used"]["origin"] == "derived"
    assert "of the 2 matrices" in chosen["matrix_used"]["reason"]


def test_a_table_is_read_as_the_tool_whose_version_or_matrix_is_named(file):
    table = file("t.csv", "class,count", "nucleus,60", "cytoplasm,30", "chloroplast,10")
    by_version = result(table, "--version", "LocTree@3.0", "--organism", "yeast")
    by_matrix = result(table, "--matrix", "loctree3-yeast-swissprot")
    assert by_version["estimates"] == by_matrix["estimates"]
    assert shares(by_matrix)["Mitochondrion"] == 0.1


def test_a_scheme_groups_the_classes_of_a_table_and_of_its_matrix(file):
    table = file("t.csv", "class,count", "NUC,50", "CYT,30", "MIT,20")
    matrix = file("m.csv", "predicted\\observed,NUC,CYT,MIT", "NUC,8,1,1", "CYT,0,9,1", "MIT,0,0,9")
    assert shares(result(table, "--scheme", "nucleus-or-not")) == {"Nucleus": 0.5, "other": 0.5}
    grouped = result(table, "--scheme", "nucleus-or-not", "--matrix", matrix)
    assert shares(grouped, "ratio") == pytest.approx({"Nucleus": 0.4, "other": 0.6})


def test_the_calls_tell_a_bacterial_run_from_a_eukaryotic_one(file):
    table = file("t.csv", "class,count", "cytoplasm,60", "inner membrane,30")
    assert result(table, "--version", "loctree@3")["scheme"] == "bacterial-localization"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--organism martian", "'martian' is not a known organism"),
        ("--scheme localization", "does not answer 'localization'"),
        ("--scheme colour", "no scheme 'colour'"),
        ("--version tmhmm@2.0", "the file is from Phobius, not from tmhmm@2.0"),
        ("--version 9", "no version '9'"),
        ("--mode quick", "no mode 'quick'"),
        ("--matrix nowhere.csv", "nowhere.csv: there is no such file"),
        ("--matrix tmhmm2-human --scheme topology", "is for the scheme 'membrane'"),
        ("--matrix auto --matrix auto", "given 2 times for 1 set"),
        ("--method best", "no method 'best'"),
        ("--metric taxi", "no metric 'taxi'"),
        ("--format word", "no format 'word'"),
    ],
)
def test_options_that_cannot_hold_are_refused(phobius, options, cause):
    assert cause in refusal("correct", phobius, *options.split())


def test_one_matrix_serves_several_files_of_one_method_but_not_several_methods(counts, matrix, file):
    second = file("second.csv", "class,count", "membrane,1", "other,3")
    comparison = answer("correct", counts, second, "--matrix", matrix)
    assert [one["default"] for one in comparison["results"]] == ["robust", "robust"]
    assert comparison["pooled"] is None
    table = file("two.csv", "id,a,b", "P1,membrane,other", "P2,other,other")
    assert "cannot correct different methods (a, b)" in refusal("correct", table, "--matrix", matrix)


def test_totals_that_are_named_twice_are_merged_once(counts):
    assert result(counts, counts, "--merge")["proteins"] == 20000


def test_chunks_merge_and_a_repeated_protein_counts_once(file, matrix):
    first = file("1.csv", "id,label", "P1,membrane", "P2,other")
    second = file("2.csv", "id,label", "P2,other", "P3,other", "P4,other")
    whole = result(first, second, "--merge", "--matrix", matrix)
    assert (whole["proteins"], shares(whole)["Membrane"]) == (4, 0.25)
    assert "P2" in refusal("correct", first, file("3.csv", "id,label", "P2,membrane"), "--merge")
    assert "same columns" in refusal("correct", first, file("4.csv", "id,a,b", "P9,other,other"), "--merge")


@pytest.mark.parametrize("order", [1, -1])
def test_totals_do_not_merge_with_listed_proteins(file, order):
    header = ["# SignalP-6.0\tOrganism: Eukarya\tTimestamp: 1", "# ID\tPrediction\tOTHER\tSP(Sec/SPI)\tCS Position"]
    listed = file("a.txt", *header, "A1\tOTHER\t1.000000\t0.000000\t")
    hits = file("b.gff3", "## gff-version 3", "B1\tSignalP-6.0\tsignal_peptide\t1\t20\t0.99\t.\t.\t.")
    said = refusal("correct", *[listed, hits][::order], "--merge", "--proteins", "100")
    assert "a.txt lists proteins and" in said and "b.gff3 only totals" in said


def test_a_version_is_told_why_the_catalogues_matrix_is_not_used(file):
    calls = [file("calls.csv", "id,label", "P1,SP"), "--version", "signalp@4.0", "--scheme", "signal-peptide"]
    raw = result(*calls, "--organism", "human")
    (message,) = [note["message"] for note in raw["notes"] if note["code"] == "unused-matrix"]
    assert raw["matrix"] is None and "only when named or pinned" in message and "signalp@4.1" in message


def test_a_matrix_file_can_be_said_to_overlap_the_training_set(counts, matrix, phobius):
    unknown, overlapping = (result(counts, "--matrix", matrix, "--independent", said) for said in ("auto", "no"))
    assert codes(overlapping) - codes(unknown) == {"training-overlap"}
    assert overlapping["matrix_used"]["independent"] is False
    assert overlapping["estimates"]["robust"] != unknown["estimates"]["robust"]
    assert "describes a --matrix file" in refusal("correct", phobius, "--independent", "no")


def test_whole_percentages_do_not_pass_for_counts(file, counts):
    rates = file("rates.csv", "observed\\predicted,membrane,other", "membrane,99,1", "other,10,90")
    assert "add a column 'n'" in refusal("correct", counts, "--matrix", rates)
