import numpy as np
import pytest

from distributions.models import Proteome, Result
from distributions.stats.clustering import MAX_ROWS, clustered
from tests import crowd
from tests.lab import attached, calls_table, work
from tests.visitor import Visitor


def test_the_page_and_its_csv_hold_the_numbers_of_rest(two_tools, visitor, cell):
    compared = two_tools.read("proteomes/cell/comparison/")
    heads, membrane, _ = visitor.table(f"{cell}/change/", download="shares.csv")
    shares = [compared["best"]["membrane"]] + [row["estimates"]["robust"]["membrane"] for row in compared["results"]]
    assert heads[1::3] == ["Best estimate (fraction)", "rival 1 (fraction)", "tool 1 (fraction)", "Estimate"]
    assert list(map(float, membrane[1:-1])) == [share[part] for share in shares for part in ("fraction", "low", "high")]
    page = visitor.read(f"{cell}/change/")
    assert f"Report the best estimate, from rival 1 and tool 1: membrane {shares[0]['fraction']:.1%}" in page
    assert "For your methods section" in page
    saved = visitor.get(f"{cell}/change/", download="shares.csv", method="ratio")["Content-Disposition"]
    assert saved == 'attachment; filename="cell-membrane-shares-ratio.csv"'
    _, pair = visitor.table(f"{cell}/change/", download="distances.csv", method="raw", metric="total-variation")
    assert (float(pair[3]), float(pair[6])) == pytest.approx((245 / 2000, 1 - 245 / 2000))


def test_the_page_says_which_method_is_closest_and_what_changed_last(two_tools, visitor, cell):
    lab = two_tools
    lab.add_version("seen@1", kind="experimental")
    reference = lab.add_set(calls_table(membrane=500, other=1500), proteome="cell", version="seen@1")
    lab.create("validations/", reference=reference)
    assert "Closest to seen 1: tool 1" in visitor.read(f"{cell}/change/")
    assert "Closest to" not in visitor.read(f"{cell}/change/", as_of=lab.then)
    lab.create(f"prediction-sets/{lab.sets[1]}/withdraw/", reason="a mix-up")
    assert "Last change: Withdrew calls.csv" in visitor.read(f"{cell}/change/")


def test_caveats_travel_with_the_name(two_tools, visitor, cell):
    lab = two_tools
    lab.add_version("small@1")
    lab.add_version("seen@1", kind="experimental")
    for ref in ("small@1", "seen@1"):
        lab.add_set(calls_table(membrane=50, other=50), proteome="cell", version=ref)
    chosen = {"versions": ["tool@1", "small@1", "seen@1"], "download": "shares.csv"}
    assert visitor.table(f"{cell}/change/", **chosen)[0][4:10:3] == [
        "small 1 (partial, not corrected) (fraction)",
        "seen 1 (experimental, partial) (fraction)",
    ]
    assert visitor.table(f"{cell}/change/", **chosen, shared="on", method="raw")[1][1:10:3] == ["1.0", "0.5", "0.5"]


def test_one_class_gathers_tools_of_different_schemes(curator):
    curator.create("proteomes/", slug="yeast", name="Yeast", organism="yeast")
    curator.add_set("class,count\nNucleus,700\nMitochondrion,300\n", proteome="yeast", version="loctree@3")
    peptides = curator.add_set("class,count\nmTP,100\nOTHER,900\n", proteome="yeast", version="targetp@2.0")
    found = curator.read("proteomes/yeast/class/", name="mitochondrion")
    assert not found["waiting"]
    assert [(row["name"], row["raw"]) for row in found["results"]] == [("loctree@3", 0.3), ("targetp@2.0", 0.1)]
    own = curator.result(peptides, scheme="mitochondrion-or-not")
    assert found["results"][1]["share"] == own["estimates"]["robust"]["Mitochondrion"]
    assert found["pooled_from"] == ["loctree@3", "targetp@2.0"]
    plastid = curator.read("proteomes/yeast/class/", name="Plastid")
    assert (plastid["results"], plastid["pooled"]) == ([], None)
    assert curator.get("proteomes/yeast/class/", name="other").status_code == 400
    page = Visitor(curator).get(f"/admin/distributions/proteome/{Proteome.objects.get().pk}/change/").content.decode()
    for one in curator.read("proteomes/yeast/schemes/")["schemes"]:
        assert f"?scheme={one['scheme']}" in page


def test_a_class_that_a_method_cannot_see_is_not_shown_as_zero(lab, visitor, cell):
    for ref, classes in (("wide@1", ["Nucleus", "Cytoplasm", "Peroxisome"]), ("narrow@1", ["Nucleus", "Cytoplasm"])):
        lab.add_version(ref, scheme="localization")
        lab.add_matrix(ref, predicted=classes, observed=classes, counts=(np.eye(len(classes)) * 90 + 5).tolist())
        lab.add_set(calls_table(**dict.fromkeys(classes, 600 // len(classes))), proteome="cell", version=ref)
    *_, peroxisome = visitor.table(f"{cell}/change/", download="shares.csv")
    assert [peroxisome[0], *peroxisome[4:7]] == ["Peroxisome", "", "", ""]
    assert float(peroxisome[7]) > 0.2
    assert lab.read("proteomes/cell/class/", name="Peroxisome")["blind"] == ["narrow@1"]


def test_a_class_that_cannot_be_corrected_is_marked_across_proteomes_and_in_downloads(lab, visitor):
    classes = ["Nucleus", "Cytoplasm"]
    lab.add_matrix(lab.add_version("loc@1", "localization"), predicted=classes, observed=classes)
    number = lab.add_set(calls_table(Nucleus=50, Cytoplasm=30, Plastid=20), proteome="cell", version="loc@1")
    caveat = "The share of Plastid is not corrected, because the benchmark has no such protein."
    (row,) = lab.read("across-proteomes/loc@1/")["proteomes"]
    assert (row["uncorrected"], row["caveats"]) == (["Plastid"], [caveat])
    drawing = visitor.get("across-proteomes/", download="across-proteomes.svg").content.decode()
    assert ">20.0*<" in drawing and "* Not corrected." in drawing and caveat in drawing
    _, cells = visitor.table("across-proteomes/", download="across-proteomes.csv")
    assert (cells[0], cells[-1]) == ("A cell (Plastid not corrected)", caveat)
    page = f"distributions/result/{lab.result(number)['id']}/change/"
    assert ">Plastid (not corrected)<" in visitor.get(page, download="shares.svg").content.decode()
    text = visitor.read(page)
    assert text.index("Of 100 proteins: Nucleus") < text.index("Trust each share") < text.index("has no protein of")


def test_across_proteomes_follows_every_change(two_tools, visitor):
    lab = two_tools
    sets = {}
    for slug, called in (("far", 1800), ("near", 650), ("part", 100)):
        lab.create("proteomes/", slug=slug, name="Twin", size=20_000 if slug == "part" else None)
        sets[slug] = lab.add_set(calls_table(membrane=called, other=2000 - called), proteome=slug, version="tool@1")
    found = lab.read("across-proteomes/tool@1/")
    order = [group["proteomes"][0] for group in found["groups"]]
    assert abs(order.index("cell") - order.index("near")) == 1
    assert sorted(order) == ["cell", "far", "near"]
    assert found["proteomes"][1]["shares"] == lab.result(sets["far"])["estimates"]["robust"]
    assert [row["proteome"] for row in lab.read("across-proteomes/tool@1/", as_of=lab.then)["proteomes"]] == ["cell"]
    assert "Twin (near)" in visitor.get("/admin/across-proteomes/", download="across-proteomes.svg").content.decode()
    lab.patch("proteomes/near/", name="Renamed")
    assert lab.read("across-proteomes/tool@1/")["proteomes"][2]["name"] == "Renamed"
    lab.post(f"prediction-sets/{sets['far']}/withdraw/", reason="a mix-up")
    lab.read("across-proteomes/tool@1/")
    work()
    rows = visitor.table("/admin/across-proteomes/", download="across-proteomes.csv")
    assert sorted(row[0] for row in rows[1:]) == ["A cell", "Renamed", "Twin (partial)"]


def test_many_proteomes_are_grouped_and_an_outlier_stands_alone():
    shares = np.vstack([np.random.default_rng(0).dirichlet([40, 40, 1], 2000), [0, 0, 1]])
    groups, branches = clustered(shares)
    assert len(branches) + 1 == len(groups) <= MAX_ROWS
    assert sorted(row for group in groups for row in group) == list(range(2001))
    assert [2000] in (groups[0], groups[-1])
    assert clustered(np.full((200, 2), 0.5)) == ([list(range(200))], [])


def test_a_crowded_proteome_says_what_it_leaves_out(lab, visitor, cell):
    lab.add_matrix("tool@1")
    lab.add_set("class,count\nmembrane,5\nother,9\n", proteome="cell", version="tool@1")
    result = Result.objects.get()
    crowd.add_results(result, [result.proteome], crowd.add_versions(result, 19, 1), draws=True)
    for tab in ("change", "class", "timeline"):
        assert "4 more methods do not fit" in visitor.read(f"{cell}/{tab}/")


def test_editing_a_proteome_is_for_curators(two_tools, visitor, viewer, cell):
    assert Visitor(viewer).post(f"{cell}/edit/", name="Mine").status_code == 403
    assert "A larger cell" in visitor.read(visitor.do(f"{cell}/edit/", name="A larger cell", size=10_000))
    assert all(row["partial"] for row in two_tools.read("proteomes/cell/comparison/")["results"])
    visitor.do(f"{cell}/id-map/", file=attached("ids.csv", "accession,gene\nP1,abc1\nP2,abc2\n"))
    assert two_tools.read("proteomes/cell/")["has_id_map"]


def test_the_calculator_gives_the_papers_numbers_and_stores_nothing(viewer):
    visitor, address = Visitor(viewer), "/admin/calculator/"
    example = visitor.get(address).context["example"]
    assert "32.25%25.0%" in visitor.read(example)
    pasted = {"matrix": "\tmembrane\tother\nmembrane\t4950\t50\nother\t1500\t13500", "counts": "TM\t6450\nother\t13550"}
    assert "matrix" in visitor.post(address, **pasted).context["form"].errors
    answer = visitor.client.post(f"{address}?download=shares.csv", pasted | {"rows": "observed"})
    assert b",0.3225,0.3225,0.3225,0.25," in b"".join(answer.streaming_content)
    refused = visitor.post(address, **pasted | {"rows": "observed", "counts": "Nucleus,5"})
    assert "no row for 'Nucleus'" in refused.context["form"].non_field_errors()[0]
    assert not Result.objects.exists()
