"""Predictors, their versions, and what their labels mean."""

import re
from collections.abc import Iterable

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models

from predictors.domain import labels, organisms
from predictors.domain.matrix import spelling
from predictors.domain.versions import UNVERSIONED, title_of
from predictors.models.past import KeepsHistory
from predictors.models.schemes import Organism, Scheme, refuse_loop


class Predictor(KeepsHistory):
    """A tool, an experimental reference or an ensemble. One pipeline serves all three."""

    class Kind(models.TextChoices):
        COMPUTATIONAL = "computational"
        EXPERIMENTAL = "experimental"
        ENSEMBLE = "ensemble"

    class Category(models.TextChoices):
        COMPOSITION = "composition"
        SORTING_SIGNALS = "sorting-signals"
        HOMOLOGY = "homology"
        HYBRID = "hybrid"
        LANGUAGE_MODEL = "language-model"

    slug = models.SlugField(max_length=100, unique=True)
    name = models.CharField(max_length=200)
    scheme = models.ForeignKey(Scheme, models.PROTECT, related_name="predictors", help_text="The question it answers.")
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.COMPUTATIONAL)
    category = models.CharField(max_length=20, choices=Category, blank=True, help_text="What it predicts from.")
    citation = models.TextField(blank=True)
    organisms = models.ManyToManyField(Organism, blank=True, help_text="What it is made for. Leave empty for any.")
    default_version = models.CharField(max_length=50, blank=True, help_text="For files that do not state a version.")
    mode_organisms = models.JSONField(default=dict, blank=True, help_text="The organism that each mode implies.")
    example = models.BooleanField(default=False, editable=False)

    class Meta:
        ordering = ["slug"]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        self.mode_organisms = {mode.lower(): slug for mode, slug in (self.mode_organisms or {}).items()}
        if unknown := set(self.mode_organisms.values()) - set(Organism.objects.values_list("slug", flat=True)):
            raise ValidationError({"mode_organisms": f"No organism has the short name '{min(unknown)}'."})


class Version(KeepsHistory):
    predictor = models.ForeignKey(Predictor, models.PROTECT, related_name="versions")
    version = models.CharField(
        max_length=50,
        validators=[RegexValidator(r"^[A-Za-z0-9][A-Za-z0-9._+-]*\Z", "Use letters, digits and . _ + - only.")],
    )
    ref = models.CharField(max_length=151, unique=True, editable=False)
    released = models.DateField(null=True, blank=True)
    citation = models.TextField(blank=True, help_text="If this version has a paper of its own.")
    default_mode = models.CharField(max_length=50, blank=True, help_text="For runs that do not state a mode.")
    linked_to = models.ForeignKey(
        "self",
        models.PROTECT,
        null=True,
        blank=True,
        related_name="borrowers",
        help_text="A version whose matrices may stand in for its own.",
    )
    schemes = models.ManyToManyField(
        Scheme, blank=True, help_text="The questions it answers, if they are not just its predictor's."
    )

    class Meta:
        ordering = ["ref"]
        constraints = [models.UniqueConstraint(fields=["predictor", "version"], name="one_version_of_a_name")]

    def __str__(self) -> str:
        return self.ref.removesuffix(f"@{UNVERSIONED}")

    @property
    def title(self) -> str:
        """Its name in a paper, such as LocTree 2."""
        return title_of(self.predictor.name, self.version)

    @property
    def cited_as(self) -> str:
        return self.citation or self.predictor.citation

    def clean(self) -> None:
        if self.predictor_id:
            self.ref = f"{self.predictor.slug}@{self.version}"
        self.default_mode = self.default_mode.lower()
        refuse_loop(self, "linked_to", "A version cannot be linked to itself, directly or through others.")


def oldest_first(versions: Iterable[Version]) -> list[Version]:
    """The versions by release date where all have one, or else by number, so that 2.10 follows 2.9."""

    def number(version: Version) -> list[tuple[int, str]]:
        return [
            (int(part), "") if part.isdigit() else (-1, part) for part in re.findall(r"\d+|[A-Za-z]+", version.version)
        ]

    ordered = sorted(versions, key=number)
    if all(version.released for version in ordered):
        ordered.sort(key=lambda version: str(version.released))
    return ordered


class LabelRule(KeepsHistory):
    """One line of a version's label map. Labels that match a class's name or synonym need none."""

    version = models.ForeignKey(Version, models.CASCADE, related_name="rules")
    scheme = models.ForeignKey(Scheme, models.PROTECT, related_name="rules")
    label = models.CharField(max_length=500)
    classes = models.JSONField(
        default=list, blank=True, help_text="One class, several for 'one of these', or none for no call."
    )
    organism = models.ForeignKey(
        Organism, models.PROTECT, null=True, blank=True, help_text="Leave empty if it holds for every organism."
    )

    def __str__(self) -> str:
        return f"{self.label} → {' or '.join(self.classes) or 'no call'} for {self.version} in {self.scheme.slug}"

    def value(self, organism: organisms.Organism | None) -> labels.LabelRule:
        return labels.LabelRule(self.label, tuple(self.classes), organism.slug if organism else None)

    def clean(self) -> None:
        if not (self.version_id and self.scheme_id):
            return
        scheme = self.scheme.value()
        if unknown := [name for name in self.classes or () if not scheme.find(name)]:
            raise ValidationError({"classes": f"The scheme '{scheme.slug}' has no class '{unknown[0]}'."})
        self.classes = list(dict.fromkeys(map(scheme.find, self.classes or ())))
        others = self.version.rules.filter(scheme=self.scheme, organism=self.organism).exclude(pk=self.pk)
        if spelling(self.label) in map(spelling, others.values_list("label", flat=True)):
            raise ValidationError({"label": f"{self.version} already has a rule for this label."})
