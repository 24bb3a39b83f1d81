"""Rows in the released format go through the real migrations, on both databases."""

import json
import zlib

RELEASED_RESULTS = """
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

apps = MigrationLoader(connection).project_state([("distributions", "0001_initial")]).apps


def add(model, **fields):
    return apps.get_model(model).objects.create(**fields)


now = timezone.now()
event = add("predictors.Event", at=now)
scheme = add("predictors.Scheme", slug="size", classes=[{"name": "small"}, {"name": "big"}])
version = add("predictors.Version", predictor=add("predictors.Predictor", slug="tool", scheme=scheme), ref="tool@1")
place = {"proteome": add("distributions.Proteome", slug="cell"), "version": version, "event": event, "created": now}
counts = {"proteins": 3, "uncalled": 0, "has_ids": False, "label_counts": {"big": 3}}
file = add("distributions.StoredFile", name="lost.parquet", size=1)
calls = add("distributions.PredictionSet", file=file, **counts, **place)
place |= {"prediction_set": calls, "scheme": scheme, "position": 0, "software": {}, "ended": now}
summary = {"estimates": {"raw": {"big": 1, "small": 0}}, "notes": [{"code": "organism-needed"}]}
add("distributions.Result", inputs={"counts": 1}, summary=summary, **place)
add("distributions.Result", inputs={"counts": 2}, problem="no call can be corrected", **place)
add("distributions.Result", inputs={}, problem="a label is unknown", **place)
"""


def test_every_result_keeps_what_it_had(stack):
    stack.succeed("migrate", "distributions", "0001")
    stack.succeed("shell", "--no-imports", "--command", f"exec({RELEASED_RESULTS!r}, {{}})")
    stack.succeed("migrate")
    rows = stack.query("SELECT inputs, summary, needs_organism FROM distributions_result ORDER BY id")
    inputs, summaries = ([row[n] and json.loads(zlib.decompress(row[n])) for row in rows] for n in (0, 1))
    assert inputs == [{"counts": 1}, {"counts": 2}, None]
    assert list(summaries[0]["estimates"]["raw"].items()) == [("small", 0), ("big", 1)]
    assert summaries[1:] == [None, None]
    assert [bool(row[2]) for row in rows] == [True, False, False]
