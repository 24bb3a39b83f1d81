import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("predictors", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Result",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created", models.DateTimeField()),
                ("ended", models.DateTimeField(null=True)),
                ("position", models.IntegerField(help_text="0 for the main scheme of its version.")),
                ("fingerprint", models.CharField(max_length=64)),
                ("problem", models.TextField(blank=True)),
                ("unmapped", models.JSONField(default=list)),
                ("reason", models.TextField(blank=True, help_text="Why this matrix.")),
                ("software", models.JSONField(help_text="The versions of protcensus and of each estimator.")),
                ("inputs", models.JSONField()),
                ("summary", models.JSONField(null=True)),
                (
                    "ended_by",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="predictors.event"
                    ),
                ),
                (
                    "event",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="results", to="predictors.event"
                    ),
                ),
                (
                    "matrix",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="results",
                        to="predictors.confusionmatrix",
                    ),
                ),
                (
                    "scheme",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="results", to="predictors.scheme"
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="results", to="predictors.version"
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="PredictionSet",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("mode", models.CharField(blank=True, max_length=50)),
                ("format", models.CharField(max_length=50)),
                (
                    "digest",
                    models.CharField(help_text="The same for the same calls, in any order or layout.", max_length=128),
                ),
                ("has_ids", models.BooleanField(help_text="False for a table of counts.")),
                ("proteins", models.BigIntegerField()),
                ("uncalled", models.BigIntegerField()),
                ("label_counts", models.JSONField()),
                (
                    "placeholders",
                    models.JSONField(default=list, help_text="Words such as NA that were read as no call."),
                ),
                ("notes", models.JSONField(default=list)),
                (
                    "status",
                    models.CharField(
                        choices=[("current", "Current"), ("superseded", "Superseded"), ("withdrawn", "Withdrawn")],
                        default="current",
                        max_length=20,
                    ),
                ),
                (
                    "revises",
                    models.BooleanField(default=False, help_text="It contradicts the set whose place it took."),
                ),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "event",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="predictors.event"
                    ),
                ),
                (
                    "extends",
                    models.ForeignKey(
                        help_text="The set that more calls were added to.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="extensions",
                        to="distributions.predictionset",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="%(class)ss", to="predictors.version"
                    ),
                ),
                (
                    "withdrawal",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="predictors.event"
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Proteome",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("slug", models.SlugField(max_length=100, unique=True)),
                ("name", models.CharField(max_length=200)),
                (
                    "size",
                    models.IntegerField(
                        blank=True,
                        help_text="How many proteins it has, so that partial uploads are marked.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                    ),
                ),
                ("example", models.BooleanField(default=False, editable=False)),
                (
                    "organism",
                    models.ForeignKey(
                        blank=True,
                        help_text="Decides which matrices and classes apply.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="predictors.organism",
                    ),
                ),
            ],
            options={
                "ordering": ["slug"],
            },
        ),
        migrations.CreateModel(
            name="StoredFile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, unique=True)),
                ("sha256", models.CharField(max_length=64)),
                ("size", models.BigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=300, unique=True)),
                ("seen", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Batch",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "existing",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("add", "Add to the calls that are there"),
                            ("replace", "Replace the calls that are there"),
                        ],
                        max_length=10,
                    ),
                ),
                ("format", models.CharField(blank=True, max_length=50)),
                ("options", models.JSONField(default=dict, help_text="For the reader, such as which evidence counts.")),
                ("columns", models.JSONField(default=dict, help_text="Each method column's version.")),
                ("routing", models.JSONField(help_text="What says where each file belongs.")),
                (
                    "event",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="batch", to="predictors.event"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "batches",
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Draws",
            fields=[
                (
                    "result",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="draws",
                        serialize=False,
                        to="distributions.result",
                    ),
                ),
                ("correction", models.BinaryField()),
            ],
            options={
                "verbose_name_plural": "draws",
            },
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=30)),
                ("arguments", models.JSONField()),
                (
                    "status",
                    models.CharField(
                        choices=[("queued", "Queued"), ("running", "Running"), ("done", "Done"), ("failed", "Failed")],
                        default="queued",
                        max_length=10,
                    ),
                ),
                (
                    "rank",
                    models.IntegerField(default=0, help_text="Its place among its event's jobs. Low ranks run first."),
                ),
                ("attempt", models.IntegerField(default=0, help_text="Only the latest attempt may finish it.")),
                ("interruptions", models.IntegerField(default=0, help_text="How often its worker went silent.")),
                ("progress", models.FloatField(default=0)),
                ("heartbeat", models.DateTimeField(null=True)),
                ("error", models.TextField(blank=True)),
                ("result", models.JSONField(null=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("finished", models.DateTimeField(null=True)),
                (
                    "event",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="jobs", to="predictors.event"
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Ensemble",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("basis", models.JSONField(default=dict, help_text="What else it rested on that can be edited.")),
                ("report", models.JSONField(default=dict)),
                (
                    "independent",
                    models.BooleanField(blank=True, help_text="Is it free of the tools' training proteins?", null=True),
                ),
                ("slug", models.SlugField(max_length=100)),
                ("name", models.CharField(max_length=200)),
                (
                    "method",
                    models.CharField(
                        choices=[("vote", "Weighted vote"), ("tree", "Decision tree"), ("stack", "Stacked regression")],
                        max_length=10,
                    ),
                ),
                ("trained", models.JSONField(null=True)),
                ("matrices", models.ManyToManyField(related_name="%(class)ss_built", to="predictors.confusionmatrix")),
                (
                    "matrix",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="%(class)s_run",
                        to="predictors.confusionmatrix",
                    ),
                ),
                (
                    "retirement",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="predictors.event"
                    ),
                ),
                (
                    "scheme",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="predictors.scheme"
                    ),
                ),
                (
                    "version",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="ensemble",
                        to="predictors.version",
                    ),
                ),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="%(class)s", to="distributions.job"
                    ),
                ),
                (
                    "reference",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="distributions.predictionset",
                    ),
                ),
                ("sets", models.ManyToManyField(related_name="%(class)ss_built", to="distributions.predictionset")),
                (
                    "proteome",
                    models.ForeignKey(
                        help_text="The one that has the predictions.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="%(class)ss",
                        to="distributions.proteome",
                    ),
                ),
                (
                    "excluded",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="excluded_from_%(class)ss",
                        to="distributions.storedfile",
                    ),
                ),
                (
                    "proteins",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="%(class)ss",
                        to="distributions.storedfile",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Member",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "ensemble",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="members", to="distributions.ensemble"
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="memberships", to="predictors.version"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.AddField(
            model_name="result",
            name="prediction_set",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="results", to="distributions.predictionset"
            ),
        ),
        migrations.CreateModel(
            name="Overlap",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "id_map",
                    models.CharField(
                        blank=True, help_text="The checksum of the id map that joined them.", max_length=64
                    ),
                ),
                ("pairs", models.JSONField()),
                (
                    "first",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="distributions.predictionset"
                    ),
                ),
                (
                    "second",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="distributions.predictionset"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="result",
            name="proteome",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="results", to="distributions.proteome"
            ),
        ),
        migrations.AddField(
            model_name="predictionset",
            name="proteome",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="sets", to="distributions.proteome"
            ),
        ),
        migrations.CreateModel(
            name="Pin",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "matrix",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pins",
                        to="predictors.confusionmatrix",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="pins", to="predictors.version"
                    ),
                ),
                (
                    "proteome",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="pins", to="distributions.proteome"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Comparison",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=64, unique=True)),
                ("figures", models.JSONField()),
                (
                    "proteome",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="distributions.proteome"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Application",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("fingerprint", models.CharField(help_text="Of all that the calls depend on.", max_length=64)),
                ("problem", models.TextField(blank=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("ended", models.DateTimeField(help_text="When its problem was over.", null=True)),
                (
                    "ensemble",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="applications",
                        to="distributions.ensemble",
                    ),
                ),
                (
                    "prediction_set",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="application",
                        to="distributions.predictionset",
                    ),
                ),
                ("sources", models.ManyToManyField(related_name="+", to="distributions.predictionset")),
                (
                    "proteome",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="distributions.proteome"
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Series",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("wanted", models.BigIntegerField(default=0)),
                ("refreshed", models.BigIntegerField(default=0)),
                (
                    "cause",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="predictors.event"
                    ),
                ),
                (
                    "proteome",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="series", to="distributions.proteome"
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="series", to="predictors.version"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "series",
            },
        ),
        migrations.AddField(
            model_name="proteome",
            name="id_map",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="proteomes",
                to="distributions.storedfile",
            ),
        ),
        migrations.AddField(
            model_name="predictionset",
            name="file",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="%(class)ss", to="distributions.storedfile"
            ),
        ),
        migrations.CreateModel(
            name="MemberChoice",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("basis", models.JSONField(default=dict, help_text="What else it rested on that can be edited.")),
                ("report", models.JSONField(default=dict)),
                (
                    "versions",
                    models.JSONField(default=list, help_text="Refs. With none, each predictor's newest version."),
                ),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="%(class)s", to="distributions.job"
                    ),
                ),
                ("matrices", models.ManyToManyField(related_name="%(class)ss_built", to="predictors.confusionmatrix")),
                (
                    "scheme",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="predictors.scheme"
                    ),
                ),
                (
                    "reference",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="distributions.predictionset",
                    ),
                ),
                ("sets", models.ManyToManyField(related_name="%(class)ss_built", to="distributions.predictionset")),
                (
                    "proteome",
                    models.ForeignKey(
                        help_text="The one that has the predictions.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="%(class)ss",
                        to="distributions.proteome",
                    ),
                ),
                (
                    "excluded",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="excluded_from_%(class)ss",
                        to="distributions.storedfile",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Benchmark",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("basis", models.JSONField(default=dict, help_text="What else it rested on that can be edited.")),
                ("report", models.JSONField(default=dict)),
                (
                    "independent",
                    models.BooleanField(blank=True, help_text="Is it free of the tools' training proteins?", null=True),
                ),
                ("name", models.CharField(max_length=200)),
                ("matrices", models.ManyToManyField(related_name="%(class)ss_built", to="predictors.confusionmatrix")),
                (
                    "matrix",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="%(class)s_run",
                        to="predictors.confusionmatrix",
                    ),
                ),
                (
                    "scheme",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="predictors.scheme"
                    ),
                ),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="%(class)s", to="distributions.job"
                    ),
                ),
                (
                    "predictions",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="distributions.predictionset"
                    ),
                ),
                (
                    "reference",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="distributions.predictionset",
                    ),
                ),
                ("sets", models.ManyToManyField(related_name="%(class)ss_built", to="distributions.predictionset")),
                (
                    "proteome",
                    models.ForeignKey(
                        help_text="The one that has the predictions.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="%(class)ss",
                        to="distributions.proteome",
                    ),
                ),
                (
                    "excluded",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="excluded_from_%(class)ss",
                        to="distributions.storedfile",
                    ),
                ),
                (
                    "proteins",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="%(class)ss",
                        to="distributions.storedfile",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("filename", models.TextField()),
                ("is_archive", models.BooleanField(default=False)),
                ("proteome", models.CharField(blank=True, max_length=100)),
                ("proteome_name", models.CharField(blank=True, max_length=200)),
                ("organism", models.CharField(blank=True, max_length=200)),
                ("version", models.CharField(blank=True, max_length=200)),
                ("mode", models.CharField(blank=True, max_length=50)),
                (
                    "step",
                    models.CharField(
                        choices=[
                            ("unread", "Unread"),
                            ("read", "Read, and waiting for the files before it"),
                            ("filing", "Filing"),
                            ("done", "Done"),
                            ("duplicate", "Duplicate"),
                            ("failed", "Failed"),
                            ("unpacked", "Unpacked"),
                        ],
                        default="unread",
                        max_length=10,
                    ),
                ),
                ("error", models.TextField(blank=True)),
                ("ended", models.DateTimeField(null=True)),
                ("format", models.CharField(blank=True, help_text="As detected.", max_length=50)),
                (
                    "detected",
                    models.JSONField(
                        default=list, help_text="The version, mode and number of proteins of each method."
                    ),
                ),
                (
                    "archive",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="members",
                        to="distributions.upload",
                    ),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="uploads", to="distributions.batch"
                    ),
                ),
                (
                    "file",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="uploads",
                        to="distributions.storedfile",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="distributions.job",
                    ),
                ),
                ("prediction_sets", models.ManyToManyField(related_name="uploads", to="distributions.predictionset")),
                (
                    "retried_in",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="distributions.batch",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Part",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("mode", models.CharField(blank=True, max_length=50)),
                ("format", models.CharField(max_length=50)),
                (
                    "digest",
                    models.CharField(help_text="The same for the same calls, in any order or layout.", max_length=128),
                ),
                ("has_ids", models.BooleanField(help_text="False for a table of counts.")),
                ("proteins", models.BigIntegerField()),
                ("uncalled", models.BigIntegerField()),
                ("label_counts", models.JSONField()),
                (
                    "placeholders",
                    models.JSONField(default=list, help_text="Words such as NA that were read as no call."),
                ),
                ("notes", models.JSONField(default=list)),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="%(class)ss", to="predictors.version"
                    ),
                ),
                (
                    "file",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="%(class)ss",
                        to="distributions.storedfile",
                    ),
                ),
                (
                    "upload",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="parts", to="distributions.upload"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Validation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("basis", models.JSONField(default=dict, help_text="What else it rested on that can be edited.")),
                ("report", models.JSONField(default=dict)),
                ("metric", models.CharField(default="euclidean", max_length=30)),
                (
                    "versions",
                    models.JSONField(default=list, help_text="Refs. With none, each predictor's newest version."),
                ),
                (
                    "excluded",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="excluded_from_%(class)ss",
                        to="distributions.storedfile",
                    ),
                ),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="%(class)s", to="distributions.job"
                    ),
                ),
                ("matrices", models.ManyToManyField(related_name="%(class)ss_built", to="predictors.confusionmatrix")),
                (
                    "proteome",
                    models.ForeignKey(
                        help_text="The one that has the predictions.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="%(class)ss",
                        to="distributions.proteome",
                    ),
                ),
                (
                    "reference",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="distributions.predictionset",
                    ),
                ),
                (
                    "scheme",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="predictors.scheme"
                    ),
                ),
                ("sets", models.ManyToManyField(related_name="%(class)ss_built", to="distributions.predictionset")),
            ],
            options={
                "ordering": ["-id"],
                "abstract": False,
            },
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["status", "rank", "id"], name="distributio_status_9db120_idx"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["event", "status"], name="distributio_event_i_268a93_idx"),
        ),
        migrations.AddConstraint(
            model_name="overlap",
            constraint=models.UniqueConstraint(fields=("first", "second", "id_map"), name="one_overlap"),
        ),
        migrations.AddIndex(
            model_name="result",
            index=models.Index(fields=["proteome", "ended"], name="distributio_proteom_f32144_idx"),
        ),
        migrations.AddIndex(
            model_name="result",
            index=models.Index(
                condition=models.Q(("problem", ""), _negated=True), fields=["ended"], name="waiting_results"
            ),
        ),
        migrations.AddConstraint(
            model_name="result",
            constraint=models.UniqueConstraint(
                condition=models.Q(("ended", None)),
                fields=("proteome", "version", "scheme"),
                name="one_result_in_force",
            ),
        ),
        migrations.AddConstraint(
            model_name="series",
            constraint=models.UniqueConstraint(fields=("proteome", "version"), name="one_series"),
        ),
        migrations.AddIndex(
            model_name="predictionset",
            index=models.Index(fields=["proteome", "version"], name="distributio_proteom_68b18e_idx"),
        ),
        migrations.AddConstraint(
            model_name="predictionset",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status", "current")), fields=("proteome", "version"), name="one_current_set"
            ),
        ),
        migrations.AddIndex(
            model_name="upload",
            index=models.Index(fields=["step", "proteome"], name="distributio_step_21f1f7_idx"),
        ),
        migrations.AddIndex(
            model_name="upload",
            index=models.Index(fields=["batch", "proteome"], name="distributio_batch_i_e185e0_idx"),
        ),
    ]
