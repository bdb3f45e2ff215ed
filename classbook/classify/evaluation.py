"""Cross-validating a whole model: its encoding, word selection and search all run in each fold."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.metrics import precision_recall_fscore_support

from classbook.classify.kinds.encoding import Encoding
from classbook.classify.models import Model
from classbook.classify.reliance import describe_reliance
from classbook.errors import InputError
from classbook.files import write_whole
from classbook.reading.examples import Schema, Source, read_examples
from classbook.reading.options import Reading
from classbook.search.estimates import wilson_interval
from classbook.search.folds import group_copies, make_folds

FOLDS = 5

log = logging.getLogger(__name__)


def evaluate(
    data: Source,
    label: str | None = None,
    model: str = "best",
    report: str | Path | None = None,
    **reading: Any,
) -> dict:
    """Return the cross-validated results as plain values, and write a PDF if `report` names one."""
    schema, batches = read_examples(data, label, Reading(**reading))
    [(rows, labels)] = batches
    classes, y = np.unique(labels, return_inverse=True)
    if len(y) < 2:
        raise InputError("Cross-validation needs at least two rows.")
    groups = _group_rows(rows, y, schema)
    folds = make_folds(y, groups, FOLDS, np.random.default_rng(0))

    jobs = (
        delayed(_one_fold)(model, schema, rows, y, train, test, keep_model=number == 0)
        for number, (train, test) in enumerate(folds)
    )
    # A search is parallel inside, so its folds take turns.
    outcomes = Parallel(1 if model == "best" else -1, return_as="generator")(jobs)
    probabilities, models = np.zeros((len(y), len(classes))), []
    for (_, test), (scores, fitted) in zip(folds, outcomes, strict=True):
        probabilities[test] = scores
        models.append(fitted)
        log.info("Fold %d of %d done", len(models), len(folds))

    results = {
        "data": "DataFrame" if isinstance(data, pd.DataFrame) else Path(data).resolve().name,
        "model": model,
        "label": schema.label,
        "rows": len(y),
        "columns": schema.kinds,
        "left_out": schema.left_out,
        "folds": len(folds),
        **_scores(probabilities, y, classes.tolist(), independent=int(groups.max()) + 1),
    }
    if model == "best":
        results["leaderboard"] = models[0].learner.search.leaderboard_
    if report is not None:
        from classbook.classify.report import evaluation_pdf

        guesses = probabilities.argmax(axis=1)
        results["relies_on"] = describe_reliance(models[0], rows, y, guesses, held_out=folds[0][1])
        write_whole(report, evaluation_pdf(results))
    return results


def _group_rows(rows: pd.DataFrame, y: np.ndarray, schema: Schema) -> np.ndarray:
    if "text" in schema.kinds.values():
        return group_copies(Encoding.learn(rows, schema.kinds)[1], y)
    codes = [c if schema.kinds[n] == "number" else pd.factorize(c)[0] for n, c in rows.items()]
    return group_copies(np.column_stack(codes).astype(float), y)


def _one_fold(
    name: str, schema: Schema, rows: pd.DataFrame, y: Any, train: Any, test: Any, keep_model: bool
) -> tuple[np.ndarray, Model | None]:
    model = Model(name, schema).learn([(rows.iloc[train], y[train])])
    scores = np.zeros((len(test), y.max() + 1))
    scores[:, model.classes] = model.score_rows(rows.iloc[test])
    return scores, model if keep_model else None


def _scores(probabilities: np.ndarray, y: np.ndarray, classes: list, independent: int) -> dict:
    K, guesses = len(classes), probabilities.argmax(axis=1)
    right, confidence = guesses == y, probabilities.max(axis=1)
    confusion = np.bincount(y * K + guesses, minlength=K * K).reshape(K, K)
    precision, recall, _, support = precision_recall_fscore_support(
        y, guesses, zero_division=np.nan
    )
    mistakes = confusion * (1 - np.eye(K, dtype=int))
    worst = np.unravel_index(np.argsort(-mistakes, axis=None, kind="stable")[:5], (K, K))
    band = np.minimum(confidence * 10, 9).astype(int)
    # Rows of equal confidence are rejected together.
    levels = np.unique(np.quantile(confidence, np.linspace(0, 0.95, 39), method="lower"))
    return {
        "accuracy": float(right.mean()),
        "interval": wilson_interval(float(right.mean()), independent),
        "baseline": float(support.max() / len(y)),
        "classes": classes,
        "per_class": [
            {"class": c, "precision": None if np.isnan(p) else p, "recall": r, "rows": int(n)}
            for c, p, r, n in zip(
                classes, precision.tolist(), recall.tolist(), support, strict=True
            )
        ],
        "most_confused": [
            {"true": classes[i], "predicted": classes[j], "rows": int(mistakes[i, j])}
            for i, j in zip(*worst, strict=True)
            if mistakes[i, j]
        ],
        "confusion": confusion.tolist(),
        "calibration": [
            {
                "confidence": float(confidence[band == b].mean()),
                "accuracy": float(right[band == b].mean()),
                "rows": int(np.sum(band == b)),
            }
            for b in np.unique(band)
        ],
        "rejection": [
            {
                "rejected": float(np.mean(confidence < level)),
                "accuracy": float(right[confidence >= level].mean()),
            }
            for level in levels
        ],
    }
