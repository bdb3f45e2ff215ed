"""A fresh challenge from a labelled table, and what marks it."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from classbook.classify.validation.coded import code_columns
from classbook.classify.validation.restating import without_restating_columns
from classbook.datasets.challenge import Challenge
from classbook.errors import InputError
from classbook.reading.examples import read_all, read_new, read_training
from classbook.reading.options import Reading
from classbook.reading.schema import Schema

from marking import PREDICTIONS, Marker

# These are the sizes of the course's own challenge.
MAX_TRAINING_ROWS = 2000
MAX_TEST_ROWS = 6000


def challenge_from_table(
    path: Path, label: str | None, options: Reading, test_path: Path | None = None
) -> tuple[Challenge, list]:
    """Return a challenge with labels from 1, and the labels' original names.

    One table is shuffled and split by class. With a second, both stay as they are.
    """
    schema, [examples] = read_training(path, label, options)
    X = _numbers(examples.rows, schema, path)
    labels = examples.labels
    # Numbers are put in order of size, so that "2" comes before "10".
    names = sorted(set(labels), key=lambda name: (len(name) if name.isdigit() else 0, name))
    y = np.array([names.index(name) + 1 for name in labels])
    counts = np.bincount(y)[1:]
    if len(y) < 20 or len(names) < 2 or counts.min() < 2:
        raise InputError(
            f"A challenge needs 20 rows, two classes, and two rows of each. {path} has {len(y)} "
            f"rows and {len(names)} classes, with {counts.min()} of {names[counts.argmin()]!r}."
        )
    columns = code_columns(examples.rows, schema)
    if findings := without_restating_columns(schema, columns, y - 1, examples.insisted)[1]:
        name = findings[0].columns[0]
        raise InputError(
            f"Column {name!r} of {path} restates the label, and would give students the answers. "
            f"Pass --column '{name}=ignore', or =number to keep it."
        )
    if test_path:
        return Challenge(X, y, *_test_rows(test_path, schema, options, names)), names
    train_size = min(len(y) // 2, MAX_TRAINING_ROWS)
    sizes = {"train_size": train_size, "test_size": min(len(y) - train_size, MAX_TEST_ROWS)}
    X, X_test, y, y_test = train_test_split(X, y, **sizes, stratify=y, random_state=0)
    return Challenge(X, y, X_test, y_test), names


def _numbers(rows: pd.DataFrame, schema: Schema, path: Path) -> np.ndarray:
    for name, kind in schema.kinds.items():
        blank = rows[name].isna()
        if kind != "number" or blank.any():
            fault = f"is blank in row {blank.idxmax()}" if blank.any() else f"holds {kind} values"
            raise InputError(
                f"A challenge holds numbers only, and column {name!r} of {path} {fault}. "
                f"Mend it, or pass --column '{name}=ignore'."
            )
    return rows[list(schema.kinds)].to_numpy()


def _test_rows(
    path: Path, schema: Schema, options: Reading, names: list
) -> tuple[np.ndarray, np.ndarray]:
    examples = read_all(read_new(path, schema, options, schema.label, classes=names))
    labels = examples.labels.tolist()
    if unknown := sorted(set(labels) - set(names)):
        raise InputError(f"{path} has the label {unknown[0]!r}, which no training row has.")
    y = np.array([names.index(name) + 1 for name in labels])
    if np.count_nonzero(np.diff(y)) < len(set(labels)):
        warnings.warn(f"{path} is sorted by label, which gives the answers away.", stacklevel=2)
    return _numbers(examples.rows, schema, path), y


def make_marker(challenge: Challenge, source: str, names: list) -> Marker:
    """Set full marks a little under what plain, untuned solutions reach on this test set."""
    truth = np.asarray(challenge.y_test)

    def within_reach(*models: object) -> float:
        scores = [
            make_pipeline(StandardScaler(), model)
            .fit(challenge.X, challenge.y)
            .score(challenge.X_test, truth)
            for model in models
        ]
        accuracy = float(np.median(scores))
        # The variance has a floor, so that a near-perfect score still gets a margin.
        luck = 2 * np.sqrt(max(accuracy * (1 - accuracy), 0.03) / len(truth))
        return round(accuracy - max(0.01, float(luck)), 4)

    trees = DecisionTreeClassifier(max_depth=3)
    boosted = within_reach(AdaBoostClassifier(trees, n_estimators=100, random_state=0))
    best = within_reach(SVC(), KNeighborsClassifier(), RandomForestClassifier(random_state=0))
    baseline = float(np.bincount(truth).max() / len(truth))
    if min(boosted, best) <= baseline:
        warnings.warn(
            f"Plain models hardly beat the commonest class ({baseline:.1%}) on this challenge, "
            "so its accuracy will say little about a student's work.",
            stacklevel=2,
        )
    return Marker(
        source=source,
        class_names={str(number): str(name) for number, name in enumerate(names, 1)},
        baseline=baseline,
        full_marks=dict(zip(PREDICTIONS, (boosted, best), strict=True)),
        labels=truth.tolist(),
    )
