import zipfile

from tests.config.running import answer, printed, refusal, write


def test_each_method_of_a_table_is_a_set(tmp_path):
    table = write(tmp_path, "calls.csv", "id,first,second", "P1,in,out", "P2,in|out,")
    sets = answer("inspect", table)["sets"]
    assert [(one["name"], one["proteins"], one["labels"]) for one in sets] == [
        ("first", 2, {"in": 1, "in|out": 1}),
        ("second", 2, {"out": 1}),
    ]
    assert "calls.csv:second: table, 2 proteins, 1 with no call" in printed("inspect", table)
    assert len(answer("inspect", table, "--column", "SECOND")["sets"]) == 1


def test_folders_and_archives_are_opened(tmp_path):
    write(tmp_path, "run/deep/a.csv", "class,count", "in,1")
    write(tmp_path, "run/.hidden", "not a table")
    (tmp_path / "run/deep/back").symlink_to(tmp_path / "run")
    with zipfile.ZipFile(tmp_path / "run/more.zip", "w") as archive:
        archive.writestr("../b.csv", "class,count\nin,2\n")
    assert [one["proteins"] for one in answer("inspect", tmp_path / "run")["sets"]] == [1, 2]
    assert sorted(path.name for path in tmp_path.rglob("*.csv")) == ["a.csv"]


def test_control_characters_do_not_reach_the_terminal(tmp_path):
    table = write(tmp_path, "a\x1b[2J.csv", "class,count", "in\u202eside,1", "out,2")
    shown = printed("inspect", table) + printed("correct", table)
    assert "\x1b" not in shown and "\u202e" not in shown
    assert "a\\x1b[2J.csv" in shown


def test_bad_input_names_the_file_and_the_line(tmp_path):
    assert "missing.csv: cannot be read" in refusal("inspect", tmp_path / "missing.csv")
    assert "holds no files" in refusal("inspect", tmp_path)
    assert "bad.csv, line 3" in refusal("inspect", write(tmp_path, "bad.csv", "class,count", "in,1", "out,-2"))
    assert "NAME=VALUE" in refusal("inspect", tmp_path, "--option", "sheet")
