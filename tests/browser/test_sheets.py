"""A curator starts a sheet, and a contributor fills it in on its page and as a spreadsheet."""

import pandas as pd
from playwright.sync_api import expect

from tests.lab import calls_table
from tests.servers import wait_for
from tests.visitor import click


def test_a_sheet_narrows_the_best_estimate(service, curator_page, contributor_page, tmp_path):
    lab = service.client()
    lab.create("proteomes/", slug="checked", name="Checked cell")
    lab.create("predictors/", slug="checked", name="Checked tool", scheme="membrane")
    lab.create("versions/", predictor="checked", version="1")
    lab.upload({"calls.csv": calls_table(membrane=300, other=700)}, proteome="checked", version="checked@1")

    curator_page.goto("/admin/distributions/proteome/?q=checked")
    click(curator_page, "Checked cell")
    curator_page.locator(".report-tabs").get_by_role("link", name="Narrow the intervals").click()
    click(curator_page, "Start a sheet")
    click(curator_page, "Draw the proteins", "button")
    curator_page.wait_for_url("**/sheet/**")

    page = contributor_page
    page.goto(curator_page.url)
    page.select_option("[name=first-1]", "?")
    click(page, "Save", "button")
    expect(page.get_by_role("heading", name="0 checked, 2 unsettled, 98 to go")).to_be_visible()
    with page.expect_download() as download:
        click(page, "Download as a spreadsheet")
    sheet = pd.read_csv(download.value.path())
    # The tool is wrong about half of its membrane calls, so the true share is 15%.
    sheet["class"] = ["membrane" if int(id[1:]) < 150 else "other" for id in sheet.id]
    sheet.to_excel(tmp_path / "sheet.xlsx", index=False)
    click(page, "Upload it")
    page.set_input_files("[name=file]", tmp_path / "sheet.xlsx")
    click(page, "Upload", "button")
    expect(page.get_by_role("heading", name="100 checked, 0 unsettled")).to_be_visible()

    wait_for(lambda: (lab.read("proteomes/checked/comparison/")["labels"] or {}).get("checked") == 100, "the estimate")
    click(page, "See the estimate")
    expect(page.locator("#answer")).to_contain_text("100 checked proteins")
    assert lab.read("proteomes/checked/comparison/")["best"]["membrane"]["fraction"] < 0.29


def test_on_a_phone_the_coarser_classes_and_the_preview_of_known_labels_fit(service, curator_page):
    lab, page = service.client(), curator_page
    lab.create("proteomes/", slug="phoned", name="Phoned cell", organism="human")
    for version, nuclear in (("yloc@1", 300), ("uniprot@unversioned", 30)):
        lab.upload({"calls.csv": calls_table(Cytoplasm=200, Nucleus=nuclear)}, proteome="phoned", version=version)
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto("/admin/distributions/proteome/?q=phoned")
    click(page, "Phoned cell")
    page.get_by_text("Coarser classes").click()
    menu = page.locator(".report-schemes details > div").bounding_box()
    assert 0 <= menu["x"] <= 375 - menu["width"]

    page.goto(page.url.replace("/change/", "/known/"))
    page.get_by_label("UniProtKB").check()
    click(page, "Show what would move", "button")
    expect(page.get_by_role("row", name="Nucleus")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 375
