"""What `--model bayes` was in format 1. Such a model stays so when it is updated or saved."""

from typing import Any

import numpy as np

from classbook.classify.kinds.bayes import Bernoulli
from naiveBayes import OnlineNaiveBayes


class Multinomial(Bernoulli):
    """hw3's model, on the same columns and ranges as hw1's."""

    ALPHA = 0.1  # with a large vocabulary, add-one smoothing drowns the counts of small classes

    def _amounts(self, counts: np.ndarray) -> np.ndarray:
        return counts

    def _finish(self, counts: np.ndarray) -> Any:
        # Adding 1 to counts / alpha gives the same estimates as adding alpha to the counts.
        classes = np.arange(len(self.class_counts))
        return OnlineNaiveBayes.from_counts(classes, self.class_counts, counts / self.ALPHA)

    def _score(self, X: Any, model: Any) -> np.ndarray:
        return model.predict_proba(X)
