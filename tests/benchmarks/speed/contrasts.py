"""Contrasts and rules, in Python, in the command and on stored proteomes."""

from statistics import median

import protcensus
from tests.benchmarks.speed import inputs
from tests.benchmarks.speed.serving import page, send, serving
from tests.benchmarks.speed.timing import run, timed, under
from tests.service import COMMAND

PROTEOMES = 500
RULE = "deeploc = Extracellular and not deeploc = Nucleus"


def usual(work, *arguments, **named):
    return median(timed(work, *arguments, **named) for _ in range(3))


def rows(folder):
    a, b = (inputs.deeploc(folder / f"{seed}.csv", 20_000, seed) for seed in range(2))
    first, second = map(protcensus.read, (a, b))
    work = "`contrast` of two DataFrames of 20,000 proteins, warm"
    yield under(work, usual(protcensus.contrast, first, second, organism="human"), 0.3)
    work = "`contrast` of 300 of them with the rest"
    yield under(work, usual(protcensus.contrast, first, subset=first.index[:300], organism="human"), 0.3)
    work = "`correct` with a rule on them"
    yield under(work, usual(protcensus.correct, first, rule=RULE, organism="human"), 0.3)
    yield under(
        "`protcensus contrast` of two such files", usual(run, COMMAND, "contrast", a, b, "--organism", "human"), 2
    )

    (folder / "groups").mkdir()
    paths = [inputs.deeploc(folder / f"groups/p{seed}.csv", 300, seed) for seed in range(PROTEOMES)]
    manifest = folder / "manifest.csv"
    lines = (f"groups/{path.name},{path.stem},{'AB'[place % 2]}\n" for place, path in enumerate(paths))
    manifest.write_text("file,proteome,group\n" + "".join(lines))
    work = "`protcensus contrast --manifest` of two groups of 250 small files"
    yield under(work, timed(run, COMMAND, "contrast", "--manifest", manifest, "--organism", "human"), 20)
    with serving(folder) as (service, api):
        send(service, api, folder / "groups", "--manifest", manifest)
        work = "A contrast of two groups of 250 stored proteomes"
        yield under(f"{work}, by REST", usual(api.read, "contrast/", group_a="A", group_b="B"), 2)
        yield under(f"{work}, as a page", usual(page, api, "/admin/compare-groups/?group_a=A&group_b=B"), 2)
