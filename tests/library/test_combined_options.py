"""Options used together give one answer in Python and in the command, or are refused with their cause."""

import os
import shutil
from threading import Thread

import pandas as pd
import pytest

import protcensus
from tests.config.running import answer, printed, refusal, write
from tests.lab import calls_table
from tests.predictors.formats.simulated import write as simulate

HUMAN = "--organism", "human"
SECRETED = "Extracellular if signalp = Signal peptide and not tmhmm = membrane"


def table(folder, name, first=0, **counts):
    labels = [label for label, count in counts.items() for _ in range(count)]
    return write(folder, name, "id,label", *(f"P{n},{label}" for n, label in enumerate(labels, first)))


def manifest(folder, first, second, others="loctree@2,human,"):
    """Four proteomes, of which p0 has two files. The arguments are each row's version, organism and mode."""
    for n in range(5):
        table(folder, f"g{n}.csv", 200 * n, nucleus=50 + n, cytoplasm=50)
    rest = (f"g{n}.csv,p{n},{group},{others}" for n, group in enumerate("xyy", 1))
    header = "file,proteome,group,version,organism,mode"
    return write(folder, "manifest.csv", header, f"g0.csv,p0,x,{first}", f"g4.csv,p0,x,{second}", *rest)


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ("loctree@2,human,", "wolfpsort@0.2,human,", "versions 'loctree@2' and 'wolfpsort@0.2'"),
        ("loctree@2,human,", "loctree@3,human,", "versions 'loctree@2' and 'loctree@3'"),
        ("loctree@2,human,", "loctree@2,plants,", "organisms 'human' and 'plants'"),
        ("deeploc@2.0,human,fast", "deeploc@2.0,human,accurate", "modes 'fast' and 'accurate'"),
    ],
)
def test_a_proteomes_rows_in_a_manifest_must_agree(tmp_path, first, second, cause):
    path = manifest(tmp_path, first, second, first)
    with pytest.raises(protcensus.InputError, match=f"line 3.*'p0' has the {cause}"):
        protcensus.contrast(manifest=path)
    assert "'p0' has the" in refusal("contrast", "--manifest", path)


def test_the_version_for_rows_that_state_none_must_agree_too(tmp_path):
    with pytest.raises(protcensus.InputError, match="versions 'loctree@2' and 'wolfpsort'"):
        protcensus.contrast(manifest=manifest(tmp_path, "loctree@2,human,", ",,"), version="wolfpsort")


@pytest.mark.parametrize("other", ["LocTree@2.0,Homo sapiens,", "loctree,,", ",,"])
def test_a_proteomes_rows_may_say_the_same_in_other_words(tmp_path, other):
    full = "loctree@2,human,"
    expected = protcensus.contrast(manifest=manifest(tmp_path, full, full)).differences
    for rows in (full, other), (other, full):
        assert protcensus.contrast(manifest=manifest(tmp_path, *rows)).differences == expected


def test_with_a_rule_each_file_has_its_version_and_the_proteome_one_organism(tmp_path):
    def listing(organism):
        rows = ["file,proteome,group,version,organism"]
        for name, peptides in {"a1": 80, "a2": 84, "b1": 20, "b2": 24}.items():
            (tmp_path / f"{name}.sp").write_text(calls_table(SP=peptides, other=200 - peptides))
            (tmp_path / f"{name}.tm").write_text(calls_table(TM=10, other=190))
            rows += [f"{name}.sp,{name},{name[0]},signalp@4.1,human", f"{name}.tm,{name},,tmhmm@2.0,{organism}"]
        return write(tmp_path, "manifest.csv", *rows)

    found = protcensus.contrast(manifest=listing(""), rule=SECRETED)
    assert found.differences["Extracellular"].value == pytest.approx(0.3)
    with pytest.raises(protcensus.InputError, match="'a1' has the organisms 'human' and 'plants'"):
        protcensus.contrast(manifest=listing("plants"), rule=SECRETED)


def test_a_sheet_that_lost_its_order_in_read_is_refused_as_a_sample(tmp_path):
    calls, sheet = tmp_path / "deeploc.csv", tmp_path / "sheet.csv"
    simulate("deeploc2.1", calls, 600)
    printed("choose-sample", calls, *HUMAN, "-n", 80, "--out", sheet)
    rows = pd.read_csv(sheet).assign(**{"class": ["Cytoplasm", "Nucleus"] * 20 + [None] * 40})
    rows.sort_values("id").to_csv(sheet, index=False)

    def best(sample):
        return protcensus.correct(calls, organism="human", sample=sample).best

    packed = shutil.make_archive(str(tmp_path / "packed"), "zip", tmp_path, sheet.name)
    for sample in protcensus.read(sheet), protcensus.read(sheet)["label"], protcensus.read(packed):
        with pytest.raises(protcensus.InputError, match=r"'order'.*give the sheet's path"):
            best(sample)
    assert best(pd.read_csv(sheet)) == best(sheet)
    rows.drop(columns="order").to_csv(plain := tmp_path / "plain.csv", index=False)
    assert best(protcensus.read(plain)) == best(sheet)


def test_benchmark_takes_a_version_and_a_mode_for_each_of_a_rules_files(tmp_path):
    files = [table(tmp_path, "sp.csv", SP=40, OTHER=60), table(tmp_path, "tm.csv", TM=10, none=90)]
    truth = table(tmp_path, "truth.csv", Extracellular=35, Nucleus=65)
    python = protcensus.benchmark(
        files, truth, rule=SECRETED, version=["signalp@4.1", "tmhmm@2.0"], mode=["eukarya", None], organism="human"
    )
    assert python.performance.accuracy.value == pytest.approx(0.85)
    each = "--version", "signalp@4.1", "--version", "tmhmm@2.0", "--mode", "eukarya", "--mode", "auto"
    assert answer("benchmark", *files, "--truth", truth, "--rule", SECRETED, *each, *HUMAN) == python.to_json()


def test_benchmark_reads_a_folder_of_true_labels_as_chunks(tmp_path):
    table(tmp_path, "truth/1.csv", nucleus=20, cytoplasm=10)
    table(tmp_path, "truth/2.csv", 30, cytoplasm=20)
    calls = table(tmp_path, "calls.csv", nucleus=25, cytoplasm=25)
    python = protcensus.benchmark(calls, tmp_path / "truth")
    assert (python.proteins, python.performance.accuracy.value) == (50, pytest.approx(0.9))
    assert answer("benchmark", calls, "--truth", tmp_path / "truth") == python.to_json()


@pytest.mark.parametrize("command", ["correct", "contrast", "choose-sample", "benchmark"])
def test_a_rules_member_must_have_been_run_in_the_mode_that_is_given(tmp_path, command):
    simulate("signalp5", calls := tmp_path / "signalp.txt", 300)
    ids = [f"SIM{n:08d}" for n in range(80)]
    truth = write(tmp_path, "truth.csv", "id,label", *(f"{id},{'yes' if id[-1] < '3' else 'no'}" for id in ids))
    more = {"contrast": ["--subset", write(tmp_path, "ids.txt", *ids)], "benchmark": ["--truth", truth]}
    arguments = command, calls, *more.get(command, []), "--rule", "signalp = Signal peptide"
    assert "not in archaea mode" in refusal(*arguments, "--mode", "archaea")


def test_a_rule_does_not_merge_tables_of_different_modes(tmp_path):
    files = [table(tmp_path, "a.csv", SP=40, OTHER=60), table(tmp_path, "b.csv", 100, SP=10, OTHER=90)]
    with pytest.raises(protcensus.InputError, match=r"eukarya.*gram-positive"):
        protcensus.correct(files, rule="signalp = SP", version="signalp@4.1", mode=["eukarya", "gram-positive"])


def test_of_several_modes_of_signalp_the_one_for_the_organism_counts(tmp_path):
    hits = {("TMHMM", "TMhelix"): 4, ("SignalP_EUK", "SignalP-noTM"): 5, ("SignalP_GRAM_POSITIVE", "SignalP-TM"): 7}
    rows = [
        f"P{n}\t{'a' * 32}\t100\t{analysis}\t{feature}\tdesc\t1\t20\t-\tT\t01-01-2025"
        for n in range(300)
        for (analysis, feature), step in hits.items()
        if n % step == 0
    ]
    fasta = write(tmp_path, "run.fasta", *(f">P{n}\nMK" for n in range(300)))
    arguments = "correct", write(tmp_path, "scan.tsv", *rows), "--proteins", fasta
    cause = " ".join(refusal(*arguments, "--rule", SECRETED).split())
    assert "several modes" in cause and "'SignalP_EUK' for eukarya" in cause
    assert len(answer(*arguments, "--rule", SECRETED.replace("signalp", "SignalP_EUK"))["rule"]["ids"]) == 45
    assert len(answer(*arguments, *HUMAN, "--rule", SECRETED)["rule"]["ids"]) == 45

    def modes(*options):
        return {result["mode"] for result in answer(*arguments, *options)["results"]} - {""}

    assert modes() == {"eukarya", "gram-positive"}
    assert (modes(*HUMAN), modes("--organism", "b-subtilis")) == ({"eukarya"}, {"gram-positive"})


def test_totals_that_come_twice_through_pipes_count_once(tmp_path):
    pipes = [tmp_path / "first", tmp_path / "second"]
    for pipe in pipes:
        os.mkfifo(pipe)
        Thread(target=pipe.write_text, args=["class,count\nmembrane,300\nother,700\n"], daemon=True).start()
    (result,) = answer("correct", *pipes, "--merge")["results"]
    assert result["proteins"] == 1000 and "repeated-file" in [note["code"] for note in result["notes"]]
