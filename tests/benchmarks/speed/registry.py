"""Whether a write to the registry costs the same however many tools are in it."""

from tests.benchmarks.speed.serving import register, serving
from tests.benchmarks.speed.timing import at_most, timed

CLASSES = ["Cytoplasm", "Nucleus", "Extracellular"]
MATRIX = {"predicted": CLASSES, "observed": CLASSES, "counts": [[80, 10, 5], [15, 85, 5], [5, 5, 90]]}


def register_tools(api, numbers):
    for number in numbers:
        ref = register(api, f"tool-{number}")
        api.create("label-rules/", version=ref, scheme="localization", label="outside", classes=["Extracellular"])
        api.create("matrices/", version=ref, benchmark="simulated", source="a benchmark of speed", **MATRIX)


def rows(folder):
    with serving(folder) as (_, api):
        register_tools(api, range(-5, 0))
        few = timed(register_tools, api, range(30))
        many = few + timed(register_tools, api, range(30, 300))
    yield at_most("Registering 300 tools, each with a rule and a matrix", many, "30 tools", few, 12)
