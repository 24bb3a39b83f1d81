"""Organisms, and the schemes of classes that questions are answered in."""

import msgspec
from django.core.exceptions import ValidationError
from django.db import models

from predictors.domain import schemes
from predictors.domain.errors import InputError
from predictors.domain.organisms import Organism as OrganismValue
from predictors.models.past import KeepsHistory


def refuse_loop(row: models.Model, field: str, cause: str) -> None:
    """Refuses a row that is reached again by following this field from row to row."""
    passed, other = {row.pk}, getattr(row, field)
    while other and other.pk not in passed:
        passed.add(other.pk)
        other = getattr(other, field)
    if other and other.pk == row.pk:
        raise ValidationError({field: cause})


class Organism(KeepsHistory):
    slug = models.SlugField(max_length=100, unique=True)
    name = models.CharField(max_length=200)
    synonyms = models.JSONField(default=list, blank=True)
    parent = models.ForeignKey(
        "self",
        models.PROTECT,
        null=True,
        blank=True,
        help_text="Its group, such as fungi. Without one it is a domain of life, which no shipped matrix fits.",
    )

    def __str__(self) -> str:
        return self.name

    def value(self) -> OrganismValue:
        """The organism as a value: its names, with no lineage above it."""
        return OrganismValue(self.name, (self.slug,), tuple(self.synonyms))

    def clean(self) -> None:
        refuse_loop(self, "parent", "An organism cannot be part of itself.")


class Scheme(KeepsHistory):
    slug = models.SlugField(max_length=100, unique=True)
    name = models.CharField(max_length=200)
    classes = models.JSONField(help_text="Each with a name and, if it has them, synonyms, go_term and absent_from.")
    groups = models.JSONField(
        default=dict, blank=True, help_text="For each finer scheme's slug, where each of its classes falls in this one."
    )
    organisms = models.ManyToManyField(Organism, blank=True, help_text="Leave empty if it suits every organism.")

    def __str__(self) -> str:
        return self.name

    @property
    def class_names(self) -> list[str]:
        return [member["name"] for member in self.classes]

    def value(self, scope: tuple[OrganismValue, ...] = ()) -> schemes.Scheme:
        classes = msgspec.convert(self.classes, tuple[schemes.SchemeClass, ...])
        return schemes.Scheme(self.slug, self.name, classes, scope, self.groups)

    def clean(self) -> None:
        if not self.classes:
            return
        try:
            members = self.value().classes
        except InputError as error:
            raise ValidationError({"classes": str(error)}) from error
        named = {slug for member in members for slug in member.absent_from}
        if unknown := named - set(Organism.objects.values_list("slug", flat=True)):
            raise ValidationError({"classes": f"There is no organism '{min(unknown)}'."})
        stored = {scheme.slug: scheme for scheme in Scheme.objects.all()}
        if self.pk and self.slug in stored:
            self._check_edit(stored[self.slug])
        for slug, groups in (self.groups or {}).items():
            if slug not in stored or slug == self.slug:
                raise ValidationError({"groups": f"There is no other scheme '{slug}'."})
            if set(groups) != set(stored[slug].class_names) or not set(groups.values()) <= set(self.class_names):
                raise ValidationError({"groups": f"Put each class of '{slug}' in one class of this scheme."})

    def has_results(self) -> bool:
        """Whether anything outside the registry, such as a result or a study, is in its classes."""
        outside = (
            relation
            for relation in self._meta.get_fields(include_hidden=True)
            if isinstance(relation, models.ManyToOneRel) and relation.related_model._meta.app_label != "predictors"
        )
        return any(one.related_model._base_manager.filter(**{one.field.name: self}).exists() for one in outside)

    def _check_edit(self, before: "Scheme") -> None:
        for lost in sorted(set(before.class_names) - set(self.class_names)):
            if rule := next((rule for rule in self.rules.all() if lost in rule.classes), None):
                raise ValidationError({"classes": f"The label rule {rule} names the class '{lost}', so it must stay."})
            if self.has_results():
                raise ValidationError({"classes": f"Results name the class '{lost}', so it must stay."})
        moved = [slug for slug, places in before.groups.items() if (self.groups or {}).get(slug) != places]
        if moved and any(scheme.has_results() for scheme in Scheme.objects.filter(slug__in=[self.slug, *moved])):
            raise ValidationError(
                {"groups": f"Past results are added up by how it groups '{moved[0]}'. Add a new scheme instead."}
            )
        grouping = [other.slug for other in Scheme.objects.all() if self.slug in other.groups]
        if grouping and set(self.class_names) != set(before.class_names):
            raise ValidationError({"classes": f"'{grouping[0]}' groups these classes, so they must stay as they are."})
