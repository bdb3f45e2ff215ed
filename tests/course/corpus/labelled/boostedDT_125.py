# Wrong from: other
import numpy as np
from sklearn.tree import DecisionTreeClassifier


def samme_beta(eps, k):
    eps = max(eps, 1e-12)
    return 0.5 * np.log((k - 1) * (1 - eps) / eps)


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        self.class_list = list(dict.fromkeys(y))
        self.members = []
        weights = np.repeat(1.0 / len(y), len(y))
        while len(self.members) < self.numBoostingIters:
            model = DecisionTreeClassifier(max_depth=self.maxTreeDepth, random_state=7)
            model.fit(X, y, sample_weight=weights)
            missed = (model.predict(X) != y).astype(float)
            beta = samme_beta(weights @ missed, len(self.class_list))
            weights = weights * np.exp(beta * (2 * missed - 1))
            weights /= weights.sum()
            self.members.append({"model": model, "beta": beta})

    def predict(self, X):
        tally = np.zeros((len(X), len(self.class_list)))
        for member in self.members:
            output = member["model"].predict(X)
            for column, label in enumerate(self.class_list):
                tally[output == label, column] += member["beta"]
        winners = tally.argmax(axis=1)
        return np.unique(self.class_list)[winners]  # here
