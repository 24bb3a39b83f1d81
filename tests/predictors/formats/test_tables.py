"""Tables of calls and of counts, as people save them."""

import io
import random
import zipfile

import openpyxl
import pytest

from predictors.domain.errors import InputError
from predictors.domain.matrix import NO_CALL
from predictors.formats.reading import read_file
from predictors.formats.tables import columns
from predictors.formats.tables.counts import parse_counts

CALLS = "id,location\nP1,Nucleus\nP2,Cytoplasm|Nucleus\nP3,\nNA,Nucleus\n"
COUNTS = {"Nucleus": 1234, "Cell membrane": 56}


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def rows_of(text):
    return [line.split(",") for line in text.splitlines()]


def test_a_cell_may_hold_several_labels_or_none(read):
    calls = read(CALLS)
    assert (calls.proteins, calls.uncalled, calls.label_counts) == (4, 1, {"Nucleus": 2, "Cytoplasm": 1})
    assert calls.combination_counts == {"Nucleus": 2, "Cytoplasm|Nucleus": 1}


SAVED = {
    "tabs": CALLS.replace(",", "\t"),
    "semicolons": "sep=;\n" + CALLS.replace(",", ";"),
    "spaces after commas": CALLS.replace(",", ", "),
    "quotes": "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in rows_of(CALLS)),
    "title": "Table S1, our calls\n,\n" + CALLS,
    "title like a header": "Protein,calls for yeast\n" + CALLS,
    "facts above": "Name,Alice\nDate,2024-05-01\n\n" + CALLS,
    "title with a comma": "Results, yeast\n" + CALLS,
    "empty rows": CALLS.replace("\n", "\n,\n\n"),
    "margins": "".join(f",{line},\n" for line in CALLS.splitlines()),
    "other case": CALLS.replace("id,location", "ID,Location").replace("P1,Nucleus", "P1,NUCLEUS"),
    "other order": "".join(f"{label},{id}\n" for id, label in rows_of(CALLS)),
    "other id heading": CALLS.replace("id,", "UniProt accession,"),
    "unknown id heading": CALLS.replace("id,", "Eiweiss,"),
    "total": CALLS + "Total,3\n",
    "comment": CALLS + "# checked twice\n",
    "NA": CALLS.replace("P3,", "P3,NA"),
    "None": CALLS.replace("P3,", "P3,None"),
    "dash": CALLS.replace("P3,", "P3,-"),
    "workbook": workbook(About=[["Read me"]], Calls=[["Title"], [], *rows_of(CALLS)]),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_saved_another_way_has_the_same_calls(read, form):
    assert read(SAVED[form]).digest() == read(CALLS).digest()


@pytest.mark.parametrize(
    ("content", "cause", "line"),
    [
        (CALLS + "P5\n", "1 cells", 6),
        (CALLS + "P5,Nucleus,Cytoplasm\n", "3 cells", 6),
        (CALLS + ",Nucleus\n", "no id", 6),
        (CALLS + "id,other tool\nP5,x\n", "second header", 6),
        (CALLS + 'P5,"Nucleus\nP6,Nucleus\n', "never closed", 6),
        (CALLS + 'P5,"Nucleus\nP6,Nucleus"\n', "stray quotation mark", 6),
        (CALLS + "P1,Cytoplasm\n", "line 2 and on line 6", 6),
        ("A1,Nucleus\n" + CALLS, "above the header", 1),
        ("A1,Golgi\n" + CALLS, "above the header", 1),
        ("A1,\n\n" + CALLS, "above the header", 1),
        ("ACTB,Golgi\nid,location\nTP53,Nucleus\n", "above the header", 1),
        ('Golgi,"4,877"\n\nclass,count\nNucleus,5\n', "above the header", 1),
        ("Localizations,Protein_ID\na,500\nb,300\n", "'Protein_ID' may hold counts", 1),
        (",Location,Anzahl\n0,a,500\n1,b,300\n", "'Anzahl' may hold counts", 1),
        ("ID,Location,Count\nGO:1,a,500\nGO:2,b,300\n", "'Count' may hold counts", 1),
        ("Location,Predicted,Total\na,5,9\nb,4,9\n", "both 'Predicted' and 'Total'", 1),
        ("Location,Proteins (%)\na,60\nb,40\n", "give counts, not shares", 1),
        (",id,location\nP1-1,P1,a\nP1-2,P1,a\n", "line 2 and on line 3", 3),
        ("P1,Nucleus\nP2,Nucleus\n", "id,location", 1),
        ("id,score\nP1,0.5\n", "no column of labels", 1),
        ("id,tool,Tool\nP1,a,b\n", "2 columns", 1),
    ],
)
def test_an_unclear_table_is_refused(refusal, content, cause, line):
    error = refusal(content)
    assert cause in error.cause
    assert error.line == line


def test_columns_that_are_not_labels_are_left_out_with_a_note(saved):
    rows = [f"P{n};thing {n};0,{n}1;{'MKV' * 10};a;{'ab'[n % 2]}\n" for n in range(40)]
    sets = read_file(saved("id;what;p;residues;first;second\n" + "".join(rows)))
    assert {calls.name: calls.label_counts for calls in sets} == {"first": {"a": 40}, "second": {"a": 20, "b": 20}}
    assert sets[0].notes[0].message == "Not read as labels: 'what', 'p', 'residues'."


def test_columns_are_chosen_by_name(read, refusal):
    table = "id,First tool,Score\nP1,a,7\n"
    calls = read(table, columns=["score"])
    assert (calls.name, calls.label_counts) == ("score", {"7": 1})
    assert "no column 'third'; it has First tool, Score" in refusal(table, columns=["third"]).cause
    assert "not a table of several methods" in refusal("class,count\na,1\n", columns=["a"]).cause


def test_none_is_a_label_where_the_method_has_it(read):
    assert read("id,topology\nP1,none\nP2,TM\nP3,NA\n").label_counts == {"none": 1, "TM": 1}
    calls = read("id,peptide\nP1,None\nP2,mTP\nP3,NA\n")
    assert (calls.uncalled, calls.notes[0].message) == (2, "Read as no call: 'NA' (1), 'None' (1).")
    own = calls.with_own_labels(["none", "mTP"])
    assert (own.uncalled, own.table()["label"].to_pylist()) == (1, ["None", "mTP", None])


def test_a_cell_with_line_breaks_may_straddle_blocks(read, small_blocks):
    rows = "".join(f'P{n},Nucleus,"one\ntwo\nthree"\n' for n in range(100))
    assert read("id,location,notes\n" + rows).label_counts == {"Nucleus": 100}


@pytest.mark.parametrize("long_cell", [0, 100])
def test_the_fast_and_the_careful_split_agree(saved, monkeypatch, long_cell):
    monkeypatch.setattr(columns, "LONG_CELL", long_cell)

    def outcome(path):
        try:
            return [calls.table().to_pylist() for calls in read_file(path)]
        except InputError as error:
            return str(error)

    rng = random.Random(0)
    cells = ["a", "b", "a", "b", "", " a ", '"a"', '"a,b"', ' "a"', '"a""b"', 'a"', '"a', "#", "id", "Total", "1", "\t"]
    lines = (",".join([rng.choice([f"P{n}"] * 40 + cells), *rng.choices(cells, k=2)]) + "\n" for n in range(999))
    paths = [saved("id,location,class\n" + next(lines) + next(lines), f"{n}") for n in range(200)]
    fast = list(map(outcome, paths))
    monkeypatch.setattr(columns.ProteinRows, "_regular_chunk", lambda *_: None)
    assert fast == list(map(outcome, paths))


def test_a_workbook_with_two_tables_needs_a_choice(read, refusal):
    book = workbook(Yeast=rows_of(CALLS), Human=[["id", "location"], [12345, "Golgi"]])
    assert "Yeast, Human" in refusal(book).cause
    assert read(book, options={"sheet": "Human"}).table()["id"].to_pylist() == ["12345"]


def test_a_damaged_workbook_is_cleanly_refused(saved):
    book, rng = workbook(Calls=rows_of(CALLS)), random.Random(0)
    refused = 0
    for at in rng.sample(range(len(book)), 100):
        try:
            assert read_file(saved(book[:at] + bytes([book[at] ^ 0x55]) + book[at + 1 :]))[0].proteins == 4
        except InputError:
            refused += 1
    assert refused


@pytest.mark.parametrize("cell", ["XFD1048576", "AU1048576", "A1048576"])
def test_a_stray_cell_far_from_the_table_is_named(refusal, cell):
    book = openpyxl.load_workbook(io.BytesIO(workbook(Calls=rows_of(CALLS))))
    book.active[cell] = "x"
    book.save(file := io.BytesIO())
    assert f"the cell {cell} is far" in refusal(file.getvalue()).cause


def test_a_far_cell_that_is_only_formatted_does_no_harm(read):
    book = openpyxl.load_workbook(io.BytesIO(workbook(Calls=rows_of(CALLS))))
    book.active["AU1048576"].number_format = "0.00"
    book.save(file := io.BytesIO())
    assert read(file.getvalue()).proteins == 4


def test_a_stray_cell_in_an_open_document_is_named_too(refusal):
    cell = '<table:table-cell office:value-type="string"><text:p>x</text:p></table:table-cell>'
    rows = f'<table:table-row>{cell}</table:table-row><table:table-row table:number-rows-repeated="99998"/>'
    rows += f'<table:table-row><table:table-cell table:number-columns-repeated="46"/>{cell}</table:table-row>'
    with zipfile.ZipFile(file := io.BytesIO(), "w") as book:
        book.writestr("META-INF/manifest.xml", "")
        book.writestr("content.xml", f'<table:table table:name="Calls">{rows}</table:table>')
    assert "the cell AU100000 is far" in refusal(file.getvalue()).cause


def test_a_formulas_error_is_refused_where_a_label_or_an_id_should_be(read, refusal):
    rows = [["id", "location", "score"], ["P1", "Nucleus", "#DIV/0!"], ["P2", "#N/A", 1]]
    assert read(workbook(Calls=rows)).label_counts == {"Nucleus": 1}
    for row in (["P3", "#REF!", 1], ["#REF!", "Nucleus", 1]):
        for content in (workbook(Calls=[*rows, row]), "".join(",".join(map(str, one)) + "\n" for one in [*rows, row])):
            assert (refusal(content).line, "'#REF!' is a spreadsheet's error" in refusal(content).cause) == (4, True)


def test_a_star_or_a_dot_is_no_call(read):
    calls = read("id,location\nP1,*\nP2,.\nP3,_\nP4,C\n")
    assert (calls.uncalled, calls.label_counts) == (2, {"C": 1, "_": 1})


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("Topology", ("o", "i9-31o957-979i")),
        ("cleavage", ("", "CS pos: 22-23. Pr: 0.9")),
        ("prediction", ("0.93", "1e-05")),
        ("cleavage_prob", ("", "")),
        ("about", ("x", "seen in the nucleus of dividing cells but not in resting ones")),
    ],
)
def test_scores_positions_and_free_text_are_no_method(read, heading, cells):
    assert read(f"id,tool,{heading}\nP1,a,{cells[0]}\nP2,b,{cells[1]}\n").name == "tool"


def test_scores_far_down_a_column_that_starts_empty_are_no_labels(refusal):
    rows = "".join(f"P{number},a,\n" for number in range(5000))
    assert "choose the columns" in refusal(f"id,tool,d\n{rows}Q,a,0.93\n").cause


@pytest.mark.parametrize(
    "content",
    [
        "class,count\nNucleus,1234\nCell membrane,56\n",
        'Yeast\n\nCLASS,COUNT\r\nNucleus,"1,234"\r\n,\r\nCell membrane,56.0\r\nTotal,1290\r\n',
        "Count;Location;Share\n1 234;Nucleus;95,7%\n56,0;Cell membrane;4,3%\n",
        "Year,2024\nclass,count\nNucleus,1234\nCell membrane,56\n",
        "Subcellular location,Proteins\nNucleus,1234\nCell membrane,56\n",
        "Location,Genes\nNucleus,1234\nCell membrane,56\n",
        "ID,Location,Count\n1,Nucleus,1234\n2,Cell membrane,56\n",
        ",Localizations,count\n0,Nucleus,1234\n1,Cell membrane,56\n",
        "Location,Proteins (%),Number of proteins\nNucleus,96,1234\nCell membrane,4,56\n",
        "Location,freq,n\nNucleus,0.957,1234\nCell membrane,0.043,56\n",
        pytest.param(workbook(Counts=[["class", "count"], *map(list, COUNTS.items())]), id="workbook"),
    ],
)
def test_counts(read, content):
    calls = read(content)
    assert (calls.label_counts, calls.proteins, calls.has_ids) == (COUNTS, 1290, False)


def test_counts_may_include_the_uncalled(read):
    calls = read("class,count\na,5\nNo call,2\nNA,1\n")
    assert (calls.proteins, calls.uncalled, calls.label_counts) == (8, 3, {"a": 5})
    assert parse_counts("a,5\nNo call,2") == {"a": 5, NO_CALL: 2}


@pytest.mark.parametrize(
    "text",
    [
        "class,count\nNucleus,1234\nCell membrane,56",
        "Nucleus\t1,234\nCell membrane\t56\n\nTotal\t1,290",
        "class count\nNucleus 1,234\nCell membrane   56",
        "Nucleus: 1234,\nCell membrane = 56",
    ],
)
def test_pasted_counts(text):
    assert parse_counts(text) == COUNTS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,5\nb,-1", "line 2: '-1' is negative"),
        ("a,0.25\nb,0.75", "line 1: '0.25' is not a whole number"),
        ("a,25%\nb,75%", "not shares"),
        ("a,1.234\nb,5", "decimals or thousands"),
        ("a;12,000\nb;5", "decimals or thousands"),
        ("a,5\nA,6", "line 1 and on line 2"),
        ("a,5\nb,6\nTotal,12", "add up to 11"),
        ("a,500\nb,300\nc,200\nKaikki,1000", "line 4: 'Kaikki' may be a sum"),
        ("a,500\nb,300\nBoth,800", "line 3: 'Both' may be a sum"),
        ("Both,800\nNucleus,500\nCytoplasm,300", "line 1: 'Both' may be a sum"),
        ("Yeast,10087\na,5210\nb,4877", "line 1: 'Yeast' may be a sum"),
        ("a,5\nb,6\nWhole proteome,12", "'Whole proteome' may be a sum"),
        ("a,5\nb,6\nTotal membrane,11\nc,40", "'Total membrane' may be a sum"),
        ("Type 1 200", "not a class and its count"),
        ("a\t5\t6", "not a class and its count"),
        ("class,count\na,", "line 2: a number is missing"),
        ("a,0", "no proteins"),
        ("a,60\nb,30\nc,10", "may be percentages"),
        ("location,frequency\na,33\nb,33\nc,33", "may be percentages"),
    ],
)
def test_unclear_counts_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_counts(text)


@pytest.mark.parametrize("name", ["All", "Total proteins", "Total (n)", "Overall", "Total proteome"])
def test_a_total_of_counts_is_no_class_whatever_it_is_called(saved, name):
    (calls,) = read_file(saved(f"class,count\na,3\nb,4\n{name},7\n"))
    assert calls.label_counts == {"a": 3, "b": 4}


@pytest.mark.parametrize("counts", [(517, 517), (50, 30, 20), (300, 200, 500), (500, 300, 100, 100)])
def test_a_class_may_hold_half_of_the_proteins(counts):
    expected = dict(zip(["Nucleus", "Cytoplasm", "Plastid", "ER"], counts, strict=False))
    assert parse_counts("class,count\n" + "".join(f"{name},{count}\n" for name, count in expected.items())) == expected


def test_small_counts_may_add_up_by_chance():
    assert parse_counts("a,40\nb,30\nc,10") == {"a": 40, "b": 30, "c": 10}


def test_a_total_shows_that_a_row_like_a_sum_is_a_class():
    assert parse_counts("a,101\nb,202\nc,303\ntotal,606") == {"a": 101, "b": 202, "c": 303}


@pytest.mark.parametrize(
    "text",
    [
        "Proteins,Location\nP1,a\nP2,a\nP3,b\nP4,b\n",
        "Genes,Location\n7157,a\n60,a\n672,b\n1956,b\n",
        "id,location,count\n1,a,7\n2,a,9\n3,b,2\n4,b,5\n",
        ",Localizations,n\nP1,a,7\nP2,a,9\nP3,b,2\nP4,b,5\n",
    ],
)
def test_calls_may_have_a_heading_that_counts_have_too(read, text):
    assert read(text).label_counts == {"a": 2, "b": 2}


@pytest.mark.parametrize("heading", ["Gene", "Name", "Product"])
def test_row_names_are_the_ids(read, heading):
    calls = read(f'"","{heading}","location"\n"P1-1","TP53","a"\n"P1-2","TP53","a"\n')
    assert calls.table()["id"].to_pylist() == ["P1-1", "P1-2"]


@pytest.mark.parametrize(
    "text",
    [
        '"id"\t"location"\n"5"\t"P1"\t"a"\n"2"\t"P2"\tNA\n"9"\t"P3"\t"b"\n',
        '"id"\t"location"\n"1"\t"P1"\t"a"\n"2"\t"P2"\tNA\n"3"\t"P3"\t"b"\n',
        '"","Var1","Freq"\n"1","a",1\n"2","b",1\n"3",NA,1\n',
        "class\tcount\n1\ta\t1\n2\tb\t1\n3\tNA\t1\n",
    ],
)
def test_tables_as_r_writes_them(read, text):
    calls = read(text)
    assert (calls.label_counts, calls.uncalled) == ({"a": 1, "b": 1}, 1)


def test_numbers_for_ids_and_a_trailing_separator_are_no_row_numbers(read):
    assert read("id,location\n1,a,\n2,b,\n").table()["id"].to_pylist() == ["1", "2"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Source: our lab,", "is not a protein's id"),
        ("Chunk 2,", "is not a protein's id"),
        ("Total proteins,4", "is not a protein's id"),
        ("accession,prediction", "a second header"),
        ("NA,Nucleus", "in place of an id"),
    ],
)
def test_a_row_that_is_not_one_protein_is_refused(refusal, row, cause):
    assert cause in refusal(f"{CALLS}{row}\n").cause


def test_an_uncalled_protein_may_have_a_description_like_the_others(read):
    calls = read("id,location\nP1 a kinase,Nucleus\nP2 a porin,\n")
    assert (calls.proteins, calls.uncalled) == (2, 1)
    assert (
        read("id,location\n" + "".join(f"P{n} a porin,\n" for n in range(9000)) + "Q a kinase,Nucleus\n").uncalled
        == 9000
    )
