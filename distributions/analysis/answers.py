"""The answers that every interface gives. Their JSON, their OpenAPI schema and their tables follow from these types."""

from datetime import datetime
from typing import Any, Literal

import msgspec

from distributions.analysis.ensembles.answers import RuleCount
from predictors.domain.matrix import Matrix
from predictors.domain.notes import Note
from predictors.domain.performance import Performance, Spread

Kind = Literal["computational", "experimental", "ensemble"]


class Answer(msgspec.Struct, kw_only=True):
    def to_json(self) -> dict[str, Any]:
        """The answer as the command prints it with `--json`."""
        return msgspec.json.decode(msgspec.json.encode(self))


class Share(msgspec.Struct):
    """A class's share of the proteins, with its 95% interval."""

    fraction: float
    low: float
    high: float


Distribution = dict[str, Share]


class Anywhere(msgspec.Struct):
    """The share of proteins that are in each class at all. These need not add up to 1."""

    raw: Distribution
    corrected: Distribution | None


class Numbers(msgspec.Struct, kw_only=True):
    """A result's numbers. `default` names the estimate to report."""

    proteins: int
    uncalled: int
    default: str
    estimates: dict[str, Distribution]
    several: int = 0
    anywhere: Anywhere | None = None
    notes: list[Note]


class MatrixFacts(msgspec.Struct, kw_only=True):
    """What is known of a result's confusion matrix."""

    id: int | str
    version: str | None
    benchmark: str
    source: str
    origin: str
    organisms: list[str]
    other_organisms: bool
    independent: bool | None
    note: str


class MatrixUsed(MatrixFacts, kw_only=True):
    """A result's confusion matrix, and the `reason` why it was chosen. `proteins` is the size of its benchmark.

    `id` is a number in the service, and otherwise a catalogue name or a path. The benchmark has no protein of the
    `unbenchmarked` classes.
    """

    proteins: int
    unbenchmarked: list[str] = []
    reason: str


class Result(Answer, kw_only=True):
    """One method's raw and corrected shares. `default` names the estimate to report.

    `version` is the predictor's ref, and `title` its name in a paper. `several` proteins have more than one label.
    A `partial` result is of only part of the proteome, and is neither compared nor pooled.
    """

    name: str
    version: str | None = None
    title: str = ""
    citation: str = ""
    kind: Kind = "computational"
    mode: str = ""
    organism: str | None = None
    scheme: str | None = None
    proteins: int
    uncalled: int
    several: int = 0
    partial: bool = False
    matrix: int | str | None = None
    matrix_used: MatrixUsed | None = None
    default: str
    estimates: dict[str, Distribution]
    anywhere: Anywhere | None = None
    notes: list[Note]

    @property
    def shares(self) -> Distribution:
        """The estimate to report."""
        return self.estimates[self.default]

    @property
    def uncorrected(self) -> list[str]:
        """The classes that stay as counted in a corrected result, because the benchmark has no protein of them."""
        return [name for name in self.matrix_used.unbenchmarked if self.measures(name)] if self.matrix_used else []

    def estimate_used(self, wanted: str) -> str:
        """The estimate that stands for `wanted`: a result with no matrix has only its raw shares."""
        return wanted if wanted in self.estimates else "raw"

    def shares_under(self, wanted: str) -> Distribution:
        return self.estimates[self.estimate_used(wanted)]

    def measures(self, name: str) -> bool:
        """Whether the share of this class was measured, and is not 0 because the method or the organism lacks it."""
        return name in self.shares and (self.default == "raw" or self.shares[name].high > 0)


class Software(msgspec.Struct):
    """The versions that computed a result."""

    protcensus: str
    estimators: dict[str, str]


class StoredResult(Result, kw_only=True):
    """A result that the service holds. `id` is permanent, and null for figures on shared proteins.

    `proteome_size` is as it was stated when this was computed, and `coverage` is `proteins` over that size.
    """

    id: int | None
    prediction_set: int
    proteome_size: int | None
    coverage: float | None
    created: datetime
    software: Software


class Agreement(msgspec.Struct):
    """The share of proteins that two methods give the same class, among those that both put in a single one."""

    proteins: int
    fraction: float


class Distance(Spread, kw_only=True, frozen=True):
    """How far apart two results are under the estimate `method`. `differences` are `a` less `b`, for each class."""

    a: str
    b: str
    method: str
    metric: str
    differences: dict[str, Spread]
    agreement: Agreement | None


class LabelsUsed(msgspec.Struct, kw_only=True):
    """The true labels behind a best estimate of so many `proteins`.

    The `known` are from databases. Of a random sample of the others, `checked` were settled and `unsettled` were not.
    `estimates` are those of the plugins that need true labels.
    """

    proteins: int
    known: int
    known_from: list[str]
    checked: int
    unsettled: int
    estimates: dict[str, Distribution] = {}


class Forecast(msgspec.Struct):
    """How wide each class's 95% interval is expected to be after so many more `checks`."""

    checks: int
    widths: dict[str, float]

    @property
    def title(self) -> str:
        return f"+{self.checks:,} checks" if self.checks else "Now"


class ChosenSample(Answer, kw_only=True):
    """The `ids` of proteins to check, in the order in which to check them."""

    ids: list[str]
    forecast: list[Forecast]
    notes: list[Note]


class Comparison(Answer, kw_only=True):
    """Results side by side. `best` is the one distribution to report, and is null for sets of different proteins.

    With a `rule`, the last of the `results` is the rule's, and so is `best`.
    """

    classes: list[str] = []
    best: Distribution | None = None
    best_from: list[str] = []
    labels: LabelsUsed | None = None
    pooled: Distribution | None = None
    pooled_from: list[str] = []
    distances: list[Distance] = []
    results: list[Result] = []
    notes: list[Note] = []
    rule: RuleCount | None = None

    @property
    def answered(self) -> "Comparison":
        """The question that was asked: with a rule, the rule's alone, without its members."""
        if not self.rule:
            return self
        own: dict[str, Any] = {"results": self.results[-1:], "classes": list(self.results[-1].shares)}
        return msgspec.structs.replace(self, **own, pooled=None, pooled_from=[], distances=[], rule=None)

    @property
    def only_result(self) -> Result | None:
        """The one result, if there is nothing to add to it: no other method, and no true labels."""
        alone = len(self.results) == 1 and self.best in (None, self.results[0].shares) and not self.labels
        return self.results[0] if alone else None


class WaitingSet(msgspec.Struct):
    """A set of calls that has no numbers yet."""

    name: str
    prediction_set: int
    problem: str


class ProteomeComparison(Comparison, kw_only=True):
    """A proteome's stored results side by side. `best` is the one distribution to report.

    `best_id` is its permanent id, or null where it is one result's or is from a choice of other methods.
    """

    proteome: str
    scheme: str | None
    results: list[StoredResult]  # type: ignore[assignment]
    waiting: list[WaitingSet]
    best_id: int | None = None


class Benchmark(Answer, kw_only=True):
    """A method's confusion matrix and performance on `proteins`. `scheme` is null where the classes are the user's."""

    name: str
    scheme: str | None
    proteins: int
    matrix: Matrix
    performance: Performance
    notes: list[Note]
