"""Training a model: reading, learning, and choosing its thresholds on held-out rows."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from numbers import Integral
from pathlib import Path
from time import monotonic
from typing import Any

import numpy as np

from classbook.classify.kinds import ONLINE, encoder_hint, new_learner, open_encoder
from classbook.classify.kinds.repeats import weight_of_a_row
from classbook.classify.labels import find_positive
from classbook.classify.model_file import in_turn
from classbook.classify.models import Model, open_model, positive_number, with_progress
from classbook.classify.scoring.held_out import hold_out
from classbook.classify.scoring.thresholds import DECIDED, Aim
from classbook.classify.unlabelled import self_train
from classbook.cluster import on_cluster
from classbook.datasets.batches import WEIGHT
from classbook.datasets.examples import Examples, Label, read_all, read_training
from classbook.errors import InputError
from classbook.files import check_outputs
from classbook.reading.messages import warn
from classbook.reading.options import Reading
from classbook.reading.schema import Schema
from classbook.reading.tables import Source, files_read
from classbook.search.estimates import HeldOut
from classbook.search.plan import METRICS, Plan

SELF_SCORING = ("best", "boost")  # their own folds give held-out probabilities for nothing
FINAL_SHARE = 0.3  # of a time limit goes to the others' model, and the rest to their folds
TEACHER_SHARE = 0.1  # or to the first of the dozen models that self-training makes
LEAST_SHARE = 0.1  # of a time limit is left for learning, however long the reading took

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Recipe:
    """The flags that say how to train. The time limit runs from the moment that this is made."""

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
        if self.group is not None and self.time is not None:
            raise InputError("Pass --group or --time, not both: each makes the folds its own way.")
        if self.precision is not None and self.recall is not None:
            raise InputError("Pass --precision or --recall, not both: one cut settles the other.")
        for flag, share in (("--precision", self.precision), ("--recall", self.recall)):
            if share is not None and not 0 < share <= 1:
                raise InputError(
                    f"{flag} is a share above 0 and up to 1, such as 0.9, not {share}."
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

    def plan(self, examples: Examples, model: Model, share: float = 1.0) -> Plan:
        """Return the plan for a fit that may take a share of the time that is left."""
        plan = Plan(examples.groups, examples.times, self.metric, seed=self.seed)
        if examples.weights is not None:
            plan = replace(plan, weights=examples.weights / model.row_weight)
        if self.time_limit is None:
            return plan
        left = self.time_limit - (monotonic() - self.started)
        return replace(plan, time_limit=share * max(left, LEAST_SHARE * self.time_limit))

    def aim(self, model: Model) -> Aim:
        positive = positive_number(model) if len(model.classes) == 2 else None
        return Aim(self.metric, positive, self.precision, self.recall)


def fit(
    data: Source,
    label: Label | None = None,
    model: str = "best",
    *,
    group: str | None = None,
    time: str | None = None,
    weight: str | None = None,
    positive: object = None,
    metric: str = "accuracy",
    precision: float | None = None,
    recall: float | None = None,
    encoder: str | None = None,
    unlabelled: bool = False,
    seed: int = 0,
    time_limit: float | None = None,
    output: str | Path | None = None,
    update: bool = False,
    scheduler: str | None = None,
    **reading: Any,
) -> Model:
    """Train a model. `label` names the column to predict, or holds the labels themselves.

    Each keyword is the `classbook fit` flag of that name.
    """
    recipe, options = Recipe.among(locals()), Reading.of(reading, fit)
    check_outputs([output], files_read(data, options, filed=True))
    if update:
        return _update(output, data, label, recipe, reading)
    with on_cluster(scheduler):
        trained = fit_recipe(data, label, recipe, options)
    if trained.target and not trained.target["reached"]:
        warn(f"A precision of {precision} cannot be reached, so the model has no cut.")
    if output is not None:
        trained.save(output)
    return trained


def fit_recipe(data: Source, label: Label | None, recipe: Recipe, options: Reading) -> Model:
    """Read the data, and learn from it a batch at a time if the kind of model can."""
    schema, batches = recipe.read(data, label, options, stream=recipe.streams)
    if recipe.streams:
        pairs = ((batch.rows, batch.labels) for batch in with_progress(batches, "Learning"))
        return _named(Model(recipe.model, schema).learn(pairs, Plan(metric=recipe.metric)), recipe)
    if recipe.needs_scores:
        return train_and_score(schema, read_all(batches), recipe)[0]
    return train(schema, read_all(batches), recipe)


def _named(model: Model, recipe: Recipe) -> Model:
    if recipe.positive is not None:
        model.positive = model.classes[find_positive(recipe.positive, model.classes)]
    return model


def train(schema: Schema, examples: Examples, recipe: Recipe, share: float = 1.0) -> Model:
    """Return a model of all the examples, learned in a share of the time that is left."""
    classes = sorted(set(examples.labels.tolist()))
    positive = None if recipe.positive is None else find_positive(recipe.positive, classes)
    if recipe.has_target and len(classes) != 2:
        raise InputError(
            f"--precision and --recall need two classes, and here are {len(classes)}. "
            "With more, give `predict` a --threshold and a --positive."
        )
    encoder = open_encoder(recipe.encoder, recipe.model, schema.kinds)
    if encoder is None and (hint := encoder_hint(recipe.model, schema.kinds, examples.rows)):
        log.info("%s", hint)
    model = Model(recipe.model, schema, new_learner(recipe.model, schema.kinds, encoder))
    if examples.weights is not None:
        model.row_weight = weight_of_a_row(examples.weights)
    plan = replace(recipe.plan(examples, model, share), positive=positive)
    return _named(model.learn([(examples.rows, examples.labels)], plan), recipe)


def train_and_score(schema: Schema, examples: Examples, recipe: Recipe) -> tuple[Model, HeldOut]:
    """Return a model with its thresholds, and the held-out probabilities that chose them."""
    share = 1 if recipe.model in SELF_SCORING else FINAL_SHARE
    others, y = examples.unlabelled, np.unique(examples.labels, return_inverse=True)[1]
    model = train(schema, examples, recipe, share if others is None else TEACHER_SHARE)
    plan, aim = recipe.plan(examples, model), recipe.aim(model)
    if others is not None:
        model, held = self_train(model, examples.rows, y, others, plan, aim)
    else:
        held = hold_out(model, examples.rows, y, plan)
        if recipe.unlabelled:
            warn("--unlabelled has nothing to learn from: no label is blank.")
    model.thresholds, model.target = aim.thresholds(held), aim.outcome(held)
    return model, held if held.weights is None else replace(held, weights=held.w * model.row_weight)


def _update(
    path: str | Path | None, data: Source, label: Label | None, recipe: Recipe, reading: dict
) -> Model:
    if path is None:
        raise InputError("update=True needs the model's file as `output`.")
    with in_turn(path):
        model = open_model(path, recipe.encoder)
        recipe.check_agrees(model)
        if recipe.metric not in (Recipe.metric, model.metric):
            raise InputError(
                f"This model was trained for {model.metric}: fit a new one for {recipe.metric}."
            )
        _named(model.update(data, label, weight=recipe.weight, **reading), recipe).save(path)
    return model
