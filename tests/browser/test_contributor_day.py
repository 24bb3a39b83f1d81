"""From files on a laptop to a figure, with the slips that happen on the way. The calls are simulated."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.lab import PAPER, calls_table
from tests.visitor import click

DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.querySelector(".pc-drop").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""
PHOBIUS = "SEQENCE ID                     TM SP PREDICTION\nP1  0  0 o\nP2  1  0 i5-25o\nP3  0  0 o\n"


@pytest.fixture(scope="module")
def registry(chromium, service):
    client = service.client()
    for slug in ("daily-one", "daily-two"):
        client.create("predictors/", slug=slug, name=slug.replace("-", " ").title(), scheme="membrane")
        ref = client.create("versions/", predictor=slug, version="1")["ref"]
        client.create("matrices/", version=ref, benchmark="simulated", source="a test", **PAPER)
    for slug in ("daily-wrong", "daily-right"):
        client.create("proteomes/", slug=slug, name=slug)
    return client


def test_from_a_dropped_table_to_a_figure(registry, contributor_page):
    page = contributor_page
    page.goto("/admin/")
    click(page, "Upload predictions")
    page.wait_for_url("**/upload/")
    calls = calls_table(membrane=300, other=680, **{"<b>TM</b>": 20})
    page.evaluate(DROP, ["it's <i>mine.csv", calls])
    page.get_by_label("Name", exact=True).fill("Daily yeast")
    click(page, "Upload", "button")
    expect(page.get_by_role("alert")).to_contain_text("Choose its organism")
    expect(page.locator("#chosen")).to_contain_text("it's <i>mine.csv")
    page.get_by_label("Organism").select_option("fungi")
    click(page, "Upload", "button")

    click(page, "Say what made it")
    page.get_by_label("Which predictor made this file?").select_option("daily-one@1")
    click(page, "Read the file", "button")
    click(page, "Say what they mean")
    page.get_by_label("“<b>TM</b>” means").select_option("membrane")
    click(page, "Save", "button")
    click(page, "See the result")

    expect(page.locator("vega-figure svg").first).to_be_visible()
    with page.expect_download() as download:
        page.get_by_title("Download as SVG").first.click()
    assert "membrane" in Path(download.value.path()).read_text()
    (result,) = registry.read("proteomes/daily-yeast/comparison/")["results"]
    assert (result["default"], result["estimates"]["raw"]["membrane"]["fraction"]) == ("robust", 0.32)


def test_several_files_of_which_one_goes_to_the_wrong_proteome(registry, contributor_page, tmp_path):
    page = contributor_page
    (tmp_path / "run.txt").write_text(PHOBIUS)
    (tmp_path / "both.csv").write_text("id,Daily One,second\nP1,other,other\nP2,membrane,other\nP3,other,membrane\n")
    (tmp_path / "stray.txt").write_text("nothing")
    page.goto("/admin/upload/?proteome=daily-wrong")
    page.get_by_label("Files", exact=True).set_input_files(sorted(tmp_path.iterdir()))
    click(page, "Remove stray.txt", "button")
    click(page, "Upload", "button")
    expect(page.get_by_role("heading", name="1 file needs your attention")).to_be_visible()
    expect(page.get_by_role("row", name="run.txt")).to_contain_text("Phobius")
    first_batch = page.url

    click(page, "Say which is which")
    expect(page.get_by_label("Column “Daily One”")).to_have_value("daily-one@1")
    page.get_by_label("Column “second”").select_option("daily-two@1")
    click(page, "Read the file", "button")
    expect(page.get_by_role("link", name="Compare the methods")).to_be_visible()

    page.goto(first_batch)
    click(page, "Move")
    page.get_by_label("Proteome").select_option("daily-right")
    click(page, "Preview", "button")
    page.get_by_label("Reason").fill("It is of the other strain.")
    click(page, "Move", "button")
    expect(page.get_by_role("row", name="run.txt")).to_contain_text("on daily-right")
    click(page, "Withdraw")
    page.get_by_label("Reason").fill("The run was cut short.")
    click(page, "Withdraw", "button")
    expect(page.get_by_role("row", name="run.txt")).to_contain_text("withdrawn")


def test_a_token_works_until_it_is_revoked(contributor_page, service):
    page = contributor_page
    page.goto("/admin/predictors/apitoken/")
    click(page, "Add API token")
    page.get_by_label("What is it for?").fill("my pipeline")
    click(page, "Make the token", "button")
    headers = {"Authorization": f"Token {page.locator('#secret').inner_text()}"}
    assert page.request.get("/api/v1/schemes/", headers=headers).status == 200
    click(page, "Done")
    page.get_by_role("row", name="my pipeline").get_by_role("link", name="Revoke").click()
    click(page, "Revoke", "button")
    expect(page.get_by_text("The token is revoked.")).to_be_visible()
    assert page.request.get("/api/v1/schemes/", headers=headers).status == 401
