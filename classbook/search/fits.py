"""One fit of one candidate, on as many rows as its time allows."""

import time
from dataclasses import dataclass, field

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.utils import gen_batches

from bestClassifier import FLOOR, class_scores, one_thread
from classbook.search.arrays.steps import Matrix
from classbook.search.folds import Folds
from classbook.search.plan import Plan

FIRST_ROWS = 100  # on which a candidate is first timed
MOST_GROWTH = 4  # from one sample to the next; a longer leap is too hard to predict
LEAST_GROWTH = 1.2  # a smaller gain in rows is not worth another fit
BATCH = 10_000  # rows scored at a time
TOO_SLOW = "too slow for the time limit"


@dataclass
class Fit:
    rows: int = 0  # that it trained on
    seconds: float = 0.0
    model: BaseEstimator = None
    scores: np.ndarray = field(default_factory=lambda: np.empty(0))  # of the test rows
    failure: str = ""


@dataclass
class Task:
    """Train on `train`, or on its first rows, and score `test` if there is one."""

    X: Matrix
    y: np.ndarray
    train: np.ndarray
    test: np.ndarray | None
    end: float = np.inf  # the time by which every candidate should be done
    settled: bool = False  # whether an earlier fold has shown how many rows there is time for

    def run(self, model: BaseEstimator, last: Fit, share: float, needed: bool) -> Fit:
        """Return the candidate's fit, within its `share` of the time that is left.

        A fit cannot be interrupted. So under a time limit it starts from as many rows as its
        `last` one had, and is repeated on more for as long as the next fit should end in time.
        One that is `needed` gets its first fit even if no time is left.
        """
        total, left = len(self.train), self.end - time.time()
        if self.end == np.inf:
            return self._fit(model, total)
        if self.settled:
            return self._fit(model, last.rows)
        deadline = time.time() + share * left
        if last.model is not None and self.test is None:
            fit = last  # a fold's model serves as the final one, if there is no time for better
        elif needed or left > last.seconds:
            fit = self._fit(model, last.rows or FIRST_ROWS)
        else:
            return Fit(failure=TOO_SLOW)
        while fit.rows < total:
            # Doubling the rows is taken to cost four times as much, as a kernel's would.
            affordable = np.sqrt(max(0, deadline - time.time()) / max(fit.seconds, 1e-6))
            rows = int(fit.rows * min(MOST_GROWTH, affordable))
            if rows < min(total, LEAST_GROWTH * fit.rows):
                break
            fit = self._fit(model, rows)
        return fit

    def _fit(self, model: BaseEstimator, rows: int) -> Fit:
        train = self.train if LEAST_GROWTH * rows > len(self.train) else self.train[:rows]
        fit, start = Fit(len(train)), time.time()
        try:
            with one_thread():
                fit.model = clone(model).fit(self.X[train], self.y[train])
                if self.test is not None:
                    fit.scores = self._scores(fit.model, self.test)
        except Exception as error:  # a candidate may fail in any way; the search goes on
            fit.failure = _reason(error)
        fit.seconds = time.time() - start
        if self.test is not None and self.end == np.inf:
            fit.model = None  # it will not be needed, and may be large
        return fit

    def _scores(self, model: BaseEstimator, test: np.ndarray) -> np.ndarray:
        K, batches = self.y.max() + 1, gen_batches(len(test), BATCH)
        scores = np.vstack([class_scores(model, self.X[test[batch]], K) for batch in batches])
        if not np.isfinite(scores).all():
            raise ValueError("its scores are not finite")
        return scores


def run_on_folds(model: BaseEstimator, X: Matrix, y: np.ndarray, plan: Plan, folds: Folds) -> Fit:
    """Fit a candidate that cross-validates itself. The scores are those of every fold, in turn."""
    try:
        fitted = clone(model).fit(X, y, plan=plan, folds=folds)
    except Exception as error:
        return Fit(failure=_reason(error))
    return Fit(len(y), model=fitted, scores=np.log(fitted.held_out_[1] + FLOOR))


def _reason(error: Exception) -> str:
    return f"failed: {type(error).__name__}: {error}".splitlines()[0]
