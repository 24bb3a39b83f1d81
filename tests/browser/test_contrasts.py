"""A viewer contrasts two groups of simulated proteomes, and then a list with the rest of its proteome."""

import pandas as pd
from playwright.sync_api import expect

from tests.lab import calls_table
from tests.visitor import click

MEMBRANE = {"ill-1": 300, "ill-2": 320, "ill-3": 290, "well-1": 150, "well-2": 170, "well-3": 145}


def test_two_groups_and_a_list_get_a_verdict_a_figure_and_downloads(service, viewer_page, tmp_path):
    lab, page = service.client(), viewer_page
    for slug, called in MEMBRANE.items():
        lab.create("proteomes/", slug=slug, name=slug, organism="human", group=slug.partition("-")[0])
        lab.upload({"calls.csv": calls_table(membrane=called, other=1000 - called)}, proteome=slug, version="tmhmm@2.0")

    page.goto("/admin/compare-groups/")
    page.get_by_label("Group (proteomes)").select_option("ill")
    page.get_by_label("Against").select_option("well")
    click(page, "Compare", "button")
    expect(page.locator("#verdict")).to_contain_text("The share is larger in ill than in well")
    expect(page.locator("#figure-differences svg")).to_contain_text("membrane")

    click(page, "A list against the rest")
    (tmp_path / "hits.txt").write_text("".join(f"P{number}\n" for number in range(240, 340)))
    page.get_by_label("Or a file").set_input_files(tmp_path / "hits.txt")
    page.get_by_label("Proteome", exact=True).select_option("ill-1")
    click(page, "Compare", "button")
    expect(page.locator("#verdict")).to_contain_text("The share is larger in the list than in the rest")
    # A browser does not send the file again, so the download depends on the ids that the page kept.
    with page.expect_download() as download:
        page.locator("#table-calls").get_by_role("button", name="CSV").click()
    counted = pd.read_csv(download.value.path())
    assert counted[["Proteins", "membrane (fraction)"]].values.tolist() == [[100, 0.6], [900, 240 / 900]]
