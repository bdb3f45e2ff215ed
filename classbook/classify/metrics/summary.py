"""Summaries of predictions against true labels, as plain values for JSON, a terminal or a PDF."""

from typing import cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.classify.metrics.intervals import Scored
from classbook.classify.metrics.measures import KEYS, class_totals, weighted_mean
from classbook.classify.metrics.thresholds import Curve
from classbook.classify.results import (
    CaseEstimate,
    ClassScores,
    ConfusedPair,
    Difference,
    RankingPoint,
    Results,
    Scores,
    Segment,
)
from classbook.decisions import decide
from classbook.search.estimates import HeldOut
from classbook.search.plan import BALANCED_METRICS

MAX_CONFUSED_PAIRS = 5
CALIBRATION_BINS = 10
REJECTED_SHARES = np.linspace(0, 0.95, 39)
# The steps are finer below 1%, for rare classes.
TOP_SHARES = np.r_[0.001, 0.002, 0.005, np.arange(1, 101) / 100]
RECALLS = np.arange(1, 51) / 50
MIN_SEGMENT_CASES = 30  # A segment with fewer cases is too small to judge.
MIN_CASES_OF_A_CLASS = 10  # So is one with fewer of either class, if the metric weighs them alike.


def scores(scored: Scored) -> Scores:
    """Return each metric's value, and its interval under "intervals"."""
    found = {key: scored.estimate(metric) for metric, key in KEYS.items()}
    intervals = {key: interval for key, (_, interval) in found.items()}
    values = {key: value for key, (value, _) in found.items()}
    return cast(Scores, {**values, "intervals": intervals})


def estimate(scored: Scored, case: str) -> CaseEstimate:
    """Return the estimate that a model stores. `case` says what it is for, as in "a new day"."""
    held = scored.held
    shares = np.bincount(held.y, held.w, held.probabilities.shape[1]) / held.w.sum()
    found: CaseEstimate = {"case": case, **scores(scored), "baseline": float(shares.max())}
    found["intervals"] = {key: ends and list(ends) for key, ends in found["intervals"].items()}
    found["beats_class_shares"] = scored.beats_the_class_shares()
    if (k := scored.positive) is not None:
        hits, chosen, rows = class_totals(held.y, scored.guesses, held.w, len(shares))
        found["precision"] = _share(hits[k], chosen[k])
        found["recall"] = _share(hits[k], rows[k])
        found["positive_share"] = float(shares[k])
    return found


def summarise(scored: Scored, classes: list, positive: int | None) -> Results:
    """Return every metric of the scored rows, with its interval, as the results hold them."""
    held = scored.held
    guesses = scored.guesses
    K = len(classes)
    y = held.y
    p = held.probabilities
    w = held.w
    confusion = _counts(np.bincount(y * K + guesses, w, K * K).reshape(K, K))
    confidence = p[np.arange(len(y)), guesses]
    right = guesses == y
    metrics = scores(scored)
    results: Results = {
        **metrics,
        "interval": metrics["intervals"]["accuracy"],
        "baseline": float(np.bincount(y, w).max() / w.sum()),
        "beats_class_shares": scored.beats_the_class_shares(),
        "classes": classes,
        "positive": None if positive is None else classes[positive],
        "per_class": _per_class(scored, classes),
        "most_confused": _most_confused(confusion, classes),
        "confusion": confusion.tolist(),
        "calibration": _calibration(confidence, right, w, "confidence", "accuracy"),
        "rejection": _rejection(confidence, right, w),
    }
    # `scored.positive` is set only with two classes, while the user may name a `positive` of many.
    if scored.positive is not None:
        results["f1_of"] = classes[scored.positive]
    if positive is not None and 0 < np.sum(y == positive) < len(y):
        bins = _calibration(p[:, positive], y == positive, w, "probability", "share")
        results |= {"ranking": _ranking(held, positive), "positive_calibration": bins}
    return results


def _cost(held: HeldOut, loss: NDArray) -> tuple[NDArray, float, NDArray]:
    """Return the actions of least expected loss, their mean cost, and each row's influence."""
    actions = decide(held.probabilities, loss)
    return actions, *weighted_mean(loss[actions, held.y], held.w)


def costs(held: HeldOut, names: list, loss: NDArray) -> Results:
    """Return the cost per row, how often each action is taken, and the best single action."""
    actions, cost, influence = _cost(held, loss)
    interval = _around(cost, Scored(held, actions), influence)
    constant = loss @ np.bincount(held.y, held.w, loss.shape[1]) / held.w.sum()
    counts = np.bincount(actions, minlength=len(names)).tolist()
    return {
        "cost": cost,
        "cost_interval": interval and (max(interval[0], float(loss.min())), interval[1]),
        "actions": [{"action": a, "rows": n} for a, n in zip(names, counts, strict=True)],
        "constant_cost": float(constant.min()),
        "constant_action": names[constant.argmin()],
    }


def cost_difference(new: HeldOut, old: HeldOut, loss: NDArray) -> Difference:
    """Return how much more a row costs under the new model than the old, with its interval."""
    actions, new_cost, new_influence = _cost(new, loss)
    _, old_cost, old_influence = _cost(old, loss)
    value = new_cost - old_cost
    interval = _around(value, Scored(new, actions), new_influence - old_influence)
    return {"value": value, "interval": interval}


def _around(value: float, scored: Scored, influence: NDArray) -> tuple[float, float] | None:
    if scored.has_one_case():
        return None
    margin = scored.margin(influence)
    return value - margin, value + margin


def difference(new: Scored, old: Scored) -> dict[str, Difference]:
    """Return the new model's metrics less the old one's, each with its interval."""
    pairs = {key: new.minus(old, metric) for metric, key in KEYS.items()}
    return {key: {"value": value, "interval": ends} for key, (value, ends) in pairs.items()}


def segments(scored: Scored, names: NDArray, metric: str) -> list[Segment]:
    """Return each segment's scores, the worst first."""
    found: list[Segment] = []
    places = pd.Series(names).groupby(names, sort=True).indices
    for name, rows in places.items():
        part = scored.part(rows)
        small = part.held.case_numbers.max() + 1 < MIN_SEGMENT_CASES
        if metric in BALANCED_METRICS and scored.positive is not None:
            small |= np.bincount(part.held.y, minlength=2)[:2].min() < MIN_CASES_OF_A_CLASS
        found.append({"value": name, "rows": len(rows), "too_small": bool(small), **scores(part)})
    key = KEYS[metric]
    sign = -1 if metric == "log_loss" else 1

    def goodness(segment: Segment) -> float:
        value = segment[key]
        return np.inf if value is None else sign * value

    return sorted(found, key=goodness)


def _counts(weights: NDArray) -> NDArray:
    return weights if (weights % 1).any() else weights.astype(int)


def _share(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def _per_class(scored: Scored, classes: list) -> list[ClassScores]:
    held = scored.held
    hits, chosen, rows = class_totals(held.y, scored.guesses, held.w, len(classes))
    return [
        {
            "class": label,
            "precision": _share(hits[k], chosen[k]),
            "recall": _share(hits[k], rows[k]),
            "f1": _share(2 * hits[k], chosen[k] + rows[k]),
            "rows": count,
        }
        for k, (label, count) in enumerate(zip(classes, _counts(rows).tolist(), strict=True))
    ]


def _most_confused(confusion: NDArray, classes: list) -> list[ConfusedPair]:
    mistakes = confusion - np.diag(confusion.diagonal())
    worst = np.argsort(-mistakes, axis=None, kind="stable")[:MAX_CONFUSED_PAIRS]
    return [
        {"true": classes[i], "predicted": classes[j], "rows": mistakes[i, j].item()}
        for i, j in zip(*np.unravel_index(worst, mistakes.shape), strict=True)
        if mistakes[i, j]
    ]


def _calibration(claimed: NDArray, true: NDArray, w: NDArray, *keys: str) -> list[dict[str, float]]:
    """Return bins of equal count. Rows of the same probability stay in one.

    The two `keys` name each bin's mean of `claimed` and its mean of `true`.
    """
    edges = np.quantile(
        claimed, np.arange(1, CALIBRATION_BINS) / CALIBRATION_BINS, method="inverted_cdf"
    )
    bins = np.searchsorted(edges, claimed)
    return [
        {
            key: weighted_mean(v[own], w[own])[0]
            for key, v in zip(keys, (claimed, true), strict=True)
        }
        | {"rows": int(own.sum())}
        for own in (bins == each for each in np.unique(bins))
    ]


def _rejection(confidence: NDArray, right: NDArray, w: NDArray) -> list[dict[str, float]]:
    """Rows of equal confidence are rejected together."""
    levels = np.unique(np.quantile(confidence, REJECTED_SHARES, method="lower"))
    return [
        {"rejected": float(w @ ~kept / w.sum()), "accuracy": float(w @ (right & kept) / (w @ kept))}
        for kept in (confidence >= level for level in levels)
    ]


def _ranking(held: HeldOut, positive: int) -> list[RankingPoint]:
    """Return what is gained by acting on a top share of the rows, for growing shares."""
    curve = Curve.of(held, positive)
    places = np.r_[np.searchsorted(curve.share, TOP_SHARES), np.searchsorted(curve.recall, RECALLS)]
    return [
        {
            "threshold": float(curve.levels[i]),
            "share": float(curve.share[i]),
            "precision": float(curve.precision[i]),
            "recall": float(curve.recall[i]),
            "lift": float(curve.precision[i] / curve.precision[-1]),
        }
        for i in np.unique(places)
    ]
