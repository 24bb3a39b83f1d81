import pytest
from django.contrib.auth.models import AnonymousUser
from django.http import Http404

from distributions.admin.charts import page_or_download
from distributions.analysis.answers import Share
from distributions.analysis.wording import percent
from distributions.charts import POINTS, SHARE, TEXT, Figure, Link, Table, matrix_heatmap
from distributions.charts.encodings import class_colours
from distributions.charts.intervals import Dot, interval_dots
from distributions.charts.rendering import render
from distributions.charts.tables import CSV_ONLY
from predictors.catalogue import shipped
from predictors.domain.errors import InputError
from predictors.domain.matrix import Matrix
from predictors.domain.performance import Spread

HEATMAP = matrix_heatmap(Matrix.of(["a", "b", "no call"], ["a", "b"], [[1234, 2], [3, 4], [0, 1]]))


def download(request, context, stem=""):
    request.user = AnonymousUser()
    return page_or_download(request, "admin/page.html", "Title", context, stem=stem)


@pytest.mark.parametrize(("suffix", "start"), [("svg", b"<svg"), ("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_a_figure_downloads(rf, suffix, start):
    response = download(rf.get("/", {"download": f"m.{suffix}"}), {"all": [Figure("m", "M", HEATMAP)]}, 'a"b')
    assert response.content.startswith(start)
    assert response["Content-Disposition"] == f'attachment; filename="a\\"b-m.{suffix}"'


def test_only_what_the_page_holds_downloads(rf):
    context = {"figure": Figure("m", "M", HEATMAP)}
    assert download(rf.get("/"), context).template_name == "admin/page.html"
    for name in ("m.csv", "n.svg", "svg"):
        with pytest.raises(Http404):
            download(rf.get("/", {"download": name}), context)


def test_a_matrix_names_both_axes():
    drawing = render(HEATMAP, "svg").decode()
    assert "Y-axis titled 'Predicted class' for a discrete scale with 3 values" in drawing
    assert "X-axis titled 'Observed (true) class' for a discrete scale with 2 values" in drawing
    assert ">1,234<" in drawing


def test_a_table_is_rounded_and_cut_on_the_page_only():
    rare = Share(0.000312345, 0.0001, 0.002)
    rows = [[Link("<i>", "/x"), "hidden", rare, None], ["second", "", None, Spread(-0.5, -1, 0)]]
    table = Table("t", "T", {"Name": TEXT, "Slug": CSV_ONLY, "Share": SHARE, "Gap": POINTS}, rows, shown=1)
    assert table.html().partition("<tbody>")[2] == (
        '<tr><td><a href="/x">&lt;i&gt;</a></td><td class="number">0.03% <small>(0.01\N{EN DASH}0.2)</small></td>'
        '<td class="number"></td></tr></tbody></table>'
    )
    assert list(table.csv_rows())[1:] == [
        ["<i>", "hidden", 0.000312345, 0.0001, 0.002, None, None, None],
        ["second", "", None, None, None, -0.5, -1, 0],
    ]


def test_the_estimate_and_the_caveats_go_into_every_file(tmp_path):
    marks = {"estimate": "ratio", "caveats": ["Plastid is <not> corrected."]}
    figure = Figure("shares", "Shares by ratio", HEATMAP, "* Raw.", **marks)
    figure.save(tmp_path / figure.filename("svg", "cress"))
    drawing = (tmp_path / "cress-shares-ratio.svg").read_text()
    assert all(f">{text}<" in drawing for text in ("Shares by ratio", "* Raw.", "Plastid is &lt;not&gt; corrected."))
    table = Table("shares", "Shares", {"Class": TEXT}, [["=A1"]], **marks)
    assert table.to_bytes("csv") == b"Class,Estimate,Caveats\r\n'=A1,ratio,Plastid is <not> corrected.\r\n"
    assert "<p>Plastid is &lt;not&gt; corrected.</p>" in table._repr_html_()
    with pytest.raises(InputError, match="svg, png, pdf, not as 'jpg'"):
        figure.save(tmp_path / "shares.jpg")


def test_an_exact_half_is_not_rounded_away():
    assert [percent(one) for one in (6450 / 20000, 0.32251, 0.25, 0.0003)] == ["32.25", "32.3", "25.0", "0.03"]


def test_dots_of_one_row_stand_side_by_side():
    dots = [
        Dot("Secreted", Spread(2, 1.5, 3), "pathogens"),
        Dot("Secreted", Spread(0.5, 0.2, 2), "others", hollow=True),
    ]
    drawing = render(interval_dots(dots, "Gap", legend=True, form=".2f", differences=True), "svg").decode()
    assert "X-axis titled 'Gap' for a linear scale" in drawing
    assert ">pathogens<" in drawing and 'fill-opacity="0"' in drawing


def test_a_shipped_class_has_one_colour_that_no_other_class_of_its_scheme_has():
    seen = {}
    for scheme in shipped().schemes.values():
        colours = class_colours(scheme.names)
        assert len(set(colours.values())) == len(scheme.names), scheme.slug
        for name, colour in colours.items():
            assert seen.setdefault(name, colour) == colour, name
