"""The benchmarks' data: the numeric, mixed and large tables, and how they are split."""

from pathlib import Path

import numpy as np
import pandas as pd

from classbook.datasets.challenge import TRAIN_FILE
from classbook.datasets.folder import data_folder

TABLES = (
    "dna",
    "glass",
    "ionosphere",
    "letter",
    "satellite",
    "shuttle",
    "sonar",
    "spam",
    "vehicle",
)
SUITE = ("challenge", *TABLES)
MIXED = ("attrition", "churn", "credit", "loans", "mortgage", "remote", "vote")
LARGE = ("diamonds", "flights", "lectures")
Split = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]  # X, y, X_test, y_test


def data_file(name: str) -> Path:
    path = data_folder() / name
    if not path.exists():
        raise SystemExit(f"{path} is missing: see data/README.md, and set CLASSBOOK_DATA.")
    return path


def load(name: str) -> tuple[np.ndarray, np.ndarray]:
    path = data_file(TRAIN_FILE if name == "challenge" else f"tables/{name}.csv")
    table = pd.read_csv(path, header=None if name == "challenge" else 0)
    return table.iloc[:, :-1].to_numpy(float), pd.factorize(table.iloc[:, -1], sort=True)[0]


def split(name: str, seed: int) -> Split:
    """Shuffle, train on two thirds (at most 2,000 rows), and test on up to 6,000 of the rest."""
    X, y = load(name)
    order = np.random.default_rng(seed).permutation(len(y))
    train, rest = np.split(order, [min(2000, 2 * len(y) // 3)])
    return X[train], y[train], X[rest[:6000]], y[rest[:6000]]


def synthetic(rows: int, test_rows: int = 20_000) -> Split:
    """Return 20 columns and 9 classes."""
    from sklearn.datasets import make_classification

    X, y = make_classification(rows + test_rows, 20, n_informative=12, n_classes=9, random_state=0)
    return X[:rows], y[:rows], X[rows:], y[rows:]


def mixed_split(name: str, seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Shuffle a mixed table, train on two thirds (at most 3,000 rows), and test on the rest."""
    table = _shuffled(f"mixed/{name}.csv", seed)
    size = min(3000, 2 * len(table) // 3)
    return table[:size], table[size:]


def large_split(name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Shuffle a large table, train on four fifths, and test on the rest."""
    table = _shuffled(f"large/{name}.csv.xz")
    return table[: 4 * len(table) // 5], table[4 * len(table) // 5 :]


def _shuffled(name: str, seed: int = 0) -> pd.DataFrame:
    table = pd.read_csv(data_file(name))
    return table.iloc[np.random.default_rng(seed).permutation(len(table))].reset_index(drop=True)
