"""Reviewing a colleague's matrix, and keeping the registry. The calls and counts are simulated."""

import re
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.lab import PAPER, calls_table
from tests.service import wait_for
from tests.visitor import click


def test_a_correction_is_previewed_reviewed_pinned_and_retracted(service, contributor_page, curator_page):
    registry = service.client()
    registry.create("predictors/", slug="reviewed", name="Reviewed", scheme="membrane")
    ref = registry.create("versions/", predictor="reviewed", version="1")["ref"]
    first = registry.create("matrices/", version=ref, benchmark="simulated", source="a test", **PAPER)["id"]
    registry.create("proteomes/", slug="reviewed", name="Reviewed cell")
    (upload,) = registry.upload({"calls.csv": calls_table(membrane=320, other=680)}, proteome="reviewed", version=ref)

    def matrix_in_use():
        return registry.read(f"prediction-sets/{upload['prediction_sets'][0]}/result/")["matrix"]

    page = contributor_page
    page.goto(f"/admin/predictors/confusionmatrix/{first}/change/")
    click(page, "Replace with a correction")
    page.get_by_label("Paste it").fill("\tmembrane\tother\nmembrane\t4950\t50\nother\t500\t14500\n")
    click(page, "Preview", "button")
    expect(page.get_by_role("alert")).to_contain_text("which way round")
    page.get_by_label("Its rows are").select_option("observed")
    click(page, "Preview", "button")
    for axis in ("Predicted class", "Observed (true) class"):
        expect(page.locator("vega-figure svg")).to_contain_text(axis)
    page.get_by_label("Why is it replaced?").fill("A slip in the second row.")
    click(page, "Save as a draft", "button")
    expect(page.get_by_text("corrects nothing until a curator approves it")).to_be_visible()
    expect(page.get_by_role("button", name="Approve")).to_have_count(0)

    page = curator_page
    page.goto("/admin/")
    page.locator("#attention li", has_text=ref).get_by_role("link", name="Review").click()
    expect(page.locator("#table-difference")).to_contain_text("-1,000")
    expect(page.locator("#table-moves")).to_contain_text("Reviewed 1 on reviewed")
    click(page, "Approve", "button")
    wait_for(lambda: matrix_in_use() != first, "the result to follow the approval")

    click(page, "Pin to a proteome")
    page.get_by_label("Proteome").select_option("reviewed")
    click(page, "Pin", "button")
    click(page, "Unpin")
    click(page, "Unpin", "button")
    click(page, "Retract")
    expect(page.locator("#table-moves")).to_contain_text(f"matrix {first}")
    page.get_by_label("Reason").fill("=It was the <b>training</b> set.")
    click(page, "Retract this matrix", "button")
    wait_for(lambda: matrix_in_use() == first, "the result to follow the retraction")

    page.goto("/admin/predictors/event/?q=training")
    expect(page.get_by_role("row", name="Retracted matrix")).to_contain_text("=It was the <b>training</b> set.")
    with page.expect_download() as download:
        click(page, "Download CSV")
    assert "'=It was the <b>training</b> set." in Path(download.value.path()).read_text()


def test_a_new_colleague_logs_in_and_adds_a_scheme(curator_page, page_for):
    page, password = curator_page, "a long phrase for a test"
    page.goto("/admin/predictors/user/add/")
    page.get_by_label("Username").fill("colleague")
    page.get_by_label("New password").fill(password)
    click(page, "Save", "button")
    expect(page.get_by_text("was added successfully")).to_be_visible()

    page = page_for(None)
    page.goto("/")
    page.get_by_label("Username").fill("colleague")
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Log in").click()
    page.get_by_role("heading", name="Settings").click()
    expect(page.get_by_role("link", name="People")).to_have_count(0)
    page.get_by_role("link", name="Schemes").click()
    click(page, "Add scheme")
    page.wait_for_url("**/add/")
    page.locator("#id_name").press_sequentially("Day or night")
    page.get_by_label("Classes").fill("day | light\nnight | dark")
    click(page, "Save", "button")
    expect(page.get_by_role("row", name="day-or-night")).to_contain_text("day, night")


def save_at_once(pages, button):
    """Clicks on every page in the same instant, and returns what each then says."""
    moment = time.time() * 1000 + 1000
    for page in pages:
        found = page.locator("#main").get_by_role("button", name=button, exact=True)
        found.evaluate("(button, moment) => { setTimeout(() => button.click(), moment - Date.now()) }", moment)
    outcome = re.compile("was changed successfully|changed after you opened|Approved\\. The results")
    return sorted(outcome.search(page.get_by_text(outcome).first.inner_text())[0] for page in pages)


@pytest.fixture
def two_curators(service, page_for):
    """The second logs in by the form, under a name of their own."""
    first, second, password = page_for("curator"), page_for(None), "a long phrase for a test"
    first.goto("/admin/predictors/user/add/")
    first.get_by_label("Username").fill("second-curator")
    first.get_by_label("Role").select_option("curator")
    first.get_by_label("New password").fill(password)
    click(first, "Save", "button")
    expect(first.get_by_text("was added successfully")).to_be_visible()
    second.goto("/")
    second.get_by_label("Username").fill("second-curator")
    second.get_by_label("Password").fill(password)
    second.get_by_role("button", name="Log in").click()
    expect(second.get_by_text("Needs attention")).to_be_visible()
    return first, second


def test_of_two_curators_who_save_at_once_one_is_told_and_nothing_is_undone(service, two_curators):
    registry, contributor = service.client(), service.client("contributor")
    registry.create("predictors/", slug="contested", name="Contested", scheme="membrane")
    for page, (field, text) in zip(two_curators, [("name", "Renamed"), ("citation", "Cited")], strict=True):
        page.goto("/admin/predictors/predictor/?q=contested")
        page.get_by_role("link", name="Contested", exact=True).click()
        page.locator(f"#id_{field}").fill(text)
    assert save_at_once(two_curators, "Save") == ["changed after you opened", "was changed successfully"]
    stored = registry.read("predictors/contested/")
    assert (stored["name"], stored["citation"]) in [("Renamed", ""), ("Contested", "Cited")]

    ref = registry.create("versions/", predictor="contested", version="1")["ref"]
    for page in two_curators:
        draft = contributor.create("matrices/", version=ref, benchmark="simulated", source="a test", **PAPER)
        page.goto(f"/admin/predictors/confusionmatrix/{draft['id']}/change/")
    assert save_at_once(two_curators, "Approve") == ["Approved. The results", "changed after you opened"]
    assert registry.read("matrices/", version=ref, status="approved")["count"] == 1


def test_a_matrix_file_sent_twice_at_once_makes_one_matrix(service, curator_page):
    registry, page = service.client(), curator_page
    registry.create("predictors/", slug="twice", name="Twice", scheme="membrane")
    ref = registry.create("versions/", predictor="twice", version="1")["ref"]
    page.goto(f"/admin/predictors/confusionmatrix/add/?version={ref}&benchmark=simulated&source=a+test")
    text = b"predicted\\observed,membrane,other\nmembrane,4950,1500\nother,50,13500\n"
    page.get_by_label("Or choose a file").set_input_files({"name": "m.csv", "mimeType": "text/csv", "buffer": text})
    click(page, "Preview", "button")
    # What a double click sends when the second press comes before the first answer.
    first, second = page.get_by_role("button", name="Save and approve").evaluate(
        """(button) => Promise.all([1, 2].map(async () =>
            (await fetch(button.form.action, {method: "POST", body: new FormData(button.form, button)})).url))"""
    )
    (matrix,) = registry.read("matrices/", version=ref)["results"]
    assert first == second == f"{service.url}/admin/predictors/confusionmatrix/{matrix['id']}/change/"
