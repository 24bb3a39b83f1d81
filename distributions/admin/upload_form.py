"""The form that takes files, and asks where they belong."""

from pathlib import Path
from typing import Any

from django import forms

from distributions.admin.menus import proteome_choices
from distributions.models import Batch, Proteome
from distributions.services.proteomes import save_proteome
from distributions.services.uploads.batches import create_batch
from distributions.services.uploads.naming import Directory
from distributions.services.uploads.routing import Routing
from predictors.admin.fields import menu, organism_choices, version_choices
from predictors.api.base import path_of
from predictors.domain.errors import InputError
from predictors.formats.manifests import read_manifest
from predictors.formats.reading import reader_names
from predictors.models import User
from predictors.services.snapshot import load_registry

PLACES = {
    "new": "A new proteome",
    "existing": "One that is already here",
    "each": "One proteome per file, named after the file",
    "manifest": "As a manifest says",
}
NEEDED = {
    "new": {"name": "Give the proteome a name.", "organism": "Choose its organism, or the group that it belongs to."},
    "existing": {"proteome": "Choose a proteome."},
    "each": {},
    "manifest": {},
}
OPTIONS = ("sheet", "evidence", "reliability")
# An empty choice is the reader's default.
EVIDENCE = {"": "Experimental evidence only", "any": "Any evidence, predictions too"}
RELIABILITY = {
    "enhanced": "Enhanced only",
    "": "Supported or better",
    "approved": "Approved or better",
    "uncertain": "All, even Uncertain",
}


class ManyFilesInput(forms.FileInput):
    allow_multiple_selected = True


class ManyFiles(forms.FileField):
    widget = ManyFilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        if not data:
            raise forms.ValidationError("Choose at least one file.")
        return list(data)


class RunForm(forms.Form):
    """What a first upload and a second try both ask."""

    use_required_attribute = False

    mode = forms.CharField(
        required=False,
        max_length=50,
        help_text="How the tool was run, such as fast or plant, if the file does not say.",
    )
    sheet = forms.CharField(
        label="Sheet of a workbook", required=False, max_length=200, help_text="Its name, if several hold tables."
    )
    evidence = forms.ChoiceField(label="Locations to count in a UniProt download", choices=EVIDENCE, required=False)
    reliability = forms.ChoiceField(
        label="Locations to count in a Human Protein Atlas download", choices=RELIABILITY, required=False
    )

    fasta = forms.FileField(
        label="FASTA file of the proteins that were run",
        required=False,
        help_text="For files that list only hits, such as SignalP's GFF or InterProScan's table.",
    )
    proteins = forms.IntegerField(
        label="Or only their number",
        required=False,
        min_value=1,
        max_value=10**9,
        help_text="This gives the shares, but the tool cannot be compared protein by protein.",
    )
    proteome = menu("Proteome", proteome_choices, required=False)
    organism = menu(
        "Organism",
        organism_choices,
        required=False,
        help_text="It decides which confusion matrix fits. Not listed? Choose its group.",
    )
    version = menu("Made by", version_choices, "Detect it from the file", required=False)
    format = menu("File format", lambda: ((name, name) for name in reader_names()), "Detect it", required=False)
    existing = menu(
        "If the proteome already has calls from this predictor",
        Batch.Existing.choices,
        "Replace them, but ask if the new file looks like a part",
        required=False,
    )

    def clean_proteins(self) -> int | None:
        if self.cleaned_data["proteins"] and self.cleaned_data.get("fasta"):
            raise forms.ValidationError("Give the FASTA file or the number, not both.")
        return self.cleaned_data["proteins"]

    def options(self) -> dict[str, str]:
        return {name: value for name in OPTIONS if (value := self.cleaned_data[name])}

    def proteins_run(self) -> int | Path | None:
        return path_of(fasta) if (fasta := self.cleaned_data["fasta"]) else self.cleaned_data["proteins"]


class UploadForm(RunForm):
    uploads = ManyFiles()
    place = forms.ChoiceField(label="Which proteome are they for?", choices=PLACES, widget=forms.RadioSelect)
    name = forms.CharField(required=False, max_length=200, help_text="Such as: Human, UniProt 2024_03.")
    size = forms.IntegerField(
        label="Number of proteins (optional)",
        required=False,
        min_value=1,
        max_value=10**9,
        help_text="So that a file with only part of them is marked.",
    )
    manifest = forms.FileField(
        required=False,
        help_text="A table with the columns file and proteome. Leave it empty if it is among the files or in a zip.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial.setdefault("place", "existing" if self.initial.get("proteome") else "new")

    def clean(self) -> None:
        values = self.cleaned_data
        for name, message in NEEDED.get(values.get("place", ""), {}).items():
            if not values.get(name) and name not in self.errors:
                self.add_error(name, message)
        if values.get("place") == "new" and values.get("name"):
            try:
                values["slug"] = Directory().slug_of(values["name"].lower())
                if Proteome.objects.filter(slug=values["slug"]).exists():
                    raise InputError(
                        f"There is a proteome of this name. Choose '{PLACES['existing']}', or another name."
                    )
            except InputError as error:
                self.add_error("name", str(error))

    def send(self, actor: User, **values: Any) -> Batch:
        """Fields that the chosen place hides are left out, whatever they still hold."""
        place, where = values["place"], {name: values[name] for name in ("version", "organism", "mode")}
        if place == "new":
            organism = load_registry().find_organism(values["organism"])
            new = Proteome(slug=values["slug"], name=values["name"], organism_id=organism, size=values["size"])
            where["proteome"] = save_proteome(new, actor=actor).slug
        elif place == "existing":
            where |= {"proteome": values["proteome"], "organism": ""}
        elif place == "manifest" and (file := values["manifest"]):
            where |= {"manifest": read_manifest(path_of(file), name=file.name), "manifest_name": file.name}
        return create_batch(
            [(file.name, path_of(file)) for file in values["uploads"]],
            actor=actor,
            routing=Routing(proteome_per_file=place == "each", **where),
            existing=values["existing"],
            format=values["format"],
            options=self.options(),
            proteins=self.proteins_run(),
        )
