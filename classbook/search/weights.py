"""How much say each model has in a mixture, and what the metric makes of that mixture."""

import numpy as np
from scipy import optimize
from scipy.special import log_softmax, softmax

from classbook.search.arrays.stored import TINY

CLASS_BLIND = ("balanced", "f1", "auc")  # metrics in which a rare class counts as much as any
BY_LOG_LOSS = ("log_loss", "auc")  # and those that care about probabilities near 0 and 1
PRIOR_ROWS = 0.5  # each model's head start, which spreads the weight where rows cannot choose
LEAST_WEIGHT = 0.04  # a lighter member is not worth training and storing


class Loss:
    """The loss of a mixture of m models' probabilities (m x n x K), as a function of its weights.

    Metrics that count right answers use the Brier score, which a few sure mistakes cannot
    dominate. Row i stands for `counts[i]` rows.
    """

    def __init__(
        self, probabilities: np.ndarray, y: np.ndarray, counts: np.ndarray, metric: str
    ) -> None:
        m, n, K = probabilities.shape
        if metric in CLASS_BLIND:  # judge the models as if the classes were equally common
            sizes = np.bincount(y, counts, K).clip(min=1)
            probabilities = probabilities / sizes
            probabilities /= probabilities.sum(axis=2, keepdims=True)
            counts = counts / sizes[y] * counts.sum() / len(np.unique(y))
        self.metric, self.counts = metric, counts
        self.likelihood = probabilities[:, np.arange(n), y] + TINY
        errors = (probabilities - (y[:, None] == np.arange(K))) * np.sqrt(counts)[:, None]
        # Doubled, since a Brier score is about half the log loss of the same predictions.
        self.products = 2 * errors.reshape(m, -1) @ errors.reshape(m, -1).T

    def __call__(self, weights: np.ndarray) -> float:
        return self._with_gradient(weights)[0]

    def best_weights(self, among: np.ndarray | None = None) -> np.ndarray:
        """Return the weights with the least loss. Light members, and any not `among`, get 0."""
        kept = np.arange(len(self.products)) if among is None else among
        while True:
            weights = self._minimise(kept)
            light = np.count_nonzero(weights < min(LEAST_WEIGHT, weights.max()))
            if not light:
                return self._spread(weights, kept)
            # Only half of them go at a time: models that are alike may share a large weight.
            kept = kept[np.argsort(weights, kind="stable")[(light + 1) // 2 :]]

    def _with_gradient(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
        if self.metric in BY_LOG_LOSS:
            mixture = weights @ self.likelihood
            return -self.counts @ np.log(mixture), -self.likelihood @ (self.counts / mixture)
        return weights @ self.products @ weights, 2 * self.products @ weights

    def _minimise(self, kept: np.ndarray) -> np.ndarray:
        """The weights are a softmax, so that they stay positive and sum to 1."""

        def penalised(logits: np.ndarray) -> tuple[float, np.ndarray]:
            weights = softmax(logits)
            loss, gradient = self._with_gradient(self._spread(weights, kept))
            pull = weights * gradient[kept] - PRIOR_ROWS
            return loss - PRIOR_ROWS * log_softmax(logits).sum(), pull - weights * pull.sum()

        start = np.zeros(len(kept))
        return softmax(optimize.minimize(penalised, start, jac=True, method="L-BFGS-B", tol=1e-7).x)

    def _spread(self, weights: np.ndarray, kept: np.ndarray) -> np.ndarray:
        return np.bincount(kept, weights, len(self.products))
