"""hw3's challenge: its two data files, its stand-in, and the form of its predictions."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from classbook.datasets.folder import all_or_none, data_folder, reading

TRAIN_FILE = "challengeTrainLabeled.dat"
TEST_FILE = "challengeTestUnlabeled.dat"


@dataclass
class Challenge:
    """n x d labelled rows, and the rows to predict."""

    X: np.ndarray
    y: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray | None = None  # The test labels are known only for the stand-in.
    stand_in: bool = False


def load_challenge(folder: str | Path | None = None) -> Challenge:
    """Read the course's two files, or return the stand-in if the folder has neither."""
    paths = all_or_none(data_folder(folder), (TRAIN_FILE, TEST_FILE))
    if not paths:
        return stand_in_challenge()
    with reading(paths[0]):
        train = _numbers(paths[0])
        if train.shape[1] < 2 or (train[:, -1] % 1).any():
            raise ValueError("each row must end in a whole-number label")
        if len(train) < 10 or np.ptp(train[:, -1]) == 0:
            raise ValueError("cross-validation needs at least 10 rows and two classes")
    with reading(paths[1]):
        test = _numbers(paths[1])
        if test.shape[1] != train.shape[1] - 1:
            raise ValueError(
                f"it has {test.shape[1]} columns, and {TRAIN_FILE} has "
                f"{train.shape[1] - 1} before its label"
            )
    return Challenge(train[:, :-1], train[:, -1].astype(int), test)


def stand_in_challenge() -> Challenge:
    """Return scikit-learn's digits 1 to 9, as 10 principal components, split in half."""
    from sklearn.datasets import load_digits
    from sklearn.decomposition import PCA
    from sklearn.model_selection import train_test_split

    X, y = load_digits(return_X_y=True)
    X, X_test, y, y_test = train_test_split(X[y > 0], y[y > 0], test_size=0.5, random_state=0)
    components = PCA(10, svd_solver="full").fit(X)
    return Challenge(components.transform(X), y, components.transform(X_test), y_test, True)


def predictions_line(labels: Iterable[Any]) -> str:
    """Return labels in the form that hw3 asks for: `1, 2, 1, 9`, on one line."""
    return ", ".join(map(str, labels)) + "\n"


def _numbers(path: Path) -> np.ndarray:
    lines = [line for line in path.read_text("utf-8-sig").splitlines() if line.strip(", \t")]
    if not lines:
        raise ValueError("it is empty")
    table = np.loadtxt(lines, delimiter=",", quotechar='"', ndmin=2)
    if not np.isfinite(table).all():
        row = np.argwhere(~np.isfinite(table))[0, 0] + 1
        raise ValueError(f"row {row} holds a value that is not a finite number")
    return table
