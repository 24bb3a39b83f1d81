import pytest

from predictors.domain.errors import InputError
from predictors.formats.manifests import ManifestRow, read_manifest


def test_a_manifest_as_a_spreadsheet_saves_it(saved):
    text = "\ufeffOur runs;;;\r\nProteome;File name;VERSION;Organism;Who\r\nyeast;.\\runs\\a.csv;deeploc@2.1;NA;me\r\n"
    assert read_manifest(saved(text + ";;;\r\nhuman;b.csv\r\n")) == [
        ManifestRow("runs/a.csv", "yeast", "deeploc@2.1", None, None, 3),
        ManifestRow("b.csv", "human", None, None, None, 5),
    ]


def test_one_row_states_the_group_of_its_proteome(saved):
    text = "file,proteome,Group\na,x,Free living\nb,x,\nc,y,free_living\nd,z,NA\n"
    assert [row.group for row in read_manifest(saved(text))] == ["Free living", "Free living", "Free living", None]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,version\na,b\n", "needs a header with 'file' and 'proteome'"),
        ("file,proteome\n", "lists no files"),
        ("file,proteome\na,\n", "line 2: the row names no proteome"),
        ("file,proteome\na,yeast\na,human\n", "line 2 and on line 3"),
        ("file,proteome,group\na,x,sick\nb,x,well\n", "line 3: 'x' is in the groups 'sick' and 'well'"),
        ("file,proteome,organsim\na,yeast,fungi\n", "is it 'organism'"),
    ],
)
def test_an_unclear_manifest_is_refused(saved, text, cause):
    with pytest.raises(InputError, match=cause):
        read_manifest(saved(text))
