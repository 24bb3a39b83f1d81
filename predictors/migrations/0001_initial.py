import uuid

import django.contrib.auth.models
import django.contrib.auth.validators
import django.core.serializers.json
import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="Ledger",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("stamp", models.UUIDField(default=uuid.uuid4)),
                ("stamped", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="ShippedEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.TextField(unique=True)),
                ("fields", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="User",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                (
                    "is_superuser",
                    models.BooleanField(
                        default=False,
                        help_text="Designates that this user has all permissions without explicitly assigning them.",
                        verbose_name="superuser status",
                    ),
                ),
                (
                    "username",
                    models.CharField(
                        error_messages={"unique": "A user with that username already exists."},
                        help_text="Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only.",
                        max_length=150,
                        unique=True,
                        validators=[django.contrib.auth.validators.UnicodeUsernameValidator()],
                        verbose_name="username",
                    ),
                ),
                ("first_name", models.CharField(blank=True, max_length=150, verbose_name="first name")),
                ("last_name", models.CharField(blank=True, max_length=150, verbose_name="last name")),
                ("email", models.EmailField(blank=True, max_length=254, verbose_name="email address")),
                (
                    "is_active",
                    models.BooleanField(
                        default=True,
                        help_text="Designates whether this user should be treated as active. Unselect this instead of deleting accounts.",
                        verbose_name="active",
                    ),
                ),
                ("date_joined", models.DateTimeField(default=django.utils.timezone.now, verbose_name="date joined")),
                (
                    "role",
                    models.CharField(
                        choices=[("viewer", "Viewer"), ("contributor", "Contributor"), ("curator", "Curator")],
                        default="contributor",
                        help_text="Viewers read. Contributors also add and upload. Curators also edit, approve, retract and pin.",
                        max_length=20,
                    ),
                ),
                ("is_staff", models.BooleanField(default=True, editable=False)),
                (
                    "groups",
                    models.ManyToManyField(
                        blank=True,
                        help_text="The groups this user belongs to. A user will get all permissions granted to each of their groups.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.group",
                        verbose_name="groups",
                    ),
                ),
                (
                    "user_permissions",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Specific permissions for this user.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.permission",
                        verbose_name="user permissions",
                    ),
                ),
            ],
            options={
                "verbose_name": "user",
                "verbose_name_plural": "users",
                "abstract": False,
            },
            managers=[
                ("objects", django.contrib.auth.models.UserManager()),
            ],
        ),
        migrations.CreateModel(
            name="ApiToken",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(blank=True, max_length=100)),
                ("start", models.CharField(editable=False, max_length=12, verbose_name="starts with")),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("revoked", models.DateTimeField(editable=False, null=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="tokens", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "verbose_name": "API token",
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="EarlierState",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("table", models.CharField(max_length=100)),
                ("row", models.BigIntegerField()),
                ("created", models.DateTimeField(help_text="That of the row.")),
                ("ended", models.DateTimeField(default=django.utils.timezone.now)),
                ("fields", models.JSONField(encoder=django.core.serializers.json.DjangoJSONEncoder)),
            ],
            options={
                "ordering": ["id"],
                "indexes": [models.Index(fields=["table", "ended"], name="predictors__table_6e4dba_idx")],
            },
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("action", models.CharField(max_length=30)),
                ("subject_type", models.CharField(blank=True, max_length=50)),
                ("subject_id", models.BigIntegerField(null=True)),
                ("summary", models.TextField()),
                ("reason", models.TextField(blank=True)),
                ("changes", models.JSONField(default=dict, help_text="Each edited field's old and new value.")),
                (
                    "actor",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="events",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Organism",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("slug", models.SlugField(max_length=100, unique=True)),
                ("name", models.CharField(max_length=200)),
                ("synonyms", models.JSONField(blank=True, default=list)),
                (
                    "parent",
                    models.ForeignKey(
                        blank=True,
                        help_text="Its group, such as fungi. Without one it is a domain of life, which no shipped matrix fits.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="predictors.organism",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Scheme",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("slug", models.SlugField(max_length=100, unique=True)),
                ("name", models.CharField(max_length=200)),
                (
                    "classes",
                    models.JSONField(
                        help_text="Each with a name and, if it has them, synonyms, go_term and absent_from."
                    ),
                ),
                (
                    "groups",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        help_text="For each finer scheme's slug, where each of its classes falls in this one.",
                    ),
                ),
                (
                    "organisms",
                    models.ManyToManyField(
                        blank=True, help_text="Leave empty if it suits every organism.", to="predictors.organism"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Predictor",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("slug", models.SlugField(max_length=100, unique=True)),
                ("name", models.CharField(max_length=200)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("computational", "Computational"),
                            ("experimental", "Experimental"),
                            ("ensemble", "Ensemble"),
                        ],
                        default="computational",
                        max_length=20,
                    ),
                ),
                (
                    "category",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("composition", "Composition"),
                            ("sorting-signals", "Sorting Signals"),
                            ("homology", "Homology"),
                            ("hybrid", "Hybrid"),
                            ("language-model", "Language Model"),
                        ],
                        help_text="What it predicts from.",
                        max_length=20,
                    ),
                ),
                ("citation", models.TextField(blank=True)),
                (
                    "default_version",
                    models.CharField(blank=True, help_text="For files that do not state a version.", max_length=50),
                ),
                (
                    "mode_organisms",
                    models.JSONField(blank=True, default=dict, help_text="The organism that each mode implies."),
                ),
                ("example", models.BooleanField(default=False, editable=False)),
                (
                    "organisms",
                    models.ManyToManyField(
                        blank=True, help_text="What it is made for. Leave empty for any.", to="predictors.organism"
                    ),
                ),
                (
                    "scheme",
                    models.ForeignKey(
                        help_text="The question it answers.",
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="predictors",
                        to="predictors.scheme",
                    ),
                ),
            ],
            options={
                "ordering": ["slug"],
            },
        ),
        migrations.CreateModel(
            name="ConfusionMatrix",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("benchmark", models.CharField(help_text="The name of the test set.", max_length=200)),
                ("source", models.TextField(help_text="A citation for these counts.")),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("published", "Published"),
                            ("derived", "Derived from predictions and labels"),
                            ("reconstructed", "Reconstructed from published figures"),
                        ],
                        default="published",
                        max_length=20,
                    ),
                ),
                (
                    "mode",
                    models.CharField(
                        blank=True, help_text="Such as fast or gram-positive. Leave empty for any.", max_length=50
                    ),
                ),
                (
                    "independent",
                    models.BooleanField(blank=True, help_text="Is it free of the tool's training proteins?", null=True),
                ),
                ("measured", models.DateField(blank=True, null=True)),
                ("note", models.TextField(blank=True)),
                ("predicted", models.JSONField()),
                ("observed", models.JSONField()),
                ("counts", models.JSONField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("approved", "Approved"),
                            ("superseded", "Superseded"),
                            ("retracted", "Retracted"),
                        ],
                        default="draft",
                        editable=False,
                        max_length=20,
                    ),
                ),
                ("catalogue_name", models.CharField(blank=True, editable=False, max_length=200)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "supersedes",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="successors",
                        to="predictors.confusionmatrix",
                    ),
                ),
                (
                    "organisms",
                    models.ManyToManyField(
                        blank=True, help_text="Of the benchmark. Leave empty for any.", to="predictors.organism"
                    ),
                ),
                (
                    "scheme",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="matrices", to="predictors.scheme"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "confusion matrices",
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="StatusChange",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("approved", "Approved"),
                            ("superseded", "Superseded"),
                            ("retracted", "Retracted"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "event",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="predictors.event"
                    ),
                ),
                (
                    "matrix",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="status_changes",
                        to="predictors.confusionmatrix",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Version",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "version",
                    models.CharField(
                        max_length=50,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[A-Za-z0-9][A-Za-z0-9._+-]*\\Z", "Use letters, digits and . _ + - only."
                            )
                        ],
                    ),
                ),
                ("ref", models.CharField(editable=False, max_length=151, unique=True)),
                ("released", models.DateField(blank=True, null=True)),
                ("citation", models.TextField(blank=True, help_text="If this version has a paper of its own.")),
                (
                    "default_mode",
                    models.CharField(blank=True, help_text="For runs that do not state a mode.", max_length=50),
                ),
                (
                    "linked_to",
                    models.ForeignKey(
                        blank=True,
                        help_text="A version whose matrices may stand in for its own.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="borrowers",
                        to="predictors.version",
                    ),
                ),
                (
                    "predictor",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="versions", to="predictors.predictor"
                    ),
                ),
                (
                    "schemes",
                    models.ManyToManyField(
                        blank=True,
                        help_text="The questions it answers, if they are not just its predictor's.",
                        to="predictors.scheme",
                    ),
                ),
            ],
            options={
                "ordering": ["ref"],
            },
        ),
        migrations.CreateModel(
            name="LabelRule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("label", models.CharField(max_length=500)),
                (
                    "classes",
                    models.JSONField(
                        blank=True,
                        default=list,
                        help_text="One class, several for 'one of these', or none for no call.",
                    ),
                ),
                (
                    "organism",
                    models.ForeignKey(
                        blank=True,
                        help_text="Leave empty if it holds for every organism.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="predictors.organism",
                    ),
                ),
                (
                    "scheme",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="rules", to="predictors.scheme"
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="rules", to="predictors.version"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.AddField(
            model_name="confusionmatrix",
            name="version",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="matrices", to="predictors.version"
            ),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(fields=["subject_type", "subject_id"], name="predictors__subject_47faaa_idx"),
        ),
        migrations.AddConstraint(
            model_name="version",
            constraint=models.UniqueConstraint(fields=("predictor", "version"), name="one_version_of_a_name"),
        ),
    ]
