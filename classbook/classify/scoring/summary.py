"""What predictions of known classes show, as plain values for JSON, a terminal or a PDF."""

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import precision_recall_curve

from classbook.classify.scoring.metrics import class_shares, measure, rarer_class
from classbook.search.estimates import HeldOut
from classbook.search.plan import METRICS

MOST_CONFUSED = 5
BANDS = 10  # of confidence, in the calibration figure
REJECTED_SHARES = np.linspace(0, 0.95, 39)
TOP_SHARES = np.r_[0.001, 0.002, 0.005, np.arange(1, 101) / 100]  # finer where a rare class is


def summarise(held: HeldOut, guesses: NDArray, classes: list) -> dict:
    """Score the held-out rows' probabilities, and the guesses that were made from them."""
    y, p = held.y, held.probabilities
    K, right = len(classes), guesses == y
    confusion = np.bincount(y * K + guesses, minlength=K * K).reshape(K, K)
    confidence = p[np.arange(len(y)), guesses]
    keys = {metric: metric for metric in METRICS} | {"balanced": "balanced_accuracy"}
    results = {
        **{key: _number(measure(metric, y, p, guesses)) for metric, key in keys.items()},
        "interval": held.estimate(guesses)[1],
        "baseline": float(np.bincount(y).max() / len(y)),
        "classes": classes,
        "per_class": _per_class(y, guesses, classes),
        "most_confused": _most_confused(confusion, classes),
        "confusion": confusion.tolist(),
        "calibration": _calibration(confidence, right),
        "rejection": _rejection(confidence, right),
    }
    if K == 2 and len(np.unique(y)) == 2:
        rare = rarer_class(y)
        results |= {"rarer_class": classes[rare], "ranking": _ranking(y == rare, p[:, rare])}
    return results


def _number(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


def _per_class(y: NDArray, guesses: NDArray, classes: list) -> list[dict]:
    precision, recall, f1 = class_shares(y, guesses, len(classes))
    return [
        {
            "class": label,
            "precision": _number(precision[k]),
            "recall": _number(recall[k]),
            "f1": _number(f1[k]),
            "rows": int(np.sum(y == k)),
        }
        for k, label in enumerate(classes)
    ]


def _most_confused(confusion: NDArray, classes: list) -> list[dict]:
    mistakes = confusion - np.diag(confusion.diagonal())
    worst = np.argsort(-mistakes, axis=None, kind="stable")[:MOST_CONFUSED]
    return [
        {"true": classes[i], "predicted": classes[j], "rows": int(mistakes[i, j])}
        for i, j in zip(*np.unravel_index(worst, mistakes.shape), strict=True)
        if mistakes[i, j]
    ]


def _calibration(confidence: NDArray, right: NDArray) -> list[dict]:
    band = np.minimum(confidence * BANDS, BANDS - 1).astype(int)
    return [
        {
            "confidence": float(confidence[band == b].mean()),
            "accuracy": float(right[band == b].mean()),
            "rows": int(np.sum(band == b)),
        }
        for b in np.unique(band)
    ]


def _rejection(confidence: NDArray, right: NDArray) -> list[dict]:
    """Rows of equal confidence are rejected together."""
    return [
        {
            "rejected": float(np.mean(confidence < level)),
            "accuracy": float(right[confidence >= level].mean()),
        }
        for level in np.unique(np.quantile(confidence, REJECTED_SHARES, method="lower"))
    ]


def _ranking(wanted: NDArray, probability: NDArray) -> list[dict]:
    """Return what is gained by acting on a top share of the rows, for growing shares."""
    precision, recall, thresholds = precision_recall_curve(wanted, probability)
    levels = np.unique(np.quantile(probability, 1 - TOP_SHARES, method="higher"))[::-1]
    return [
        {
            "threshold": float(thresholds[i]),
            "share": float(np.mean(probability >= thresholds[i])),
            "precision": float(precision[i]),
            "recall": float(recall[i]),
            "lift": float(precision[i] / wanted.mean()),
        }
        for i in np.searchsorted(thresholds, levels)
    ]
