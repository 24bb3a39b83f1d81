from distributions.models import Proteome, Upload
from distributions.services.example import add_example
from predictors.models import Predictor
from tests.lab import calls_table, work
from tests.visitor import Visitor

CALLS = calls_table(membrane=3, other=7)


def waiting(member):
    return {name: queue["count"] for name, queue in member.read("attention/").items() if queue["count"]}


def test_a_new_registry_shows_first_steps_and_loses_its_example(curator, contributor):
    add_example()
    work()
    page = Visitor(curator).read("")
    assert all(words in page for words in ("First steps", "See an example", "Nothing is waiting"))
    assert Visitor(contributor).post("example/remove/").status_code == 403
    Visitor(curator).do("example/remove/")
    assert not Proteome.objects.exists()
    assert "There is no example" in Visitor(curator).refused("example/remove/")


def test_each_thing_leaves_the_list_when_it_is_dealt_with(lab, contributor):
    visitor = Visitor(lab)
    number = lab.add_set(CALLS, proteome="cell", version="tool@1")
    assert waiting(lab) == {"need_matrix": 1}
    assert "tool@1, on 1 proteome" in visitor.read("")
    assert "First steps" not in visitor.read("")

    lab.add_matrix("tool@1", organisms=["fungi"])
    draft = contributor.add_matrix("tool@1", organisms=["plants"])["id"]
    assert waiting(lab)["drafts"] == 1
    visitor.do(f"predictors/confusionmatrix/{draft}/approve/")
    assert waiting(lab) == {"need_organism": 1}
    assert "State the organism" in visitor.read("")

    assert visitor.do("organism-of/cell/?next=//elsewhere.invalid/", organism="plants") == "/admin/"
    assert lab.result(number)["matrix"] == draft
    assert waiting(lab) == {}


def test_a_failure_waits_until_it_is_mended_or_dismissed(lab, contributor):
    place = {"proteome": "cell", "version": "tool@1"}
    for name in ("calls.csv", "junk.txt"):
        lab.upload({name: ""}, **place)
    assert waiting(lab) == {"failed_uploads": 2}
    lab.add_set(CALLS, **place)
    junk = Upload.objects.get(filename="junk.txt").pk
    assert [row["upload"] for row in lab.read("attention/")["failed_uploads"]["first"]] == [junk]
    assert contributor.post("attention/dismiss/", upload=junk).status_code == 403
    Visitor(lab).do(f"distributions/upload/{junk}/dismiss/")
    assert "failed_uploads" not in waiting(lab)
    assert lab.post("attention/dismiss/", upload=junk).status_code == 400


def test_across_proteomes_opens_on_a_predictor_not_a_reference(lab):
    lab.add_version("atlas@1", kind="experimental")
    for ref in ("atlas@1", "tool@1"):
        lab.add_set(CALLS, proteome="cell", version=ref)
    assert Visitor(lab).get("across-proteomes/").context["choices"]["version"].value() == "tool@1"


def test_home_names_a_tool_with_no_versions_by_its_short_name(lab):
    lab.add_set(calls_table(membrane=320, other=680), proteome="cell", version="funannotate@unversioned")
    assert "funannotate, on 1 proteome" in Visitor(lab).read("")


def test_the_rest_of_the_example_can_be_removed_after_its_proteome(curator):
    upload = add_example().uploads.get()
    work()
    visitor = Visitor(curator)
    visitor.do(f"distributions/upload/{upload.pk}/withdraw/", reason="not needed")
    visitor.do(f"distributions/proteome/{Proteome.objects.get().pk}/remove/")
    assert "Remove the example" in visitor.read("")
    visitor.do("example/remove/")
    assert not Predictor.objects.filter(example=True).exists()
