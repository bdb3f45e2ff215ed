"""What `--model bayes` was in format 1. Such a model stays so when it is updated or saved."""

from typing import Any

import numpy as np
from scipy.special import softmax

from classbook.classify.learners.bernoulli import Bernoulli


class Multinomial(Bernoulli):
    """hw3's model, on the same columns and ranges as hw1's."""

    ALPHA = 0.1  # With a large vocabulary, add-one smoothing drowns the counts of small classes.

    def _amounts(self, counts: np.ndarray) -> np.ndarray:
        return counts

    def _finish(self, counts: np.ndarray) -> Any:
        """Return the d x K logarithms of each feature's probability in each class."""
        smoothed = counts + self.ALPHA
        return np.log(smoothed / smoothed.sum(axis=0))

    def _score(self, X: Any, model: Any) -> np.ndarray:
        return softmax(np.log(self.class_counts) + X @ model, axis=1)
