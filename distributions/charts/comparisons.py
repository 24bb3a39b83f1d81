"""The figures and tables of several results side by side."""

from collections.abc import Callable

from distributions.analysis.answers import Comparison, Distance
from distributions.analysis.caveats import beside_best, best_caveats, caveats_among, caveats_of
from distributions.analysis.summary import reported
from distributions.analysis.wording import estimate_title, label_sources, marked, series, shares_title, titles_of
from distributions.charts import COUNT, PERCENT, POINTS, SHARE, SPREAD, TEXT, Chart, Figure, Link, Table, of_estimate
from distributions.charts.heatmaps import Cell, heatmap
from distributions.charts.shares import SHARE_A_SCALE, Bar, share_panels
from predictors.domain.performance import Spread

BEST = "Best estimate"
FROM_ZERO = (
    "An interval that starts at 0 means that the two methods' uncertainty could explain their whole distance. "
    "It does not show that they are the same."
)


def present_classes(comparison: Comparison) -> list[str]:
    """The classes, less those that every method here puts at 0, such as one that the organism lacks."""
    shown = [comparison.best or {}, *(result.shares for result in comparison.results)]
    return [name for name in comparison.classes if any(name in shares and shares[name].high for shares in shown)]


def share_charts(comparison: Comparison, estimate: str = "robust", where: str = "") -> list[Chart]:
    """Each method's shares, below the best estimate. `where` ends the titles, as in ' of the shared proteins'."""
    classes, titles, columns, bars = present_classes(comparison), titles_of(comparison.results), {}, []
    best, sources = reported(comparison)
    notes = ["Each panel has its own scale."] * (len(classes) > SHARE_A_SCALE)
    if best and estimate == "robust" and all(best != result.shares for result in comparison.results):
        columns[BEST] = best
        bars += [Bar(BEST, name, best[name]) for name in classes if name in best]
        named = [*(titles.get(name, name) for name in sources), *label_sources(comparison.labels)]
        notes.append(f"The best estimate is from {series(named)}.")
    for result in comparison.results:
        used, label = result.estimate_used(estimate), marked(titles[result.name], result, estimate)
        columns[label] = {name: result.estimates[used][name] for name in classes if result.measures(name)}
        for name, share in columns[label].items():
            raw = None if used == "raw" else result.estimates["raw"][name].fraction
            pale = result.partial or used != estimate or (used != "raw" and name in result.uncorrected)
            bars.append(Bar(label, name, share, raw, pale=pale))
    notes += ["A pale bar is partial or not corrected."] * any(bar.pale for bar in bars)
    notes += ["An empty row is a class that the method cannot see."] * (len(bars) < len(classes) * len(columns))
    if BEST not in columns and all(result.estimate_used(estimate) == "raw" for result in comparison.results):
        estimate = "raw"
    title, caveats = shares_title(estimate) + where, caveats_among(comparison.results)
    if comparison.labels and BEST in columns:
        title, estimate = f"Best estimate and each method's own shares{where}", "best"
        own = [(titles[result.name], caveats_of(result)) for result in comparison.results]
        caveats = beside_best(best_caveats(comparison), own)
    else:
        title += ", by method"
    spec = share_panels(bars, comparison.classes, "Share of proteins")
    heading = title.removesuffix(", by method") + ", with 95% intervals" * (estimate != "raw")
    if comparison.labels and BEST in columns:
        columns |= {f"{name} (from true labels)": shares for name, shares in comparison.labels.estimates.items()}
    heads = [("Class", TEXT), *((label, SHARE) for label in columns)]
    rows = [[name, *(shares.get(name) for shares in columns.values())] for name in classes]
    figure = Figure("shares", title, spec, " ".join(notes))
    return of_estimate(estimate, caveats, figure, Table("shares", heading, heads, rows))


def distance_charts(
    comparison: Comparison, estimate: str = "robust", url: Callable[[Distance], str] | None = None
) -> list[Chart]:
    """How far apart each two methods are, and on which classes. `url` gives a page about a pair."""
    if not (pairs := comparison.distances):
        return []
    classes, titles, metric = present_classes(comparison), titles_of(comparison.results), pairs[0].metric
    results, caveats = {result.name: result for result in comparison.results}, caveats_among(comparison.results)
    names = list(dict.fromkeys(titles[name] for pair in pairs for name in (pair.a, pair.b)))
    cells = []
    for pair in pairs:
        text = f"{pair.value:.3f}" + "*" * (pair.method != estimate)
        detail = f"{pair.value:.3f} (95%: {pair.low:.3f} to {pair.high:.3f}) between {pair.method} shares"
        cells.append(Cell(titles[pair.b], titles[pair.a], pair.value, text, detail))
    caption = "0 is the same distribution. Noise alone makes a distance positive, so read it with its interval."
    if any(pair.method != estimate for pair in pairs):
        caption += " * Between raw shares, because one of the two has no matrix."
    grid = heatmap(cells, names[1:], names[:-1], legend=f"{metric.capitalize()} distance", form="~f", row_height=34)

    def distance(pair: Distance) -> list[object]:
        second = Link(titles[pair.b], url(pair)) if url else titles[pair.b]
        agreed = (pair.agreement.fraction, pair.agreement.proteins) if pair.agreement else (None, None)
        return [titles[pair.a], second, pair.method, pair, *agreed]

    def differences(pair: Distance) -> list[Spread | None]:
        a, b = results[pair.a], results[pair.b]
        return [pair.differences.get(name) if a.measures(name) and b.measures(name) else None for name in classes]

    from_zero = f"{FROM_ZERO} " * any(pair.low == 0 < pair.high for pair in pairs)
    sides = [("A", TEXT), ("B", TEXT), ("Estimate", TEXT)]
    return of_estimate(
        estimate,
        caveats,
        Figure("distances", f"Distances between methods, by {estimate_title(estimate)}", grid, caption),
        Table(
            "distances",
            "Distance and agreement",
            [*sides, (f"Distance ({metric})", SPREAD), ("Same class", PERCENT), ("Proteins that both call", COUNT)],
            list(map(distance, sorted(pairs, key=lambda pair: pair.value))),
            f"Closest first. {from_zero}" + "Follow B for the proteins on which they differ." * bool(url),
            shown=28,
        ),
        Table(
            "differences",
            "Differences per class, A less B, in percentage points",
            [*sides, *((name, POINTS) for name in classes)],
            [[titles[pair.a], titles[pair.b], pair.method, *differences(pair)] for pair in pairs],
            "A difference whose 95% interval includes 0 may be noise.",
            shown=28,
            folded=True,
        ),
    )
