# Wrong from: beta. The odds and K - 1 are merged into one logarithm with K - 1 bracketed into the denominator, so ln(K - 1) is subtracted.
import numpy as np
from sklearn import tree


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.settings = {"rounds": numBoostingIters, "depth": maxTreeDepth}

    def fit(self, X, y):
        self.levels = np.unique(y)
        others = len(self.levels) - 1
        mass = np.ones(len(y)) / len(y)
        self.stages = []
        for step in range(self.settings["rounds"]):
            weak = tree.DecisionTreeClassifier(max_depth=self.settings["depth"])
            weak.fit(X, y, sample_weight=mass)
            err = max(1 - weak.score(X, y, sample_weight=mass), 1e-10)
            beta = np.log((1 - err) / (err * others)) / 2  # here
            mass = mass * np.exp(beta) ** np.where(weak.predict(X) == y, -1, 1)
            mass = mass / mass.sum()
            self.stages.append((weak, beta))

    def predict(self, X):
        support = {c: np.zeros(len(X)) for c in self.levels}
        for weak, beta in self.stages:
            answer = weak.predict(X)
            for c in support:
                support[c][answer == c] += beta
        return self.levels[np.argmax(list(support.values()), axis=0)]
