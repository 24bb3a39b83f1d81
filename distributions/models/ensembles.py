"""Predictors whose calls are worked out from other predictors'."""

from datetime import datetime

import msgspec
from django.db import models

from distributions.models.proteomes import Proteome
from distributions.models.sets import PredictionSet
from distributions.models.studies import Measurement
from distributions.stats.ensembles.rule import Rule, parse_rule
from distributions.stats.ensembles.training import Gain, Model
from predictors.models import EVER, Event, Version


class Ensemble(Measurement):
    """A predictor that combines others.

    It gets its predictor and version once it is trained, and its model never changes afterwards.
    """

    class Method(models.TextChoices):
        VOTE = "vote", "Weighted vote"
        TREE = "tree", "Decision tree"
        STACK = "stack", "Stacked regression"
        RULE = "rule", "Rule"

    slug = models.SlugField(max_length=100)
    name = models.CharField(max_length=200)
    method = models.CharField(max_length=10, choices=Method)
    version = models.OneToOneField(Version, models.PROTECT, null=True, related_name="ensemble")
    trained = models.JSONField(null=True)
    retirement = models.ForeignKey(Event, models.PROTECT, null=True, related_name="+")

    remedy = "Retire it, and build it again."

    def __str__(self) -> str:
        return f"ensemble {self.name}"

    @property
    def rule(self) -> Rule | None:
        return parse_rule(self.trained["rule"]) if self.trained and self.method == self.Method.RULE else None

    @property
    def model(self) -> Model | None:
        return Model(**self.trained) if self.trained and self.method != self.Method.RULE else None

    @property
    def scores(self) -> Gain | None:
        """How it and its members did on its reference, if it was trained on one."""
        return msgspec.convert(self.report, Gain) if "gain" in self.report else None

    @property
    def member_versions(self) -> list[Version]:
        """The members, in the order that the trained model numbers them."""
        return [member.version for member in self.members.all()]

    @property
    def member_refs(self) -> list[str]:
        return [version.ref for version in self.member_versions]


class Member(models.Model):
    ensemble = models.ForeignKey(Ensemble, models.CASCADE, related_name="members")
    version = models.ForeignKey(Version, models.PROTECT, related_name="memberships")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.version} in {self.ensemble}"


class ApplicationQuerySet(models.QuerySet["Application"]):
    def stuck(self, as_of: datetime | None = None) -> "ApplicationQuerySet":
        """The applications whose problem kept an ensemble that was in use from making its calls."""
        moment = as_of or EVER
        begun = self.filter(created__lte=moment).exclude(problem="")
        return begun.exclude(ended__lte=moment).exclude(ensemble__retirement__at__lte=moment)


class Application(models.Model):
    """An ensemble on one proteome: the set that it made from its members' sets, or the problem that stopped it."""

    ensemble = models.ForeignKey(Ensemble, models.CASCADE, related_name="applications")
    proteome = models.ForeignKey(Proteome, models.CASCADE, related_name="+")
    prediction_set = models.OneToOneField(PredictionSet, models.CASCADE, null=True, related_name="application")
    sources = models.ManyToManyField(PredictionSet, related_name="+")
    fingerprint = models.CharField(max_length=64, help_text="Of all that the calls depend on.")
    problem = models.TextField(blank=True)
    steps = models.JSONField(default=list, help_text="Of a rule: how many proteins each step removes.")
    created = models.DateTimeField(auto_now_add=True)
    ended = models.DateTimeField(null=True, help_text="When its problem was over.")

    objects = ApplicationQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
