"""Each file's calls are kept once, as parts, and a set lists its parts."""

import json
from contextlib import suppress
from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import migrations, models

# How 0.1.0 worded each question that a failed upload waited on.
QUESTIONS = {
    "; give `columns`": "columns",
    "; keep only one": "sheet",
    "; give its version": "version",
    ". Say `add` to join them": "existing",
    "not stored, because ": "chunk",
}
CALLS = (
    *("version_id", "mode", "format", "file_id", "digest", "has_ids", "proteins", "uncalled"),
    *("label_counts", "combination_counts", "placeholders", "notes"),
)


def describe_uploads(apps: Any, schema_editor: Any) -> None:
    Batch, Upload = apps.get_model("distributions.Batch"), apps.get_model("distributions.Upload")
    Upload.objects.update(
        owner=models.Subquery(Batch.objects.filter(pk=models.OuterRef("batch")).values("event__actor"))
    )
    for words, asks in QUESTIONS.items():
        Upload.objects.filter(step="failed", error__contains=words).update(asks=asks)


def count_combinations(apps: Any, schema_editor: Any) -> None:
    """Copies them from each Parquet file's metadata. Those of a lost or damaged file stay unknown."""
    for model in (apps.get_model("distributions.PredictionSet"), apps.get_model("distributions.Part")):
        for pk, name in list(model.objects.values_list("pk", "file__name")):
            import pyarrow.parquet as pq

            with suppress(FileNotFoundError, ValueError), default_storage.open(name) as file:
                facts = json.loads(pq.read_metadata(file).metadata[b"protcensus"])
                model.objects.filter(pk=pk).update(combination_counts=facts["combination_counts"])


def make_parts(apps: Any, schema_editor: Any) -> None:
    """Gives each set a part for each of its files, in the run of the set that it extends, or else in its own.

    A set that was merged keeps its file, and its parts get theirs when `setup` has their uploads read again.
    """
    PredictionSet, Part = apps.get_model("distributions.PredictionSet"), apps.get_model("distributions.Part")
    sets = PredictionSet.objects.exclude(version__predictor__kind="ensemble").select_related("event", "version")
    runs: dict[int, int] = {}
    members: dict[int, dict[str, int]] = {}
    for pk in list(sets.order_by("pk").values_list("pk", flat=True)):
        row = sets.get(pk=pk)
        runs[pk], members[pk] = runs.get(row.extends_id, pk), dict(members.get(row.extends_id, {}))
        moved = row.event.action == "moved"
        if moved:
            uploads = row.uploads.filter(parts__withdrawal=row.event)
        else:
            uploads = row.uploads.filter(batch__event=row.event)
        # A file that was sent twice counted once.
        new = {one.file.sha256: one for one in uploads.select_related("file").order_by("-pk")}
        new = {sha256: one for sha256, one in reversed(new.items()) if sha256 not in members[pk]}
        for sha256, upload in new.items():
            calls = {name: getattr(row, name) for name in CALLS}
            if len(new) > 1 or row.extends_id:
                own = [one for one in upload.detected if one["version"] == row.version.ref] or upload.detected
                calls |= {"file_id": None, "digest": "", "proteins": own[0]["proteins"], "uncalled": 0}
                calls |= {"label_counts": {}, "combination_counts": {}, "placeholders": [], "notes": []}
            place = {"proteome_id": row.proteome_id, "run": runs[pk], "withdrawal_id": row.withdrawal_id}
            part = Part.objects.create(upload=upload, arrival=row.event if moved else None, **calls, **place)
            members[pk][sha256] = part.pk
        PredictionSet.objects.filter(pk=pk).update(part_ids=sorted(members[pk].values()))
    # PostgreSQL makes no index while checks of foreign keys are pending.
    schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [
        ("distributions", "0001_initial"),
        ("predictors", "0004_sent_form"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="batch",
            name="fasta",
            field=models.ForeignKey(
                help_text="Or which were.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="distributions.storedfile",
            ),
        ),
        migrations.AddField(
            model_name="batch",
            name="holdings",
            field=models.JSONField(default=list, help_text="For a preview: what each proteome would hold."),
        ),
        migrations.AddField(
            model_name="batch",
            name="previews",
            field=models.ForeignKey(
                help_text="The file whose mend it only tries out.",
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="distributions.upload",
            ),
        ),
        migrations.AddField(
            model_name="batch",
            name="proteins",
            field=models.BigIntegerField(help_text="How many were run, for files that list only hits.", null=True),
        ),
        migrations.AddField(
            model_name="part",
            name="added",
            field=models.BooleanField(
                default=False, help_text="It joined its run later, and fits the one before as well."
            ),
        ),
        migrations.AddField(
            model_name="part",
            name="arrival",
            field=models.ForeignKey(
                help_text="If by a repair.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="predictors.event",
            ),
        ),
        migrations.AddField(
            model_name="part",
            name="combination_counts",
            field=models.JSONField(default=dict, help_text="By all of a protein's labels. Empty if unknown."),
        ),
        migrations.AddField(
            model_name="part",
            name="further",
            field=models.JSONField(default=dict, help_text="The counts for other schemes that the same file answers."),
        ),
        migrations.AddField(
            model_name="part",
            name="proteome",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="parts",
                to="distributions.proteome",
            ),
        ),
        migrations.AddField(
            model_name="part",
            name="read_with",
            field=models.IntegerField(default=1, help_text="The version of the readers."),
        ),
        migrations.AddField(
            model_name="part",
            name="refusal",
            field=models.TextField(blank=True, help_text="Why later readers refuse its file."),
        ),
        migrations.AddField(
            model_name="part",
            name="run",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="part",
            name="withdrawal",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="predictors.event"
            ),
        ),
        migrations.AddField(
            model_name="predictionset",
            name="combination_counts",
            field=models.JSONField(default=dict, help_text="By all of a protein's labels. Empty if unknown."),
        ),
        migrations.AddField(
            model_name="predictionset",
            name="further",
            field=models.JSONField(default=dict, help_text="The counts for other schemes that the same file answers."),
        ),
        migrations.AddField(
            model_name="predictionset",
            name="part_ids",
            field=models.JSONField(default=list, help_text="The parts that it holds. An ensemble's set has none."),
        ),
        migrations.AddField(
            model_name="proteome",
            name="group",
            field=models.CharField(
                blank=True, help_text="Such as parasites, to contrast with another group.", max_length=100
            ),
        ),
        migrations.AddField(
            model_name="proteome",
            name="removed",
            field=models.BooleanField(default=False, editable=False, help_text="Its row stays for its past results."),
        ),
        migrations.AddField(
            model_name="upload",
            name="asks",
            field=models.CharField(
                blank=True,
                choices=[
                    ("version", "Say what made it"),
                    ("columns", "Say which is which"),
                    ("sheet", "Name the sheet"),
                    ("proteins", "Say which proteins were run"),
                    ("existing", "Add or replace"),
                    ("curator", "Send it on"),
                    ("mends", "Say if it mends a file"),
                    ("chunk", "Store without the failed file"),
                ],
                max_length=20,
            ),
        ),
        migrations.AddField(
            model_name="upload",
            name="group",
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AddField(
            model_name="upload",
            name="mends",
            field=models.ForeignKey(
                help_text="The file it stands for.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="distributions.upload",
            ),
        ),
        migrations.AddField(
            model_name="upload",
            name="notice",
            field=models.TextField(blank=True, help_text="What its sender should know, such as what it replaced."),
        ),
        migrations.AddField(
            model_name="upload",
            name="owner",
            field=models.ForeignKey(
                help_text="Who first sent it.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AlterField(
            model_name="part",
            name="digest",
            field=models.CharField(help_text="Rows with the same digest hold the same calls.", max_length=128),
        ),
        migrations.AlterField(
            model_name="part",
            name="file",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="%(class)ss",
                to="distributions.storedfile",
            ),
        ),
        migrations.AlterField(
            model_name="predictionset",
            name="digest",
            field=models.CharField(help_text="Rows with the same digest hold the same calls.", max_length=128),
        ),
        migrations.AlterField(
            model_name="predictionset",
            name="file",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="%(class)ss",
                to="distributions.storedfile",
            ),
        ),
        migrations.AlterField(
            model_name="upload",
            name="step",
            field=models.CharField(
                choices=[
                    ("unread", "Unread"),
                    ("read", "Read, and waiting for the files before it"),
                    ("filing", "Filing"),
                    ("done", "Done"),
                    ("duplicate", "Duplicate"),
                    ("failed", "Failed"),
                    ("unpacked", "Unpacked"),
                    ("previewed", "Previewed"),
                ],
                default="unread",
                max_length=10,
            ),
        ),
        migrations.RunPython(describe_uploads),
        migrations.RunPython(count_combinations),
        migrations.RunPython(make_parts),
    ]
