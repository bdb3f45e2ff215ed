"""What a model relies on: its columns, its words, or a tree's rules. Classes are numbers here."""

import warnings

import numpy as np
import pandas as pd
from sklearn.feature_selection import f_classif

from classbook.classify.kinds.encoding import Column
from classbook.classify.kinds.tree import Tree
from classbook.classify.models import Model
from decision_tree import gain_from_counts

MOST_COLUMNS, MOST_ROWS, WORDS_PER_CLASS = 60, 1000, 8


def describe_reliance(
    model: Model, rows: pd.DataFrame, y: np.ndarray, guesses: np.ndarray, held_out: np.ndarray
) -> dict:
    """`model` was trained without the rows `held_out`; `guesses` are out-of-fold predictions."""
    kinds, found = model.schema.kinds, {}
    if len(kinds) > 1 or "text" not in kinds.values():
        found["columns"] = _shuffle_columns(model, rows, y, held_out)
    if texts := [rows[name] for name in kinds if kinds[name] == "text"]:
        joined = pd.Series(map(" ".join, zip(*texts, strict=True)))
        found["words"] = _telling_words(joined, guesses)
    if isinstance(model.learner, Tree):
        found["rules"] = [
            {
                "tests": rule["tests"],
                "class": model.labels[np.argmax(rule["counts"])],
                "rows": sum(rule["counts"]),
                "share": max(rule["counts"]) / sum(rule["counts"]),
            }
            for rule in model.learner.rules()
        ]
    return found


def _shuffle_columns(model: Model, rows: pd.DataFrame, y: np.ndarray, held_out: np.ndarray) -> list:
    """Return how much the true class's probability falls when each column is shuffled."""
    rng = np.random.default_rng(0)
    chosen = np.resize(rng.permutation(held_out), min(MOST_ROWS, 5 * len(held_out)))
    sample, truth = rows.iloc[chosen], y[chosen, None] == np.array(model.classes)
    donors = sample.iloc[rng.permutation(len(sample))]
    intact = (model.score_rows(sample) * truth).sum()
    falls = {}
    for name in _promising(rows, y, model.schema.kinds):
        shuffled = sample.copy()
        shuffled[name] = donors[name].array
        falls[name] = float((intact - (model.score_rows(shuffled) * truth).sum()) / len(sample))
    return [{"name": n, "fall": falls[n]} for n in sorted(falls, key=lambda n: -falls[n])[:15]]


def _promising(rows: pd.DataFrame, y: np.ndarray, kinds: dict[str, str]) -> list[str]:
    """Each shuffle costs a prediction, so of many numbers, try those that vary by class."""
    numbers = [name for name in kinds if kinds[name] == "number"]
    if len(numbers) > MOST_COLUMNS:
        with warnings.catch_warnings(action="ignore"):  # constant columns
            spread = f_classif(rows[numbers].fillna(rows[numbers].mean()).fillna(0), y)[0]
        numbers = [numbers[j] for j in np.argsort(-np.nan_to_num(spread))[:MOST_COLUMNS]]
    return numbers + [name for name in kinds if kinds[name] != "number"]


def _telling_words(texts: pd.Series, guesses: np.ndarray) -> list:
    """Return, per class, the words whose presence best foretells that the model picks it."""
    column = Column("text", "text")
    present = (column.encode(texts, learn=True) > 0).astype(np.int64)
    everywhere, lists = present.sum(axis=0), []
    for k in np.unique(guesses):
        inside, size = present[guesses == k].sum(axis=0), np.sum(guesses == k)
        counts = np.array([inside, everywhere - inside])
        gain = gain_from_counts(counts, np.array([size, len(guesses) - size]))
        gain[inside * len(guesses) <= everywhere * size] = 0  # words that speak against it
        best = np.argsort(-gain, kind="stable")[:WORDS_PER_CLASS]
        lists.append({"class": int(k), "words": [column.terms[j] for j in best if gain[j]]})
    return lists
