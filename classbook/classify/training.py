"""Training a model: reading, learning, and choosing its thresholds on held-out rows."""

import logging
from dataclasses import dataclass, field, replace
from pathlib import Path
from time import monotonic
from typing import Any

import numpy as np

from classbook.classify.kinds import ONLINE, encoder_hint, new_learner, open_encoder
from classbook.classify.model_file import in_turn
from classbook.classify.models import Model, open_model, with_progress
from classbook.classify.scoring.held_out import hold_out
from classbook.classify.scoring.metrics import DECIDED, choose_thresholds
from classbook.cluster import on_cluster
from classbook.datasets.examples import Examples, Label, read_all, read_training
from classbook.errors import InputError
from classbook.files import check_outputs
from classbook.reading.options import Reading
from classbook.reading.schema import Schema
from classbook.reading.tables import Source, files_read
from classbook.search.estimates import HeldOut
from classbook.search.plan import METRICS, Plan

SELF_SCORING = ("best", "boost")  # their own folds give held-out probabilities for nothing
FINAL_SHARE = 0.3  # of a time limit goes to the others' model, and the rest to their folds
LEAST_SHARE = 0.1  # of a time limit is left for learning, however long the reading took

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Recipe:
    """The flags that say how to train. The time limit runs from the moment that this is made."""

    model: str = "best"
    group: str | None = None
    time: str | None = None
    metric: str = "accuracy"
    time_limit: float | None = None
    encoder: str | None = None
    started: float = field(default_factory=monotonic, compare=False)

    def __post_init__(self) -> None:
        if self.metric not in METRICS:
            raise InputError(f"--metric can be {', '.join(METRICS)}, but not {self.metric!r}.")
        if self.time_limit is not None and not self.time_limit > 0:
            raise InputError(f"--time-limit must be above 0 seconds, not {self.time_limit}.")
        if self.group is not None and self.time is not None:
            raise InputError("Pass --group or --time, not both: each makes the folds its own way.")

    @property
    def streams(self) -> bool:
        """Whether the rows can be learned a batch at a time, and then forgotten."""
        whole = self.group, self.time, self.encoder
        return self.model in ONLINE and self.metric not in DECIDED and whole == (None,) * 3

    def check_agrees(self, model: Model) -> None:
        """Refuse flags that ask a trained model to be another one."""
        if self.model not in (Recipe.model, model.name):
            raise InputError(f"This is a {model.name} model, not {self.model}.")
        if self.metric not in (Recipe.metric, model.metric):
            raise InputError(
                f"This model was trained for {model.metric}: fit a new one for {self.metric}."
            )

    def plan(self, examples: Examples, share: float = 1.0) -> Plan:
        """Return the plan for a fit that may take a share of the time that is left."""
        plan = Plan(examples.groups, examples.times, self.metric)
        if self.time_limit is None:
            return plan
        left = self.time_limit - (monotonic() - self.started)
        return replace(plan, time_limit=share * max(left, LEAST_SHARE * self.time_limit))


def fit(
    data: Source,
    label: Label | None = None,
    model: str = "best",
    *,
    group: str | None = None,
    time: str | None = None,
    metric: str = "accuracy",
    time_limit: float | None = None,
    encoder: str | None = None,
    output: str | Path | None = None,
    update: bool = False,
    scheduler: str | None = None,
    **reading: Any,
) -> Model:
    """Train a model. `label` names the column to predict, or holds the labels themselves.

    Each keyword is the `classbook fit` flag of that name.
    """
    recipe, options = Recipe(model, group, time, metric, time_limit, encoder), Reading(**reading)
    check_outputs([output], files_read(data, options, filed=True))
    if update:
        return _update(output, data, label, recipe, reading)
    with on_cluster(scheduler):
        trained = fit_recipe(data, label, recipe, options)
    if output is not None:
        trained.save(output)
    return trained


def fit_recipe(data: Source, label: Label | None, recipe: Recipe, options: Reading) -> Model:
    """Read the data, and learn from it a batch at a time if the kind of model can."""
    schema, batches = read_training(
        data, label, options, recipe.group, recipe.time, stream=recipe.streams
    )
    if recipe.streams:
        pairs = ((batch.rows, batch.labels) for batch in with_progress(batches, "Learning"))
        return Model(recipe.model, schema).learn(pairs, Plan(metric=recipe.metric))
    if recipe.metric in DECIDED:
        return train_and_score(schema, read_all(batches), recipe)[0]
    return train(schema, read_all(batches), recipe)


def train(schema: Schema, examples: Examples, recipe: Recipe, share: float = 1.0) -> Model:
    """Return a model of all the examples, learned in a share of the time that is left."""
    encoder = open_encoder(recipe.encoder, recipe.model, schema.kinds)
    if encoder is None and (hint := encoder_hint(recipe.model, schema.kinds, examples.rows)):
        log.info("%s", hint)
    model = Model(recipe.model, schema, new_learner(recipe.model, schema.kinds, encoder))
    return model.learn([(examples.rows, examples.labels)], recipe.plan(examples, share))


def train_and_score(schema: Schema, examples: Examples, recipe: Recipe) -> tuple[Model, HeldOut]:
    """Return a model with its thresholds, and the held-out probabilities that chose them."""
    model = train(schema, examples, recipe, 1 if recipe.model in SELF_SCORING else FINAL_SHARE)
    y = np.unique(examples.labels, return_inverse=True)[1]
    held = hold_out(model, examples.rows, y, recipe.plan(examples))
    model.thresholds = choose_thresholds(recipe.metric, held.y, held.probabilities)
    return model, held


def _update(
    path: str | Path | None, data: Source, label: Label | None, recipe: Recipe, reading: dict
) -> Model:
    if path is None:
        raise InputError("update=True needs the model's file as `output`.")
    with in_turn(path):
        model = open_model(path, recipe.encoder)
        recipe.check_agrees(model)
        model.update(data, label, **reading).save(path)
    return model
