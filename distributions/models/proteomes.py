"""The sets of proteins that predictors are run on."""

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from distributions.models.files import StoredFile
from predictors.models import ConfusionMatrix, KeepsHistory, Organism, Version


class InUse(models.Manager["Proteome"]):
    def get_queryset(self) -> models.QuerySet["Proteome"]:
        return super().get_queryset().filter(removed=False)


class Proteome(KeepsHistory):
    slug = models.SlugField(max_length=100, unique=True)
    name = models.CharField(max_length=200)
    organism = models.ForeignKey(
        Organism, models.PROTECT, null=True, blank=True, help_text="Decides which matrices and classes apply."
    )
    size = models.IntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(10**9)],
        help_text="How many proteins it has, so that partial uploads are marked.",
    )
    group = models.CharField(max_length=100, blank=True, help_text="Such as parasites, to contrast with another group.")
    id_map = models.ForeignKey(StoredFile, models.PROTECT, null=True, editable=False, related_name="proteomes")
    example = models.BooleanField(default=False, editable=False)
    removed = models.BooleanField(default=False, editable=False, help_text="Its row stays for its past results.")

    objects = InUse()
    with_removed = models.Manager["Proteome"]()

    class Meta:
        ordering = ["slug"]

    def __str__(self) -> str:
        return self.name


class Pin(KeepsHistory):
    """A curator's choice of matrix for one version on one proteome. It lapses if the matrix is retracted."""

    proteome = models.ForeignKey(Proteome, models.CASCADE, related_name="pins")
    version = models.ForeignKey(Version, models.CASCADE, related_name="pins")
    matrix = models.ForeignKey(ConfusionMatrix, models.CASCADE, related_name="pins")

    def __str__(self) -> str:
        return f"{self.matrix} for {self.version} on {self.proteome}"
