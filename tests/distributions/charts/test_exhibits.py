import pytest
from django.http import Http404

from distributions.charts import POINTS, SHARE, TEXT, Figure, Link, Table, download, matrix_heatmap
from distributions.charts.encodings import class_colours
from distributions.charts.rendering import render
from distributions.charts.tables import CSV_ONLY
from predictors.catalogue import shipped
from predictors.domain.matrix import Matrix

HEATMAP = matrix_heatmap(Matrix.of(["a", "b", "no call"], ["a", "b"], [[1234, 2], [3, 4], [0, 1]]))


@pytest.mark.parametrize(("suffix", "start"), [("svg", b"<svg"), ("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_a_figure_downloads(rf, suffix, start):
    response = download(rf.get("/", {"download": f"m.{suffix}"}), {"all": [Figure("m", "M", HEATMAP)]}, 'a"b')
    assert response.content.startswith(start)
    assert response["Content-Disposition"] == f'attachment; filename="a\\"b-m.{suffix}"'


def test_only_what_the_page_holds_downloads(rf):
    context = {"figure": Figure("m", "M", HEATMAP)}
    assert download(rf.get("/"), context) is None
    for name in ("m.csv", "n.svg", "svg"):
        with pytest.raises(Http404):
            download(rf.get("/", {"download": name}), context)


def test_a_matrix_names_both_axes():
    drawing = render(HEATMAP, "svg").decode()
    assert "Y-axis titled 'Predicted class' for a discrete scale with 3 values" in drawing
    assert "X-axis titled 'Observed (true) class' for a discrete scale with 2 values" in drawing
    assert ">1,234<" in drawing


def test_a_table_is_rounded_and_cut_on_the_page_only():
    rare = {"fraction": 0.000312345, "low": 0.0001, "high": 0.002}
    rows = [[Link("<i>", "/x"), "hidden", rare, None], ["second", "", None, {"value": -0.5, "low": -1, "high": 0}]]
    table = Table("t", "T", {"Name": TEXT, "Slug": CSV_ONLY, "Share": SHARE, "Gap": POINTS}, rows, shown=1)
    assert table.body() == (
        '<tr><td><a href="/x">&lt;i&gt;</a></td><td class="number">0.03% <small>0.01\N{EN DASH}0.2</small></td>'
        '<td class="number"></td></tr>'
    )
    assert list(table.csv_rows())[1:] == [
        ["<i>", "hidden", 0.000312345, 0.0001, 0.002, None, None, None],
        ["second", "", None, None, None, -0.5, -1, 0],
    ]


def test_a_shipped_class_has_one_colour_that_no_other_class_of_its_scheme_has():
    seen = {}
    for scheme in shipped().schemes.values():
        colours = class_colours(scheme.names)
        assert len(set(colours.values())) == len(scheme.names), scheme.slug
        for name, colour in colours.items():
            assert seen.setdefault(name, colour) == colour, name
