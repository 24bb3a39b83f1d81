import pytest

from distributions.models import Proteome
from predictors.admin.fields import Classes, Groups
from predictors.models import Event, LabelRule, Organism, Predictor, Scheme, Version
from tests.lab import calls_table
from tests.visitor import Visitor


def test_a_scheme_is_typed_as_lines(contributor):
    lines = "inside | in, mostly | GO term: GO:0005622\r\n\r\n plastid | not in: Animals, fungi\r\n"
    Visitor(contributor).do("predictors/scheme/add/", name="Sides", slug="sides", classes=lines)
    inside, plastid = Scheme.objects.get(slug="sides").value().classes
    assert (inside.name, inside.synonyms, inside.go_term) == ("inside", ("in, mostly",), "GO:0005622")
    assert (plastid.name, plastid.absent_from) == ("plastid", ("animals", "fungi"))
    assert Event.objects.first().actor == contributor.user


def test_every_shipped_scheme_survives_its_form_unedited(curator):
    visitor, events = Visitor(curator), Event.objects.count()
    for scheme in Scheme.objects.all():
        visitor.do(
            f"predictors/scheme/{scheme.pk}/change/",
            name=scheme.name,
            classes=Classes().prepare_value(scheme.classes),
            groups=Groups().prepare_value(scheme.groups),
            organisms=[organism.pk for organism in scheme.organisms.all()],
        )
        assert Classes().clean(Classes().prepare_value(scheme.classes))[0]["name"] == scheme.classes[0]["name"]
    assert Event.objects.count() == events


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"classes": "only"}, "needs 2 to 100 classes"),
        ({"classes": "a | b\nb"}, "would name two classes"),
        ({"classes": "a\nb | not in: martians"}, "no organism 'martians'"),
        ({"classes": "a\nb", "groups": "membrane | a"}, "Write 'membrane | a' as"),
        ({"classes": "a\nb", "groups": "membrane | other | a\nmembrane | other | b"}, "on two lines"),
    ],
)
def test_a_bad_scheme_is_explained(contributor, fields, cause):
    assert cause in Visitor(contributor).refused("predictors/scheme/add/", name="Bad", slug="bad", **fields)


def test_a_new_predictor_leads_on_to_its_version(contributor):
    visitor, scheme = Visitor(contributor), Scheme.objects.get(slug="membrane")
    fields = {"name": "Mine", "slug": "mine", "scheme": scheme.pk, "kind": "computational"}
    onward = visitor.do("predictors/predictor/add/", **fields, mode_organisms="Plant | plants")
    predictor = Predictor.objects.get(slug="mine")
    assert predictor.mode_organisms == {"plant": "plants"}
    visitor.do(onward, predictor=predictor.pk, version="1.0")
    assert contributor.read("versions/mine@1.0/")["predictor"] == "mine"


def test_a_refusal_by_a_service_is_a_form_error_that_keeps_the_input(lab, contributor):
    version, scheme = Version.objects.get(ref="tool@1"), Scheme.objects.get(slug="membrane")
    fields = {"version": version.pk, "scheme": scheme.pk, "label": "membrane", "classes": "other"}
    response = Visitor(contributor).post("predictors/labelrule/add/", **fields)
    assert "Only a curator can change what the label" in response.context["adminform"].form.non_field_errors()[0]
    assert b'value="membrane"' in response.content
    assert not version.rules.exists()


def test_results_follow_a_rule_that_is_added_edited_and_deleted(lab):
    number, visitor = lab.add_set(calls_table(membrane=6, odd=4), proteome="cell", version="tool@1"), Visitor(lab)
    fields = {"scheme": Scheme.objects.get(slug="membrane").pk, "label": "odd"}
    visitor.do("predictors/labelrule/add/", **fields, version=Version.objects.get(ref="tool@1").pk, classes="other")
    assert lab.result(number)["estimates"]["raw"]["other"]["fraction"] == 0.4
    rule = LabelRule.objects.get(label="odd")
    visitor.do(f"predictors/labelrule/{rule.pk}/change/", **fields, classes="No call")
    assert lab.result(number)["uncalled"] == 4
    visitor.do(f"predictors/labelrule/{rule.pk}/delete/", post="yes")
    assert lab.get(f"prediction-sets/{number}/result/").status_code == 409


def test_history_shows_the_events_of_that_row_with_their_edits(curator):
    visitor = Visitor(curator)
    visitor.do("predictors/organism/add/", name="Old <i>name</i>", slug="newt")
    address = f"predictors/organism/{Organism.objects.get(slug='newt').pk}/"
    visitor.do(address + "change/", name="Newt", slug="ignored", synonyms="eft\nTriturus")
    assert Organism.objects.get(slug="newt").synonyms == ["eft", "Triturus"]
    history = visitor.get(visitor.get(address + "history/").url).context["cl"].result_list
    assert [event.action for event in history] == ["edited", "added"]
    assert "Old <i>name</i>" in visitor.read(f"predictors/event/{history[0].pk}/change/")


def test_roles_are_those_of_rest(viewer, contributor, curator):
    address = f"predictors/organism/{Organism.objects.last().pk}/"
    assert Visitor(viewer).post("predictors/organism/add/", name="A", slug="a").status_code == 403
    for member in (viewer, contributor):
        assert Visitor(member).get(address + "change/").status_code == 200
        assert Visitor(member).post(address + "change/", name="Other").status_code == 403
        assert Visitor(member).post(address + "delete/", post="yes").status_code == 403
    assert Visitor(curator).post(f"predictors/event/{Event.objects.first().pk}/delete/", post="yes").status_code == 403
    before = Organism.objects.count()
    selected = {"_selected_action": Organism.objects.last().pk}
    Visitor(curator).post("predictors/organism/", action="delete_selected", post="yes", **selected)
    assert Organism.objects.count() == before


def test_a_viewer_reads_classes_as_lines(viewer):
    page = Visitor(viewer).read(f"predictors/scheme/{Scheme.objects.get(slug='membrane').pk}/change/")
    assert "membrane |" in page
    assert '"name"' not in page


def test_the_change_log_says_who_changed_what_from_what_to_what_and_why(lab, contributor):
    visitor, mouse, fungi = Visitor(lab), Organism.objects.get(slug="mouse"), Organism.objects.get(slug="fungi")
    fields = {"name": mouse.name, "synonyms": "M. musculus", "parent": fungi.pk, "reason": "a test"}
    visitor.do(f"predictors/organism/{mouse.pk}/change/", **fields)
    contributor.create("label-rules/", version="tool@1", scheme="membrane", label="odd", classes=["other"])

    def found(**query):
        return [row[1:] for row in visitor.table("csv/predictors.event/", **query)[1:]]

    summary = "Changed the parent of the organism Mus musculus"
    assert found(q="musculus") == [["test-curator", summary, "parent: animals", "parent: fungi", "a test"]]
    assert found(q="test-contributor odd")[0][1] == "Added the label rule odd → other for tool@1 in membrane"
    edit = Event.objects.filter(summary=summary)
    # Release 0.1.0 logged a row by its id.
    edit.update(at="2020-05-31T23:30Z", changes={"parent": [mouse.parent_id, fungi.pk]})
    assert [row[2:4] for row in found(at_from="2020-05-31", at_to="2020-05-31")] == [
        ["parent: Animals", "parent: Fungi"]
    ]
    assert found(at_to="2020-05-30") == found(at_from="2020-06-01", q="musculus") == []


def test_a_predictors_page_leads_to_its_performance(viewer):
    number = Predictor.objects.get(slug="yloc").pk
    page = Visitor(viewer).get(f"predictors/predictor/{number}/change/")
    assert f"/predictor/{number}/performance/" in page.text


def test_a_class_that_the_organism_lacks_is_not_offered(lab):
    for organism, offered in (("human", False), ("rice", True)):
        proteome = lab.create("proteomes/", slug=organism, name=organism, organism=organism)
        lab.add_set(calls_table(Nucleus=5, Cytoplasm=4), proteome=proteome["slug"], version="yloc@1")
        page = Visitor(lab).read(f"distributions/proteome/{Proteome.objects.get(slug=organism).pk}/class/")
        assert ("Plastid" in page) == offered


def test_menus_tell_apart_entries_that_an_upgrade_left_with_one_name(lab):
    membrane = Scheme.objects.get(slug="membrane")
    lab.add_version("twin@1")
    lab.add_set(calls_table(membrane=320, other=680), proteome="cell", version="tool@1")
    Predictor.objects.filter(slug="twin").update(name="Tool")
    Scheme.objects.filter(slug="topology").update(name=membrane.name)
    lab.add_version("later@1")  # The registry is read again.
    visitor, cell = Visitor(lab), f"distributions/proteome/{Proteome.objects.get().pk}"
    assert "Tool (twin)" in visitor.read("predictors/version/add/")
    forms = ("predictors/labelrule", "predictors/version", "predictors/confusionmatrix", "distributions/validation")
    for address in (*(f"{one}/add/" for one in forms), f"{cell}/change/", f"{cell}/timeline/"):
        assert f"{membrane.name} (membrane)" in visitor.read(address), address
