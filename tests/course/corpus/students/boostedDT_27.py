# mistakes: k-is-max-label
import numpy as np
from sklearn.preprocessing import LabelEncoder
from sklearn.tree import DecisionTreeClassifier


class BoostedDT:
    """Multi-class AdaBoost (SAMME)."""

    def __init__(self, numBoostingIters: int = 100, maxTreeDepth: int = 3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth
        self.encoder = LabelEncoder()

    def fit(self, X: np.ndarray, y: np.ndarray) -> None:
        target = self.encoder.fit_transform(y)
        offset = np.log(y.max())
        mass = np.ones(len(target)) / len(target)
        self.committee = {}
        for _ in range(self.numBoostingIters):
            expert = DecisionTreeClassifier(max_depth=self.maxTreeDepth)
            failed = expert.fit(X, target, sample_weight=mass).predict(X) != target
            if mass[failed].sum() == 0:
                self.committee = {expert: 1.0}
                return
            self.committee[expert] = 0.5 * (np.log(mass[~failed].sum() / mass[failed].sum()) + offset)
            mass *= np.exp(2 * self.committee[expert] * failed)
            mass /= mass.sum()

    def predict(self, X: np.ndarray) -> np.ndarray:
        board = np.zeros((len(X), len(self.encoder.classes_)))
        for expert, say in self.committee.items():
            np.add.at(board, (np.arange(len(X)), expert.predict(X)), say)
        return self.encoder.inverse_transform(board.argmax(axis=1))
