"""Any sequence of uploads, mistakes and repairs ends with the numbers of having done it right the first time."""

import random
from collections import Counter

import pytest

from distributions.models import PredictionSet, Result
from distributions.services.uploads.sets import calls_held
from tests.distributions.test_repairs import ids, mend, repair, waiting
from tests.studies import table

PROTEOMES, VERSIONS = ("cell", "other"), ("tool@1", "rival@1")


class Day:
    """Sends chunks, often wrongly. Each mistake leaves the steps that put it right, to be taken at any later time."""

    def __init__(self, lab, seed):
        self.lab, self.random = lab, random.Random(seed)
        self.places = [{"proteome": proteome, "version": version} for proteome in PROTEOMES for version in VERSIONS]
        self.right, self.to_do, self.made = {}, [], 0

    def chunk(self):
        self.made += 1
        labels = self.random.choices(["membrane", "other"], k=self.random.randint(2, 9))
        return f"{self.made}.csv", {f"P{self.made}_{number}": label for number, label in enumerate(labels)}

    def send(self, name, calls, place, existing="add"):
        return ids(self.lab.upload({name: table(calls)}, existing=existing, **place))[0]

    def act(self, place=None):
        lab, pick = self.lab, self.random.choice
        (name, calls), place = self.chunk(), place or pick(self.places)
        elsewhere = pick([other for other in self.places if other != place])
        mistake = pick(["none", "twice", "place", "calls", "broken", "stray", "replaces", "withdrawn", "moved"])
        if mistake not in ("stray", "replaces"):
            self.right.setdefault(tuple(place.values()), {}).update(calls)
        if mistake == "place":
            upload = self.send(name, calls, elsewhere)
            self.to_do.append(lambda: repair(lab, upload, "move", existing="add", **place))
        elif mistake == "calls":
            upload = self.send(name, dict.fromkeys([*calls, f"extra{name}"], "other"), place)
            self.to_do.append(lambda: mend(lab, upload, table(calls)))
        elif mistake == "broken":
            second, more = self.chunk()
            self.right[tuple(place.values())].update(more)
            upload, _ = ids(lab.upload({name: table(calls) + "P", second: table(more)}, existing="add", **place))
            self.to_do.append(lambda: mend(lab, upload, table(calls)))
        elif mistake == "replaces":
            upload = self.send(name, calls, place, "replace")
            self.to_do.append(lambda: repair(lab, upload, "withdraw"))
            self.act(place)
        else:
            upload = self.send(name, calls, place)
            if mistake == "twice":
                self.send(f"again-{name}", calls, place, pick(["", "add"]))
            elif mistake == "stray":
                self.to_do.append(lambda: repair(lab, upload, "withdraw"))
            elif mistake == "withdrawn":
                repair(lab, upload, "withdraw")
                self.to_do.append(lambda: repair(lab, upload, pick(["restore", "undo"])))
            elif mistake == "moved":
                repair(lab, upload, "move", existing="add", **elsewhere)
                self.to_do.append(lambda: repair(lab, upload, "undo"))

    def put_one_right(self):
        self.to_do.pop(self.random.randrange(len(self.to_do)))()


def stored_calls():
    found = {}
    for row in PredictionSet.objects.current().select_related("proteome", "version"):
        rows = calls_held(row).table()
        found[row.proteome.slug, row.version.ref] = dict(
            zip(rows["id"].to_pylist(), rows["label"].to_pylist(), strict=True)
        )
        assert row.label_counts == Counter(rows["label"].to_pylist())
    return found


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_every_mistake_can_be_put_right(lab, seed):
    lab.create("proteomes/", slug="other", name="Another")
    lab.add_version("rival@1")
    day = Day(lab, seed)
    for _ in range(12):
        day.act()
        if day.to_do and day.random.random() < 0.3:
            day.put_one_right()
    while day.to_do:
        day.put_one_right()
    assert (stored_calls(), waiting(lab)) == (day.right, [])
    shares = {
        (result.proteome.slug, result.version.ref): result.summary.estimates["raw"]["membrane"].fraction
        for result in Result.objects.in_force()
    }
    right = {place: Counter(calls.values())["membrane"] / len(calls) for place, calls in day.right.items()}
    assert shares == pytest.approx(right)
