"""How well a model does on new cases: rows held out of its training, or a test file."""

from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

import pandas as pd

from classbook.classify.answers import Answers, Trial
from classbook.classify.losses import read_loss
from classbook.classify.model_file import MANIFEST
from classbook.classify.models import Model, open_model, positive_number
from classbook.classify.output import check_ending, write_table
from classbook.classify.recipe import Recipe
from classbook.classify.scoring import summary
from classbook.classify.training import fit_recipe
from classbook.cluster import on_cluster
from classbook.datasets.examples import Label
from classbook.errors import InputError
from classbook.files import STANDARD_INPUT, check_outputs, write_whole
from classbook.reading.options import Reading
from classbook.reading.tables import Source, describe_source, files_read


def evaluate(
    data: Source | Model,
    label: Label | None = None,
    model: str = "best",
    report: str | Path | None = None,
    *,
    test: Source | tuple[Source, Label] | None = None,
    against: Model | str | Path | None = None,
    by: str | None = None,
    loss: str | Path | pd.DataFrame | None = None,
    errors: str | Path | None = None,
    group: str | None = None,
    time: str | None = None,
    weight: str | None = None,
    positive: object = None,
    metric: str | None = None,
    precision: float | None = None,
    recall: float | None = None,
    encoder: str | None = None,
    unlabelled: bool = False,
    seed: int = 0,
    time_limit: float | None = None,
    scheduler: str | None = None,
    **reading: Any,
) -> dict:
    """Return the results as plain values. Each keyword is the flag of that name.

    `data` is what to train on or, with `test`, may be a model or its file. `test` may be (X, y).
    """
    recipe, options = Recipe.among(locals()), Reading.of(reading, evaluate)
    sources = data, test[0] if isinstance(test, tuple) else test
    read = (path for each in sources for path in files_read(each, options, filed=True))
    check_outputs([report, errors], chain([against, loss], read))
    check_ending(errors)
    for path in (test, loss):
        if isinstance(path, str | Path) and str(path) != STANDARD_INPUT:
            Path(path).stat()  # a mistyped name should not cost the training
    trial = Trial(recipe, options, by, errors is not None)
    with on_cluster(scheduler):
        answers, old = _answers(data, label, test, against, trial)

    results: dict = _facts(answers, data, recipe) | {"metric": metric or answers.model.metric}
    if loss is not None:
        actions, costs = read_loss(loss, answers.model.classes, options)
        answers, old = answers.by_loss(costs), old and old.by_loss(costs)
        results |= summary.costs(answers.held, actions, costs) | {"thresholds": None}
    chosen = positive_number(answers.model, positive)
    scored = answers.scored(chosen)
    results |= summary.summarise(scored, answers.classes, chosen)
    if old is not None:
        results["against"] = "the other model" if isinstance(against, Model) else str(against)
        results["difference"] = summary.difference(scored, old.scored(chosen))
        if loss is not None:
            results["difference"]["cost"] = summary.cost_difference(answers.held, old.held, costs)
    if by is not None:
        results["by"] = str(by)
        results["segments"] = summary.segments(scored, answers.segments(by), results["metric"])
    if errors is not None:
        write_table(errors, answers.mistakes())
    if report is not None:
        from classbook.classify.report import describe_reliance, evaluation_pdf

        results["relies_on"] = describe_reliance(answers.model)
        write_whole(report, evaluation_pdf(results))
    return results


def _is_model(data: object) -> bool:
    """Tell a model or its file from data, which may be a zip file too."""
    if isinstance(data, str | Path) and Path(data).is_file() and is_zipfile(data):
        with ZipFile(data) as archive:
            return MANIFEST in archive.namelist()
    return isinstance(data, Model)


def _answers(
    data: Any, label: Label | None, test: Any, against: Model | str | Path | None, trial: Trial
) -> tuple[Answers, Answers | None]:
    """Return the model's answers, and those of the one that it is compared with."""
    recipe, is_piped = trial.recipe, isinstance(test, str | Path) and str(test) == STANDARD_INPUT
    if against is not None and (test is None or is_piped):
        raise InputError("--against compares two models on the same rows: give a --test FILE.")
    if test is None:
        if _is_model(data):
            raise InputError("To evaluate a saved model, give it labelled rows with --test FILE.")
        return trial.held_out(data, label), None
    old = None if against is None else open_model(against, None)
    if not _is_model(data):
        model, label = fit_recipe(data, label, recipe, trial.options), None
    elif recipe.time is not None:
        raise InputError("--time makes folds, and --test takes the place of folds.")
    else:
        recipe.check_agrees(model := open_model(data, recipe.encoder))
    rows, labels = test if isinstance(test, tuple) else (test, True if label is None else label)
    answers = trial.tested(model, rows, labels)
    if old is None:
        return answers, None
    labels = model.schema.label if labels is True else labels
    return answers, replace(trial, keep_cells=False).tested(old, rows, labels).like(answers)


def _facts(answers: Answers, data: Any, recipe: Recipe) -> dict:
    model = answers.model
    facts = {
        "data": "a model" if isinstance(data, Model) else describe_source(data),
        "model": model.name,
        "label": model.schema.label,
        "columns": model.schema.kinds,
        "left_out": model.schema.left_out,
        "trained_for": model.metric,
        "decided_for": model.positive,
        "thresholds": model.thresholds,
        "target": model.target,
        "unlabelled": model.unlabelled,
        **dict.fromkeys(("test", "overlap", "folds", "time")) | answers.method,
        "group": recipe.group,
        "weight": recipe.weight,
        "scored": len(answers.guesses),
    }
    if model.name == "best":
        facts["leaderboard"] = model.learner.search.leaderboard_
    return facts
