"""How well a model does on new cases: rows held out of its training, or a test file."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.classify.labels import unused_name
from classbook.classify.model_file import MANIFEST
from classbook.classify.models import Model, open_model, read_for
from classbook.classify.output import check_ending, write_table
from classbook.classify.scoring.held_out import held_out_guesses
from classbook.classify.scoring.metrics import choose_classes
from classbook.classify.scoring.overlap import count_overlap
from classbook.classify.scoring.summary import summarise
from classbook.classify.training import Recipe, fit_recipe, train_and_score
from classbook.cluster import on_cluster
from classbook.datasets.examples import ALL, Examples, Label, read_all, read_training
from classbook.errors import InputError
from classbook.files import STANDARD_INPUT, check_outputs, write_whole
from classbook.reading.options import Reading
from classbook.reading.tables import Source, describe_source, files_read
from classbook.search.estimates import HeldOut


@dataclass(frozen=True)
class Answers:
    """A model's answers for labelled rows that it had not learned from."""

    model: Model
    classes: list  # the model's, then any that only the test rows have
    cells: pd.DataFrame  # the columns that were kept of those rows, by row number
    held: HeldOut
    guesses: NDArray
    method: dict


def evaluate(
    data: Source | Model,
    label: Label | None = None,
    model: str = "best",
    report: str | Path | None = None,
    *,
    test: Source | tuple[Source, Label] | None = None,
    errors: str | Path | None = None,
    group: str | None = None,
    time: str | None = None,
    metric: str = "accuracy",
    time_limit: float | None = None,
    encoder: str | None = None,
    scheduler: str | None = None,
    **reading: Any,
) -> dict:
    """Return the results as plain values. Each keyword is the flag of that name.

    `data` is what to train on or, with `test`, may be a model or its file. `test` may be (X, y).
    """
    recipe, options = Recipe(model, group, time, metric, time_limit, encoder), Reading(**reading)
    sources = data, test[0] if isinstance(test, tuple) else test
    check_outputs(
        [report, errors], (p for each in sources for p in files_read(each, options, filed=True))
    )
    check_ending(errors)
    if isinstance(test, str | Path) and str(test) != STANDARD_INPUT:
        Path(test).stat()  # a mistyped name should not cost the training
    keep = () if errors is None else ALL
    with on_cluster(scheduler):
        if test is None:
            answers = _try_held_out(data, label, recipe, options, keep)
        else:
            tested = _model_to_test(data, label, recipe, options)
            answers = _try_test(tested, *_test_and_label(test, data, label), options, keep)
    results = _results(answers, "a model" if isinstance(data, Model) else describe_source(data))
    if errors is not None:
        write_table(errors, _mistakes(answers))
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


def _try_held_out(
    data: Any, label: Label | None, recipe: Recipe, options: Reading, keep: Any
) -> Answers:
    if _is_model(data):
        raise InputError("To evaluate a saved model, give it labelled rows with --test FILE.")
    schema, batches = read_training(data, label, options, recipe.group, recipe.time, keep)
    examples = read_all(batches)
    if len(examples.rows) < 2:
        raise InputError("Cross-validation needs at least two rows.")
    model, held = train_and_score(schema, examples, recipe)
    method: dict = {"rows": len(examples.rows), "folds": held.folds}
    method |= {"group": recipe.group, "time": recipe.time}
    cells, guesses = examples.kept.iloc[held.positions], held_out_guesses(held, recipe.metric)
    return Answers(model, model.classes, cells, held, guesses, method)


def _model_to_test(data: Any, label: Label | None, recipe: Recipe, options: Reading) -> Model:
    if recipe.group is not None or recipe.time is not None:
        raise InputError("--group and --time make folds, and --test takes the place of folds.")
    if not _is_model(data):
        return fit_recipe(data, label, recipe, options)
    model = open_model(data, recipe.encoder)
    recipe.check_agrees(model)
    return model


def _test_and_label(test: Any, data: Any, label: Label | None) -> tuple[Source, Label]:
    """Return the test rows, and their labels or the label column; True for the model's own."""
    if isinstance(test, tuple):
        return test
    return test, label if _is_model(data) and label is not None else True


def _try_test(
    model: Model, test: Source, label: Label | None, options: Reading, keep: Any
) -> Answers:
    examples = read_all(read_for(model, test, options, label, keep))
    classes = model.classes + _new_classes(examples, model)
    p = model.score_rows(examples.rows)
    y, rows = pd.Index(classes).get_indexer(examples.labels), np.arange(len(p))
    held = HeldOut(rows, y, np.pad(p, [(0, 0), (0, len(classes) - p.shape[1])]), cases=rows)
    method: dict = {"rows": len(p), "test": describe_source(test)}
    method["overlap"] = count_overlap(model, examples.rows, describe_source(test))
    return Answers(model, classes, examples.kept, held, choose_classes(p, model.thresholds), method)


def _new_classes(examples: Examples, model: Model) -> list:
    new = sorted(set(examples.labels.tolist()) - set(model.classes))
    if new:
        warnings.warn(
            f"The model has never seen {len(new)} of the test labels, such as {new[0]!r}. "
            "Their rows count as mistakes.",
            stacklevel=2,
        )
    return new


def _results(answers: Answers, source: str) -> dict:
    model = answers.model
    results = {
        "data": source,
        "model": model.name,
        "label": model.schema.label,
        "columns": model.schema.kinds,
        "left_out": model.schema.left_out,
        "metric": model.metric,
        "thresholds": model.thresholds,
        **dict.fromkeys(("test", "overlap", "folds", "group", "time")) | answers.method,
        "scored": len(answers.guesses),
        **summarise(answers.held, answers.guesses, answers.classes),
    }
    if model.name == "best":
        results["leaderboard"] = model.learner.search.leaderboard_
    return results


def _mistakes(answers: Answers) -> pd.DataFrame:
    """Return the wrong rows, surest first: a wrong label in the data is likeliest there."""
    classes, y = np.array(answers.classes, dtype=object), answers.held.y
    confidence = answers.held.probabilities[np.arange(len(y)), answers.guesses]
    verdicts = {
        "row": answers.cells.index,
        "true": classes[y],
        "prediction": classes[answers.guesses],
        "probability": confidence,
    }
    table = pd.DataFrame({unused_name(n, answers.cells): cells for n, cells in verdicts.items()})
    table = table.join(answers.cells.reset_index(drop=True))
    wrong = np.flatnonzero(answers.guesses != y)
    return table.iloc[wrong[np.argsort(-confidence[wrong], kind="stable")]]
