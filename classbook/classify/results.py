"""The shapes of what `evaluate` and `explain` return. Users get them as plain dicts, or as JSON.

A figure is None where the rows cannot show it. A class is given by its label, of any type.
"""

from collections.abc import Sequence
from typing import Any, Literal, TypedDict

from classbook.search.leaderboard import LeaderboardRow

MetricKey = Literal["accuracy", "balanced_accuracy", "f1", "auc", "log_loss"]
Interval = Sequence[float] | None  # These are the two ends of a 95% interval.


class Scores(TypedDict, total=False):
    """Each metric on some rows, with its interval."""

    accuracy: float
    balanced_accuracy: float | None
    f1: float | None
    auc: float | None
    log_loss: float | None
    intervals: dict[str, Interval]


class CaseEstimate(Scores, total=False):
    """What a model keeps of its held-out rows. An older model has only the accuracy."""

    case: str  # The rows stand for such a new case, as in "a new 'patient_id'".
    baseline: float  # This is the accuracy of always predicting the majority class.
    beats_class_shares: bool | None
    # With two classes, the last three are of the positive one.
    precision: float | None
    recall: float | None
    positive_share: float


class Segment(Scores, total=False):
    """The scores of the rows that have one value in the --by column."""

    value: str
    rows: int
    too_small: bool


class FindingRecord(TypedDict):
    """A `Finding`, as it is stored and printed."""

    kind: str
    columns: list[str]
    message: str


class Target(TypedDict):
    """What came of --precision or --recall, on the held-out rows."""

    name: str  # It is "precision" or "recall".
    weighted: bool
    wanted: float
    reached: bool
    precision: float
    recall: float


class Difference(TypedDict):
    """A new model's figure less an old one's."""

    value: float | None
    interval: Interval


class ConfusedPair(TypedDict):
    """Two classes, and the number or weight of the rows of one that were taken for the other."""

    true: Any
    predicted: Any
    rows: float


class RankingPoint(TypedDict):
    """What is gained by acting on the rows whose probability reaches a threshold."""

    threshold: float
    share: float
    precision: float
    recall: float
    lift: float


class ColumnWeight(TypedDict):
    """How far shuffling a column moves a typical probability."""

    name: str
    weight: float


# The next four have a key that Python reserves, so they cannot be written as classes.
SelfTraining = TypedDict(
    "SelfTraining",
    {"rows": int, "kept": bool, "metric": str, "without": float | None, "with": float | None},
)
ClassScores = TypedDict(
    "ClassScores",
    {
        "class": Any,
        "precision": float | None,
        "recall": float | None,
        "f1": float | None,
        "rows": float,
    },
)
ClassWords = TypedDict("ClassWords", {"class": Any, "words": list[str]})
Rule = TypedDict("Rule", {"tests": list[str], "class": Any, "rows": int, "share": float})


class ModelFacts(TypedDict, total=False):
    """What both `evaluate` and `explain` say of the model."""

    model: str
    label: str
    classes: list
    positive: Any
    left_out: dict[str, str]  # Each such column has its reason.
    metric: str
    thresholds: list[float] | None  # There are none if the likeliest class is predicted.
    target: Target | None
    unlabelled: SelfTraining | None
    findings: list[FindingRecord]
    estimates: list[CaseEstimate]  # The one that leads comes first.


class Explanation(ModelFacts, total=False):
    """What `explain` returns."""

    encoder: dict[str, Any] | None
    holds_rows: bool
    expected_accuracy: float
    expected_interval: Interval
    columns: list[ColumnWeight]  # The strongest comes first.
    words: list[ClassWords]
    rules: list[Rule]
    members: list[LeaderboardRow]


class Results(ModelFacts, Scores, total=False):
    """What `evaluate` returns. Keys that belong to a flag are there only if it was given."""

    # The first keys say what was scored, and how.
    data: str
    columns: dict[str, str]  # Each column has its kind.
    trained_for: str  # The model was trained for this metric, which `metric` may override.
    decided_for: Any  # The model's thresholds are for this class.
    rows: int
    scored: int
    test: str | None
    overlap: int | None
    folds: int | None
    time: str | None
    group: str | None
    weight: str | None
    leaderboard: list[LeaderboardRow]
    # The next keys are what the scored rows show.
    interval: Interval  # The accuracy's interval is repeated here.
    baseline: float
    beats_class_shares: bool | None
    f1_of: Any
    per_class: list[ClassScores]
    most_confused: list[ConfusedPair]
    confusion: list[list[float]]  # It has a row for each true class.
    calibration: list[dict[str, float]]
    positive_calibration: list[dict[str, float]]
    rejection: list[dict[str, float]]
    ranking: list[RankingPoint]
    # The next keys come with --loss.
    cost: float
    cost_interval: Interval
    actions: list[dict[str, Any]]
    constant_cost: float
    constant_action: Any
    # The last keys come with --against, --by and --report.
    against: str
    difference: dict[str, Difference]
    by: str
    segments: list[Segment]
    relies_on: dict[str, list[dict]]
