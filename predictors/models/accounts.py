"""People, their roles and their API tokens."""

from django.contrib.auth.models import AbstractUser
from django.core.exceptions import ValidationError
from django.db import models


class Role(models.TextChoices):
    """Each role may do all that the ones before it may."""

    VIEWER = "viewer"
    CONTRIBUTOR = "contributor"
    CURATOR = "curator"


class User(AbstractUser):
    role = models.CharField(
        max_length=20,
        choices=Role,
        default=Role.CONTRIBUTOR,
        help_text="Viewers read. Contributors also add and upload. Curators also edit, approve, retract and pin.",
    )
    # The admin is the product's face, so everyone may log in to it. The role decides the rest.
    is_staff = models.BooleanField(default=True, editable=False)

    def clean(self) -> None:
        super().clean()
        alike = {pk: name for pk, name in User.objects.values_list("pk", "username") if self.is_called(name)}
        if alike and self.pk not in alike and self.username not in alike.values():
            raise ValidationError({"username": f"There is someone called '{min(alike.values())}' already."})

    def is_called(self, name: str) -> bool:
        return name.casefold() == self.username.casefold()

    def has_role(self, role: Role) -> bool:
        return self.is_active and (self.is_superuser or Role.values.index(self.role) >= Role.values.index(role))


class ApiToken(models.Model):
    """A token's hash, with its first characters so that its owner can tell it from their others."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100, blank=True)
    start = models.CharField("starts with", max_length=12, editable=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created = models.DateTimeField(auto_now_add=True)
    revoked = models.DateTimeField(null=True, editable=False)

    class Meta:
        ordering = ["-id"]
        verbose_name = "API token"

    def __str__(self) -> str:
        return f"{self.start}…"


class SentForm(models.Model):
    """A form that is being saved or, once it has `led_to` an address, was. Sending it again does nothing more."""

    key = models.CharField(max_length=64, unique=True)
    led_to = models.TextField(blank=True)
    at = models.DateTimeField(auto_now_add=True, db_index=True)
