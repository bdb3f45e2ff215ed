"""The five metrics, and the thresholds that serve them. Classes are numbers from 0 here.

y holds n true classes, and p is their n x K probabilities.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

DECIDED = ("balanced", "f1")  # for these, the most probable class is not the best choice
TRIED_CUTS = 100
POWERS = np.linspace(0, 1.25, 11)  # of the priors: 0 ignores them, and 1 undoes them
CLOSE = 0.005  # scores nearer than this differ by the luck of a row or two
TINY = float(np.finfo(float).eps)  # stands for a probability of 0 in a logarithm or a divisor


def choose_classes(p: NDArray, thresholds: Sequence[float] | NDArray | None = None) -> NDArray:
    """Return the class whose probability is the largest multiple of its threshold.

    Thresholds sum to 1, so of two classes it is the one that passes its own.
    """
    return (p if thresholds is None else p / np.asarray(thresholds)).argmax(axis=1)


def choose_thresholds(metric: str, y: NDArray, p: NDArray) -> list[float] | None:
    """Return the thresholds that do best on held-out rows, or None if the metric needs none."""
    if metric not in DECIDED or len(np.unique(y)) < 2:
        return None
    candidates = _cuts(y, p) if p.shape[1] == 2 else _powers_of_priors(y, p.shape[1])
    scores = np.array([measure(metric, y, p, choose_classes(p, each)) for each in candidates])
    # The middle of a plateau holds up on new rows better than its highest bump.
    good = np.flatnonzero(scores >= scores.max() - CLOSE)
    return candidates[good[len(good) // 2]].tolist()


def measure(metric: str, y: NDArray, p: NDArray, guesses: NDArray) -> float:
    """Return the metric's value, which is NaN if the rows cannot show it."""
    if metric == "log_loss":
        return float(np.log(1 / p[np.arange(len(y)), y].clip(TINY)).mean())
    if metric == "auc":
        return _auc(y, p)
    if metric == "accuracy":
        return float(np.mean(guesses == y))
    K = p.shape[1]
    _, recall, f1 = class_shares(y, guesses, K)
    if metric == "balanced":
        return float(np.nanmean(recall))
    return float(f1[rarer_class(y)] if K == 2 else np.nanmean(f1))


def class_shares(y: NDArray, guesses: NDArray, K: int) -> tuple[NDArray, NDArray, NDArray]:
    """Return each class's precision, recall and F1, with NaN for a share of no rows."""
    found, chosen, rows = (np.bincount(each, minlength=K) for each in (y[guesses == y], guesses, y))
    with np.errstate(invalid="ignore"):
        return found / chosen, found / rows, 2 * found / (chosen + rows)


def rarer_class(y: NDArray) -> int:
    """Return the rarer of two classes. A tie goes to the second: 1, True, "yes"."""
    return int(y.mean() <= 0.5)


def _auc(y: NDArray, p: NDArray) -> float:
    """Return the area under the ROC curve of each class against the rest, averaged."""
    from sklearn.metrics import roc_auc_score  # slow to import, and predicting does not need it

    present = np.unique(y)
    if len(present) < 2:
        return np.nan
    return float(np.mean([roc_auc_score(y == k, p[:, k]) for k in present]))


def _cuts(y: NDArray, p: NDArray) -> NDArray:
    """Return pairs of thresholds. The best lies in a gap just under a row of the rarer class."""
    rare = rarer_class(y)
    levels = np.unique(np.r_[0, p[:, rare]])
    under = np.quantile(p[y == rare, rare], np.linspace(0, 1, TRIED_CUTS), method="lower")
    places = np.unique(np.searchsorted(levels, under))
    cuts = ((levels[places] + levels[np.maximum(places - 1, 0)]) / 2).clip(TINY, 1 - TINY)
    return np.column_stack([1 - cuts, cuts] if rare else [cuts, 1 - cuts])


def _powers_of_priors(y: NDArray, K: int) -> NDArray:
    """Return sets of thresholds with one free setting, as a setting per class would fit noise."""
    thresholds = np.bincount(y, minlength=K).clip(1) ** POWERS[:, None]
    return thresholds / thresholds.sum(axis=1, keepdims=True)
