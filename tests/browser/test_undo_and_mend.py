"""Mistakes with chunks, archives and manifests, put right as the pages say. The calls are simulated."""

import pytest
from playwright.sync_api import expect

from tests.distributions.test_batches import zipped
from tests.lab import calls_table
from tests.visitor import click

Y1, Y2, Y3 = calls_table(membrane=100, other=400), calls_table(500, other=500), calls_table(1000, other=143)
RUN = {"y1.csv": Y1, "y2.csv": Y2, "y3.csv": Y3}
HUMAN = calls_table(5000, membrane=500)


@pytest.fixture(scope="module")
def api(chromium, service):
    client = service.client("contributor")
    client.create("predictors/", slug="mending", name="Mending", scheme="membrane")
    client.create("versions/", predictor="mending", version="1")
    return client


@pytest.fixture
def page(contributor_page):
    return contributor_page


def proteome(api, slug, files=None, name=None):
    api.create("proteomes/", slug=slug, name=name or slug)
    if files:
        api.upload(files, proteome=slug, version="mending@1")
    return slug


def holds(api, slug):
    return sum(row["proteins"] for row in api.read("prediction-sets/", proteome=slug, status="current")["results"])


def chosen(files):
    contents = {name: text.encode() if isinstance(text, str) else text for name, text in files.items()}
    return [{"name": name, "mimeType": "text/plain", "buffer": content} for name, content in contents.items()]


def upload(page, files, slug="", place="", existing=""):
    page.goto(f"/admin/upload/?proteome={slug}&version=mending@1&existing={existing}")
    page.get_by_label("Files", exact=True).set_input_files(chosen(files))
    if place:
        page.get_by_label(place).check()
    click(page, "Upload", "button")
    settled(page)


def settled(page):
    page.wait_for_url("**/batch/*/change/")
    expect(page.locator("#batch:not([hx-get])")).to_be_visible()


def act(page, filename, button):
    page.get_by_role("row").filter(has=page.locator(".pc-name", has_text=filename)).get_by_text(
        button, exact=True
    ).click()


def confirm(page, button, *preview):
    expect(page.locator("#confirm td.number")).to_have_text(preview)
    page.get_by_label("Reason").fill("A slip.")
    click(page, button, "button")
    settled(page)


def mend(page, files):
    page.get_by_label("The mended file").set_input_files(chosen(files))
    click(page, "Preview", "button")


@pytest.mark.parametrize("drop", ["alone", "together"])
def test_a_chunk_of_another_proteome_is_moved_out_and_back(api, page, drop):
    yeast, human = proteome(api, f"yeast-{drop}", RUN if drop == "alone" else None), proteome(api, f"human-{drop}")
    upload(page, ({} if drop == "alone" else RUN) | {"human.csv": HUMAN}, yeast, existing="add")
    act(page, "human.csv", "Move")
    page.get_by_label("Proteome").select_option(human)
    click(page, "Preview", "button")
    confirm(page, "Move", "1,643", "1,143", "0", "500")
    assert (holds(api, yeast), holds(api, human)) == (1143, 500)
    act(page, "human.csv", "Undo")
    confirm(page, "Undo", "500", "0", "1,143", "1,643")
    assert (holds(api, yeast), holds(api, human)) == (1643, 0)


def test_a_stray_chunk_joins_its_run_and_its_proteome_is_removed(api, page):
    yeast, stray = proteome(api, "yeast-short", {"y1.csv": Y1, "y2.csv": Y2}), proteome(api, "yeast-stray")
    upload(page, {"y3.csv": Y3}, stray)
    act(page, "y3.csv", "Move")
    page.get_by_label("Proteome").select_option(yeast)
    page.get_by_label("Add to the calls that are there").check()
    click(page, "Preview", "button")
    confirm(page, "Move", "143", "0", "1,000", "1,143")
    page.goto("/admin/distributions/proteome/?q=yeast-stray")
    page.locator("#result_list").get_by_role("link", name=stray).click()
    click(page, "Remove")
    click(page, "Remove the proteome", "button")
    expect(page.get_by_text("yeast-stray is removed.")).to_be_visible()
    assert (holds(api, yeast), api.get(f"proteomes/{stray}/").status_code) == (1143, 404)


def test_chunks_sent_again_are_duplicates_and_totals_ask(api, page):
    yeast = proteome(api, "yeast-again", RUN)
    upload(page, {"y1.csv": Y1, "y2.csv": Y2}, yeast)
    expect(page.get_by_text("These calls were already among the 1,143")).to_have_count(2)
    upload(page, {"totals.csv": "class,count\nmembrane,143\nother,1000\n"}, yeast)
    expect(page.get_by_role("link", name="Add or replace")).to_be_visible()
    assert holds(api, yeast) == 1143


def test_a_broken_chunk_of_a_zip_is_mended_on_a_phone(api, page):
    yeast, folder = proteome(api, "yeast-zip"), "a_long_name_" * 12
    page.set_viewport_size({"width": 375, "height": 700})
    files = {f"{folder}/{name}": text for name, text in (RUN | {"y2.csv": Y2 + "P"}).items()}
    upload(page, {"run.zip": zipped(files)}, yeast)
    assert page.locator("#batch table").bounding_box()["width"] < 375
    expect(page.get_by_role("button", name="Give up on this file")).to_have_count(3)
    batch = page.url
    act(page, "y1.csv", "Store without the failed file")
    expect(page.get_by_label("y3.csv")).to_be_checked()
    expect(page.get_by_label("y2.csv")).not_to_be_checked()
    page.goto(batch)
    act(page, "y2.csv", "Upload it again")
    mend(page, {"still broken.csv": Y2 + "Q"})
    expect(page.locator("#preview")).to_contain_text("still broken.csv: Line 502")
    click(page, "Choose another file")
    mend(page, {"y2.csv": Y2})
    expect(page.locator("#confirm")).to_be_visible()
    assert holds(api, yeast) == 0
    confirm(page, "Mend", "0", "1,143")
    assert holds(api, yeast) == 1143
    act(page, "y2.csv", "Mend")
    mend(page, {"shorter.csv": calls_table(500, other=400)})
    confirm(page, "Mend", "1,143", "1,043")
    act(page, "shorter.csv", "Undo")
    confirm(page, "Undo", "1,043", "1,143")
    assert holds(api, yeast) == 1143


def test_a_manifest_s_broken_file_is_mended_and_its_missing_one_dismissed(api, page):
    manifest = "file,proteome\nfirst.csv,Strain A\nsecond.csv,Strain B\nthird.csv,Strain C\n"
    files = {"first.csv": Y1, "second.csv": Y3 + "P", "manifest.csv": manifest}
    upload(page, {"all.zip": zipped(files)}, place="As a manifest says")
    batch = page.url
    act(page, "second.csv", "Upload it again")
    expect(page.get_by_text("The mended file goes to Strain B")).to_be_visible()
    mend(page, {"second mended.csv": Y3})
    confirm(page, "Mend", "0", "143")
    page.goto(batch)
    act(page, "third.csv", "Give up on this file")
    expect(page.get_by_role("heading", name="Done: 1 file read")).to_be_visible()
    page.goto("/admin/")
    expect(page.locator("#attention")).not_to_contain_text("second.csv")
    assert (holds(api, "strain-a"), holds(api, "strain-b")) == (500, 143)


def test_names_find_their_own_proteomes(api, page):
    strain, model = proteome(api, "strain-pex3", RUN, "Strain PEX3"), proteome(api, "yeast-gem", name="Our model")
    manifest = "file,proteome\na.csv,Strain Δpex3\nb.csv,Our model\n"
    upload(page, {"a.csv": HUMAN, "b.csv": Y1, "manifest.csv": manifest}, place="As a manifest says")
    upload(page, {"Yeast-GEM.csv": Y3}, place="One proteome per file", existing="add")
    assert [holds(api, slug) for slug in (strain, "strain-delta-pex3", model)] == [1143, 500, 643]


def test_a_curator_sends_a_file_on_from_home(api, page, curator_page, service):
    yeast = proteome(service.client(), "yeast-theirs", {"y1.csv": Y1, "y2.csv": Y2})
    page.goto(f"/admin/upload/?proteome={yeast}&version=mending@1")
    page.get_by_label("Files", exact=True).set_input_files(chosen({"last chunk.csv": Y3}))
    # As a new login in another tab does.
    page.context.add_cookies([{"name": "csrftoken", "value": "a" * 32, "url": service.url}])
    click(page, "Upload", "button")
    expect(page.get_by_text("Only a curator can add to it")).to_be_visible()
    curator_page.goto("/admin/")
    curator_page.get_by_role("listitem").filter(has_text="last chunk.csv").get_by_text("Send it on").click()
    curator_page.get_by_label("Add to the calls that are there").check()
    click(curator_page, "Send it on", "button")
    settled(curator_page)
    assert holds(api, yeast) == 1143
