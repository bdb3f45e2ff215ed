"""One fit of a candidate, on as many rows as its time allows."""

import time
from dataclasses import dataclass, replace

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.utils import gen_batches

from bestClassifier import class_scores
from classbook.fast.thread_pools import one_thread
from classbook.search.fits import CandidateFit, FitContext, Inputs, StepLearner
from classbook.search.folds import MIN_GROWTH, growing_samples

PILOT_ROWS = 100  # Under a time limit, a candidate is first timed on this many rows.
BATCH_ROWS = 10_000  # This many rows are scored at a time, which bounds the memory.
TOO_SLOW = "too slow for the time limit"


@dataclass
class FitTask:
    """Train on `train`, or on its first rows, and score `test`, which a final fit leaves empty."""

    y: np.ndarray
    train: np.ndarray
    test: np.ndarray
    end: float = np.inf  # Every candidate should be done by this time.
    fold: int = 0  # This is the fold's number. It is 0 for a screening and for a final fit too.
    strict: bool = False  # A failure is raised, and not just noted.

    def run(
        self, model: BaseEstimator, inputs: Inputs, last: CandidateFit, share: float, needed: bool
    ) -> CandidateFit:
        """Return the candidate's fit, within its `share` of the time that is left.

        With no time limit, it is one fit on all of `train`. With one, the first fold and the final
        fit try growing samples while time lasts, starting from the size of the `last` fit. Later
        folds keep that size. A candidate that is `needed` gets one fit even if no time is left.
        """
        left = self.end - time.time()
        deadline = time.time() + share * left

        def fit_on(rows: int) -> CandidateFit:
            earlier = getattr(last.model, "step_", None)
            context = FitContext(int(self.y.max()) + 1, None, earlier, deadline, self.fold)
            return self._fit(model, inputs, rows, context)

        if self.end == np.inf:
            return fit_on(len(self.train))
        if self.fold:
            return fit_on(last.rows)
        # A fold's model serves as the final one, if there is no time for a better one.
        is_final = last.model is not None and not len(self.test)
        if not (is_final or needed or left > last.seconds):
            return CandidateFit(failure=TOO_SLOW)
        fit = last
        seconds = last.seconds if is_final else None
        first = last.rows or PILOT_ROWS
        for rows in growing_samples(first, len(self.train), deadline, seconds=seconds):
            fit = fit_on(rows)
        return fit

    def _fit(
        self, model: BaseEstimator, inputs: Inputs, rows: int, context: FitContext
    ) -> CandidateFit:
        train = self.train if MIN_GROWTH * rows > len(self.train) else self.train[:rows]
        fit = CandidateFit(len(train))
        start = time.time()
        try:
            with one_thread():
                X, X_test = inputs.split(train, self.test)
                if isinstance(model, StepLearner):
                    held_out = (X_test, self.y[self.test]) if len(self.test) else None
                    fit.model = clone(model).fit(
                        X, self.y[train], replace(context, held_out=held_out)
                    )
                else:
                    fit.model = clone(model).fit(X, self.y[train])
                if len(self.test):
                    batches = (X_test[batch] for batch in gen_batches(len(self.test), BATCH_ROWS))
                    fit.scores = np.vstack([class_scores(fit.model, Z, context.K) for Z in batches])
            if not np.isfinite(fit.scores).all():
                raise ValueError("its scores are not finite")
        except Exception as error:  # A candidate may fail in any way, and the search goes on.
            if self.strict:
                raise
            fit.failure = f"failed: {type(error).__name__}: {error}".splitlines()[0]
        fit.seconds = time.time() - start
        return fit
