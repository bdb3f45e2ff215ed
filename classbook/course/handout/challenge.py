"""A fresh challenge from a labelled table, and the key that marks it."""

from pathlib import Path

import numpy as np
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from classbook.course.grading.key import Key
from classbook.course.grading.submission import PREDICTIONS
from classbook.datasets.challenge import Challenge
from classbook.errors import InputError
from classbook.reading.examples import read_examples
from classbook.reading.options import Reading

MOST_TRAINING_ROWS, MOST_TEST_ROWS = 2000, 6000  # the sizes of the course's own challenge


def challenge_from_table(path: Path, label: str | None, options: Reading) -> tuple[Challenge, list]:
    """Return a shuffled, stratified split with labels from 1, and the labels' original names."""
    schema, [(rows, labels)] = read_examples(path, label, options)
    for name, kind in schema.kinds.items():
        blank = rows[name].isna()
        if kind != "number" or blank.any():
            fault = f"is blank in row {blank.idxmax()}" if blank.any() else f"holds {kind} values"
            raise InputError(
                f"A challenge holds numbers only, and column {name!r} of {path} {fault}. "
                f"Mend it, or pass --column '{name}=ignore'."
            )
    names = sorted(set(labels), key=lambda name: (len(name) * name.isdigit(), name))
    y = np.array([names.index(name) + 1 for name in labels])
    counts = np.bincount(y)[1:]
    if len(y) < 20 or len(names) < 2 or counts.min() < 2:
        raise InputError(
            f"A challenge needs 20 rows, two classes, and two rows of each. {path} has {len(y)} "
            f"rows and {len(names)} classes, with {counts.min()} of {names[counts.argmin()]!r}."
        )
    train_size = min(len(y) // 2, MOST_TRAINING_ROWS)
    sizes = {"train_size": train_size, "test_size": min(len(y) - train_size, MOST_TEST_ROWS)}
    X, X_test, y, y_test = train_test_split(rows.to_numpy(), y, **sizes, stratify=y, random_state=0)
    return Challenge(X, y, X_test, y_test), names


def make_key(challenge: Challenge, source: str, names: list) -> Key:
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
        luck = 2 * np.sqrt(max(accuracy * (1 - accuracy), 0.03) / len(truth))
        return round(accuracy - max(0.01, float(luck)), 4)

    trees = DecisionTreeClassifier(max_depth=3)
    boosted = within_reach(AdaBoostClassifier(trees, n_estimators=100, random_state=0))
    best = within_reach(SVC(), KNeighborsClassifier(), RandomForestClassifier(random_state=0))
    return Key(
        source=source,
        class_names={str(number): str(name) for number, name in enumerate(names, 1)},
        baseline=float(np.bincount(truth).max() / len(truth)),
        full_marks=dict(zip(PREDICTIONS, (boosted, best), strict=True)),
        labels=truth.tolist(),
    )
