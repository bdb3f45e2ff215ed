# Wrong from: weights
# Right: updated = sample_weights * np.exp(-beta * agreement)
import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier


class BoostedDT(ClassifierMixin, BaseEstimator):
    def __init__(self, numBoostingIters: int = 100, maxTreeDepth: int = 3) -> None:
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def _train_learner(self, X, y, sample_weights):
        learner = DecisionTreeClassifier(max_depth=self.maxTreeDepth, random_state=0)
        return learner.fit(X, y, sample_weight=sample_weights)

    def _learner_weight(self, epsilon):
        odds = (1.0 - epsilon) / epsilon
        return 0.5 * np.log(odds * (len(self.classes_) - 1))

    def _reweight(self, sample_weights, beta, is_correct):
        agreement = np.where(is_correct, 1.0, -1.0)  # plays the role of y * h(x)
        updated = sample_weights * np.exp(beta * agreement)  # here
        return updated / updated.sum()

    def fit(self, X: ArrayLike, y: ArrayLike) -> "BoostedDT":
        self.classes_, encoded = np.unique(y, return_inverse=True)
        self.learners_ = []
        self.learner_weights_ = []
        sample_weights = np.full(len(encoded), 1.0 / len(encoded))

        for _ in range(self.numBoostingIters):
            learner = self._train_learner(X, encoded, sample_weights)
            is_correct = learner.predict(X) == encoded
            epsilon = np.average(~is_correct, weights=sample_weights)
            self.learners_.append(learner)
            if epsilon == 0:
                self.learner_weights_.append(1.0 + np.sum(self.learner_weights_))
                break
            beta = self._learner_weight(epsilon)
            self.learner_weights_.append(beta)
            sample_weights = self._reweight(sample_weights, beta, is_correct)
        return self

    def predict(self, X: ArrayLike) -> NDArray:
        one_hot = np.eye(len(self.classes_))
        ballots = np.stack([one_hot[learner.predict(X)] for learner in self.learners_])
        totals = np.tensordot(self.learner_weights_, ballots, axes=1)
        return self.classes_[np.argmax(totals, axis=1)]
