"""From a reference to a benchmark, an ensemble and a validation, leaving every optional field alone."""

from playwright.sync_api import expect

from tests.studies import simulated, table


def test_a_curator_measures_combines_and_validates(service, curator_page):
    api, page, sets = service.client(), curator_page, {}
    truth, calls = simulated(300)
    proteins = list(truth.items())
    api.create("proteomes/", slug="studied", name="Studied")
    for ref, labels in (calls | {"first@1": dict(proteins[:150]), "second@1": dict(proteins[150:])}).items():
        slug, kind = f"studied-{ref[:-2]}", "computational" if ref in calls else "experimental"
        api.create("predictors/", slug=slug, name=slug, scheme="localization", kind=kind)
        api.create("versions/", predictor=slug, version="1")
        (upload,) = api.upload({"calls.csv": table(labels)}, proteome="studied", version=f"{slug}@1")
        sets[ref] = str(upload["prediction_sets"][0])

    def start(what, reference):
        page.goto(f"/admin/distributions/{what}/add/")
        page.get_by_label("Reference", exact=True).select_option(sets[reference])

    start("benchmark", "first@1")
    page.get_by_label("Predictions").select_option(sets["good@1"])
    page.get_by_label("Name", exact=True).fill("Studied")
    page.get_by_role("button", name="Run the benchmark").click()
    expect(page.locator("#figure-matrix svg")).to_contain_text("Mitochondrion")

    start("ensemble", "first@1")
    page.get_by_role("button", name="Compare the candidates").click()
    page.get_by_label("Decision tree").check()
    page.get_by_label("Name", exact=True).fill("Studied tree")
    page.get_by_role("button", name="Build the ensemble").click()
    expect(page.locator("#table-rules")).to_contain_text("studied-good 1 says")

    start("validation", "second@1")
    page.get_by_role("button", name="Run the validation").click()
    expect(page.locator("#figure-validation svg")).to_contain_text("Studied tree 1")
