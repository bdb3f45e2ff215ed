"""The flags that say how to train, checked, and the plan and the aim that they make."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from time import monotonic
from typing import Any

from pandas.api.types import is_list_like

from classbook.classify.kinds import ONLINE
from classbook.classify.models import Model, positive_number
from classbook.classify.scoring.thresholds import DECIDED, Aim
from classbook.datasets.batches import WEIGHT
from classbook.datasets.examples import Examples, Label, read_training
from classbook.errors import InputError
from classbook.reading.options import Reading
from classbook.reading.schema import Schema
from classbook.reading.tables import Source
from classbook.search.plan import METRICS, Plan

LEAST_SHARE = 0.1  # of a time limit is left for learning, however long the reading took


@dataclass(frozen=True)
class Recipe:
    """The time limit runs from the moment that this is made."""

    model: str = "best"
    group: str | None = None
    time: str | None = None
    weight: str | None = None
    positive: object = None
    metric: str = "accuracy"
    precision: float | None = None
    recall: float | None = None
    encoder: str | None = None
    unlabelled: bool = False
    seed: int = 0
    time_limit: float | None = None
    started: float = field(default_factory=monotonic, compare=False)

    @classmethod
    def among(cls, arguments: dict[str, Any]) -> "Recipe":
        """Return the recipe that a function's arguments of these names make."""
        return cls(
            **{f.name: arguments[f.name] for f in fields(cls) if arguments.get(f.name) is not None}
        )

    def __post_init__(self) -> None:
        if self.metric not in METRICS:
            raise InputError(f"--metric can be {', '.join(METRICS)}, but not {self.metric!r}.")
        if self.time_limit is not None and not self.time_limit > 0:
            raise InputError(f"--time-limit must be above 0 seconds, not {self.time_limit}.")
        if any(map(is_list_like, (self.group, self.time, self.weight))):
            raise InputError(
                "`group`, `time` and `weight` each name a column: put them in the table."
            )
        if self.group is not None and self.time is not None:
            raise InputError("Pass --group or --time, not both: each makes the folds its own way.")
        if self.precision is not None and self.recall is not None:
            raise InputError("Pass --precision or --recall, not both: one cut settles the other.")
        for flag, share in (("--precision", self.precision), ("--recall", self.recall)):
            if share is not None and not (isinstance(share, Real) and 0 < float(share) <= 1):
                raise InputError(
                    f"{flag} is a share above 0 and up to 1, such as 0.9, not {share!r}."
                )
        if not (isinstance(self.seed, Integral) and 0 <= self.seed < 2**31):
            raise InputError(
                f"--seed must be a whole number from 0 to {2**31 - 1}, not {self.seed}."
            )

    @property
    def has_target(self) -> bool:
        return self.precision is not None or self.recall is not None

    @property
    def needs_scores(self) -> bool:
        """Whether something about the model is settled on held-out rows."""
        return self.metric in DECIDED or self.has_target or self.unlabelled

    @property
    def streams(self) -> bool:
        """Whether the rows can be learned a batch at a time, and then forgotten."""
        whole = self.group, self.time, self.encoder, self.weight
        return self.model in ONLINE and not self.needs_scores and whole == (None,) * 4

    def check_agrees(self, model: Model) -> None:
        """Refuse flags that ask a trained model to be another one."""
        if self.model not in (Recipe.model, model.name):
            raise InputError(f"This is a {model.name} model, not {self.model}.")
        if self.has_target or self.unlabelled:
            raise InputError("--precision, --recall and --unlabelled are for fitting a new model.")

    def read(
        self,
        data: Source,
        label: Label | None,
        options: Reading,
        keep: Sequence = (),
        by: str | None = None,
        stream: bool = False,
    ) -> tuple[Schema, Iterator[Examples]]:
        columns, beside = (self.group, self.time, keep), {WEIGHT: self.weight, "--by": by}
        return read_training(data, label, options, *columns, stream, beside, self.unlabelled)

    def plan(self, examples: Examples, share: float = 1.0) -> Plan:
        """Return the plan for a fit that may take a share of the time that is left."""
        if (limit := self.time_limit) is not None:
            left = limit - (monotonic() - self.started)
            limit = share * max(left, LEAST_SHARE * limit)
        groups, times, weights = examples.groups, examples.times, examples.weights
        return Plan(groups, times, self.metric, limit, self.seed, weights=weights)

    def aim(self, model: Model) -> Aim:
        positive = positive_number(model) if len(model.classes) == 2 else None
        return Aim(self.metric, positive, self.precision, self.recall)
