"""Training a model: reading, learning, and choosing its thresholds on held-out rows."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from classbook.classify.kinds import encoder_hint, new_learner, open_encoder
from classbook.classify.kinds.copies import find_copies
from classbook.classify.labels import find_positive
from classbook.classify.model_file import in_turn
from classbook.classify.models import Model, open_model, positive_number, with_progress
from classbook.classify.recipe import Recipe
from classbook.classify.scoring.held_out import hold_out
from classbook.classify.unlabelled import self_train
from classbook.cluster import on_cluster
from classbook.datasets.batches import WEIGHT
from classbook.datasets.examples import Examples, Label, read_all
from classbook.errors import InputError
from classbook.files import check_outputs
from classbook.reading.messages import warn
from classbook.reading.options import Reading
from classbook.reading.schema import Schema
from classbook.reading.tables import Source, files_read
from classbook.search.estimates import HeldOut
from classbook.search.plan import Plan

SELF_SCORING = ("best", "boost")  # their own folds give held-out probabilities for nothing
FINAL_SHARE = 0.3  # of a time limit goes to the others' model, and the rest to their folds
MOST_COUNTED, APART = 500_000, 0.9  # rows; and the share of the repeats that are no copies
TEACHER_SHARE = 0.1  # or to the first of the dozen models that self-training makes

log = logging.getLogger(__name__)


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
    examples = whole_table(schema, batches)
    if recipe.needs_scores:
        return train_and_score(schema, examples, recipe)[0]
    return train(schema, examples, recipe)


def whole_table(schema: Schema, batches: Iterator[Examples]) -> Examples:
    """A table of counts comes back as the rows that it counts. That is one with whole weights,
    whose rows would repeat without being taken for copies, so folds may part them."""
    examples = read_all(batches)
    w, n = examples.weights, len(examples.rows)
    if w is None or (w % 1).any() or not n < w.sum() <= MOST_COUNTED:
        return examples
    counted = examples.take(np.arange(n).repeat(w.astype(int)))
    cases = find_copies(counted.rows, schema.kinds, pd.factorize(counted.labels)[0]).max() + 1
    del counted.beside[WEIGHT]
    return counted if cases - n >= APART * (w.sum() - n) else examples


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
    plan = replace(recipe.plan(examples, share), positive=positive)
    return _named(model.learn([(examples.rows, examples.labels)], plan), recipe)


def train_and_score(schema: Schema, examples: Examples, recipe: Recipe) -> tuple[Model, HeldOut]:
    """Return a model with its thresholds, and the held-out probabilities that chose them."""
    share = 1 if recipe.model in SELF_SCORING else FINAL_SHARE
    others, y = examples.unlabelled, np.unique(examples.labels, return_inverse=True)[1]
    model = train(schema, examples, recipe, share if others is None else TEACHER_SHARE)
    aim = recipe.aim(model)
    plan = replace(recipe.plan(examples), positive=aim.positive)
    if others is not None:
        model, held = self_train(model, examples.rows, y, others, plan, aim)
    else:
        held = hold_out(model, examples.rows, y, plan)
        if recipe.unlabelled:
            warn("--unlabelled has nothing to learn from: no label is blank.")
    model.thresholds, model.target = aim.thresholds(held), aim.outcome(held)
    return model, held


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
        is_named = model.thresholds and recipe.positive is not None
        if is_named and positive_number(model, recipe.positive) != positive_number(model):
            raise InputError("This model's cut is for another class: fit a new one for --positive.")
        _named(model.update(data, label, weight=recipe.weight, **reading), recipe).save(path)
    return model
