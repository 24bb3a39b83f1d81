"""A viewer reads the figures: they are drawn, follow the theme and the choices, and download."""

import re
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

CLASSES = ["a.b[0]", "<b>bold</b></script>", 'it\'s "quoted"']


@pytest.fixture(scope="module")
def proteome(service):
    """Simulated calls of two versions, in a scheme with awkward class names."""
    api = service.client()
    api.create("schemes/", slug="figures", name="Awkward classes", classes=[{"name": name} for name in CLASSES])
    api.create("proteomes/", slug="figures", name="Figures")
    api.create("predictors/", slug="drawn", name="Drawn", scheme="figures")
    for number in (1, 2):
        ref = api.create("versions/", predictor="drawn", version=str(number))["ref"]
        matrix = {"predicted": CLASSES, "observed": CLASSES, "counts": [[80, 5, 9], [12, 90, 6], [8, 5, 85]]}
        api.create("matrices/", version=ref, benchmark="Simulated figures", source="a test", **matrix)
        calls = "id\tlocation\n" + "".join(f"P{n}\t{CLASSES[min(n // (50 * number), 2)]}\n" for n in range(400))
        (upload,) = api.upload({"calls.tsv": calls}, proteome="figures", version=ref)
        assert upload["status"] == "done", upload["error"]


@pytest.fixture
def page(viewer_page, proteome):
    viewer_page.goto("/admin/distributions/proteome/?q=figures")
    viewer_page.get_by_role("link", name="Figures", exact=True).click()
    return viewer_page


def drawn(page, name):
    """The named figure, once all the page's figures are drawn."""
    figure = page.locator(f"#figure-{name} svg")
    expect(figure).to_be_visible()
    expect(page.locator("vega-figure:not([data-theme])")).to_have_count(0)
    return figure


def downloaded(page, control):
    with page.expect_download() as started:
        control.click()
    return Path(started.value.path()).read_bytes()


def test_a_figure_shows_names_as_text_and_follows_the_theme(page):
    figure = drawn(page, "shares")
    for name in CLASSES:
        expect(figure.get_by_text(name, exact=True)).to_be_visible()
    figure.locator(".mark-rect path").first.hover(position={"x": 2, "y": 2})
    expect(page.locator("#vg-tooltip-element")).to_contain_text(CLASSES[0])
    label = figure.get_by_text(CLASSES[0], exact=True)
    expect(label).to_have_attribute("fill", "#1f2937")
    page.evaluate("document.documentElement.classList.add('dark')")
    expect(label).to_have_attribute("fill", "#e5e7eb")
    assert downloaded(page, page.locator("#figure-shares").get_by_role("link", name="PDF")).startswith(b"%PDF")


def test_choices_and_tabs_lead_through_a_proteome(page):
    drawn(page, "shares")
    page.get_by_label("Estimate").select_option("ratio")
    page.wait_for_url(re.compile("method=ratio"))
    assert "versions" not in parse_qs(urlsplit(page.url).query)
    page.get_by_label("Drawn 1", exact=True).check()
    page.get_by_role("button", name="Show", exact=True).click()
    expect(drawn(page, "distances")).to_contain_text("Drawn 1")
    for tab, figure in (("One class", "class"), ("Over time", "shares-over-time"), ("Two versions", "moves")):
        page.get_by_role("link", name=tab).click()
        drawn(page, figure)
    expect(page.locator("#figure-moves h2")).to_have_text("150 of 400 shared proteins changed class")


def test_the_menu_matches_the_numbers_after_going_back(page):
    drawn(page, "shares")
    page.get_by_label("Estimate").select_option("raw")
    expect(page.locator("#figure-shares h2")).to_contain_text("Raw shares")
    page.go_back()
    expect(page.locator("#figure-shares h2")).to_contain_text("(robust)")
    expect(page.get_by_label("Estimate")).to_have_value("robust")


def test_on_a_phone_the_figure_fits_and_can_be_read(page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.reload()
    figure = drawn(page, "shares")
    assert 0.75 * float(figure.get_attribute("width")) < figure.bounding_box()["width"] < 390
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_result_leads_to_its_paragraph_and_the_other_views_draw(page):
    page.locator("#table-methods").get_by_role("link", name="Drawn 2").click()
    expect(drawn(page, "matrix")).to_contain_text("Observed (true) class")
    page.get_by_role("button", name="Copy").first.click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("getSelection().toString()").startswith("Classes for 400 proteins of Figures")
    assert downloaded(page, page.get_by_role("link", name="Download for reviewers")).startswith(b"PK")
    page.goto("/admin/leaderboards/")
    drawn(page, "accuracy")
    page.goto("/admin/across-proteomes/?version=drawn@2")
    expect(drawn(page, "across-proteomes")).to_contain_text("Figures")


def test_the_calculator_downloads_what_was_typed(viewer_page):
    page = viewer_page
    page.goto("/admin/calculator/")
    page.get_by_role("link", name="Try the example").click()
    expect(drawn(page, "shares")).to_contain_text("raw 32.25%")
    page.get_by_label("Predicted counts").fill("membrane\t1,000\nother\t3,000")
    page.get_by_role("button", name="Correct").click()
    expect(page.locator("#figure-shares svg")).to_contain_text("raw 25.0%")
    assert b"raw 25.0%" in downloaded(page, page.locator("#figure-shares").get_by_role("button", name="SVG"))
