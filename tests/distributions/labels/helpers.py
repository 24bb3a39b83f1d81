"""Simulated calls and labels, and the requests that both kinds of test make."""

from tests.studies import CLASSES, simulated

TRUTH, CALLS = simulated(600)
MATRIX = {"predicted": CLASSES, "observed": CLASSES, "counts": [[250, 25, 25], [25, 251, 25], [25, 25, 252]]}


def compared(lab, proteome="cell", **query):
    return lab.read(f"proteomes/{proteome}/comparison/", **query)


def fill(member, sheet, start, end):
    return member.create(f"{sheet['path']}labels/", labels={id: TRUTH[id] for id in sheet["ids"][start:end]})
