"""Results and cached comparisons are compressed, and whether a result needs an organism gets a column."""

import json
import zlib
from collections.abc import Iterable
from typing import Any

from django.db import migrations, models

ESTIMATES = ("raw", "ratio", "inverse", "robust")


def pack(apps: Any, schema_editor: Any) -> None:
    Result, Scheme = apps.get_model("distributions.Result"), apps.get_model("predictors.Scheme")
    classes = {scheme.pk: [member["name"] for member in scheme.classes] for scheme in Scheme.objects.all()}
    for pk in list(Result.objects.values_list("pk", flat=True)):
        row = Result.objects.filter(pk=pk)
        scheme, inputs, summary = row.values_list("scheme", "inputs", "summary").get()
        # A result that waits has no numbers, and has inputs only if it was the correction itself that refused them.
        packed: dict[str, Any] = {"packed_inputs": _packed(inputs) if inputs else None}
        if summary:
            # PostgreSQL has sorted the keys, and people expect the scheme's order.
            estimates = {name: _in_order(shares, classes[scheme]) for name, shares in summary["estimates"].items()}
            packed["packed_summary"] = _packed(summary | {"estimates": _in_order(estimates, ESTIMATES)})
            packed["needs_organism"] = any(note["code"] == "organism-needed" for note in summary["notes"])
        row.update(**packed)


def _in_order(values: dict[str, Any], first: Iterable[str]) -> dict[str, Any]:
    return {name: values[name] for name in first if name in values} | values


def _packed(value: object) -> bytes:
    return zlib.compress(json.dumps(value, separators=(",", ":")).encode())


class Migration(migrations.Migration):
    dependencies = [("distributions", "0005_study_rested_on")]

    operations = [
        migrations.AddField("result", "needs_organism", models.BooleanField(default=False)),
        migrations.AddField("result", "packed_inputs", models.BinaryField(null=True)),
        migrations.AddField("result", "packed_summary", models.BinaryField(null=True)),
        migrations.RunPython(pack),
        migrations.RemoveField("result", "inputs"),
        migrations.RemoveField("result", "summary"),
        migrations.RenameField("result", "packed_inputs", "inputs"),
        migrations.RenameField("result", "packed_summary", "summary"),
        migrations.RunSQL("DELETE FROM distributions_comparison"),
        migrations.RemoveField("comparison", "figures"),
        migrations.AddField("comparison", "figures", models.BinaryField(default=b""), preserve_default=False),
    ]
