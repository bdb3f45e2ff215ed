"""The five metrics, each with every row's influence on it. Classes are numbers from 0 here.

y holds n true classes, p is their n x K probabilities, and w their weights. A row's influence is
how far the metric moves as that row gains weight. Resampling the rows moves the metric by the
sum of the influences that were drawn, so they give its variance without any being drawn.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from classbook.classify.results import MetricKey

KEYS: dict[str, MetricKey] = {  # Each metric has this key in the results.
    "accuracy": "accuracy",
    "balanced": "balanced_accuracy",
    "f1": "f1",
    "auc": "auc",
    "log_loss": "log_loss",
}
NAMES = {key: key.replace("_", " ") for key in KEYS.values()}
NAMES |= {"f1": "F1", "auc": "AUC"}
TINY = float(np.finfo(float).eps)  # This stands for a probability of 0 in a logarithm or a divisor.

# This is a value, which is NaN if the rows cannot show it, and each row's influence on it.
Measured = tuple[float, NDArray]


def format_score(key: str, value: float | None, sign: str = "") -> str:
    """Return a metric's value, or a cost, as it is shown to a person."""
    form = "z.1%" if "accuracy" in key else "z.4g" if key == "cost" else "z.3f"
    return "-" if value is None else format(value, sign + form)


def choose_classes(p: NDArray, thresholds: Sequence[float] | NDArray | None = None) -> NDArray:
    """Return the class whose probability is the largest multiple of its threshold.

    Thresholds sum to 1, so of two classes it is the one that passes its own.
    """
    return (p if thresholds is None else p / np.asarray(thresholds)).argmax(axis=1)


def positive_class(y: NDArray, named: int | None) -> int | None:
    """Of two classes, return the one named or else the rarer. A tie goes to 1, True or "yes".

    With more classes, return None.
    """
    if y.max() != 1:
        return None
    return int(y.mean() <= 0.5) if named is None else named


def measure(
    metric: str,
    y: NDArray,
    p: NDArray,
    guesses: NDArray,
    w: NDArray | None = None,
    positive: int | None = None,
) -> Measured:
    """F1 is the `positive` class's if one is given, and otherwise the mean of the classes'."""
    w = np.ones(len(y)) if w is None else w
    right = guesses == y
    if metric == "accuracy":
        return weighted_mean(right, w)
    if metric == "log_loss":
        return weighted_mean(np.log(1 / p[np.arange(len(y)), y].clip(TINY)), w)
    if metric == "auc":
        return _auc(y, p, w)
    if metric == "balanced":
        return _balanced_accuracy(y, guesses, w, p.shape[1])
    return _f1(y, guesses, w, p.shape[1], positive)


def _balanced_accuracy(y: NDArray, guesses: NDArray, w: NDArray, K: int) -> Measured:
    true_positives, _, support = class_totals(y, guesses, w, K)
    recall = true_positives / support.clip(TINY)
    n_present = np.count_nonzero(support)
    influence = w * ((guesses == y) - recall[y]) / support[y] / n_present
    return float(recall.sum() / n_present), influence


def _f1(y: NDArray, guesses: NDArray, w: NDArray, K: int, positive: int | None) -> Measured:
    """A class's F1 is 2 TP / T, where T is its predicted weight plus its support.

    A row's influence is the derivative by its weight, (2 dTP - F1 dT) / T. The row adds to T in its
    true class and in its predicted one, and to TP if those are the same.
    """
    true_positives, predicted, support = class_totals(y, guesses, w, K)
    totals = predicted + support
    is_counted = (totals > 0) & (positive is None or np.arange(len(totals)) == positive)
    if not is_counted.any():
        return np.nan, 0 * w
    f1 = 2 * true_positives / totals.clip(TINY)
    rate = is_counted / totals.clip(TINY) / is_counted.sum()
    in_true_class = (2 * (guesses == y) - f1[y]) * rate[y]
    in_predicted_class = -(f1 * rate)[guesses]
    return float(f1[is_counted].mean()), w * (in_true_class + in_predicted_class)


def weighted_mean(values: NDArray, w: NDArray) -> Measured:
    """Return the mean of n values under the weights w, and each row's influence on it."""
    mean = float(np.average(values, weights=w))
    return mean, w * (values - mean) / w.sum()


def class_totals(y: NDArray, guesses: NDArray, w: NDArray, K: int) -> tuple[NDArray, ...]:
    """Return each class's true positives, predictions and support, all as sums of weights."""
    return np.bincount(y, w * (guesses == y), K), np.bincount(guesses, w, K), np.bincount(y, w, K)


def _auc(y: NDArray, p: NDArray, w: NDArray) -> Measured:
    """Return the area under the ROC curve of each class against the rest, averaged.

    That is the mean, over either side's rows, of the share of the other side that a row is rightly
    ranked against (DeLong et al., 1988).
    """
    present = np.unique(y)
    areas = []
    influence = np.zeros(len(y))
    if len(present) < 2:
        return np.nan, influence
    for k in present[1:] if p.shape[1] == 2 else present:
        level = np.unique(p[:, k], return_inverse=True)[1]
        own = y == k
        ours, theirs = (np.bincount(level, w * side) / (w @ side) for side in (own, ~own))
        # At each level, these are the share of the other classes that scores lower, and the share
        # of class k that scores higher. A tie counts half.
        below = theirs.cumsum() - theirs / 2
        above = 1 - ours.cumsum() + ours / 2
        areas.append(area := min(1.0, float(ours @ below)))
        influence += w * np.where(
            own, (below[level] - area) / (w @ own), (above[level] - area) / (w @ ~own)
        )
    return float(np.mean(areas)), influence / len(areas)
