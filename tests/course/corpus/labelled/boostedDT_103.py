# Wrong from: votes. The predicted label itself is used as a column of the vote table, which raises IndexError when the labels are not 0 to K - 1.
import numpy as np
from sklearn.tree import DecisionTreeClassifier


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.T = numBoostingIters
        self.depth = maxTreeDepth

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        self.K = self.classes_.size
        self.trees = []
        self.alphas = np.zeros(self.T)
        weights = np.repeat(1 / len(X), len(X))
        for t in range(self.T):
            self.trees.append(DecisionTreeClassifier(max_depth=self.depth).fit(X, y, sample_weight=weights))
            incorrect = self.trees[t].predict(X) != y
            error = np.clip(np.average(incorrect, weights=weights), 1e-10, None)
            self.alphas[t] = np.log((1 - error) / error) + np.log(self.K - 1)
            weights = weights * np.exp(self.alphas[t] * incorrect)
            weights /= np.sum(weights)
        return self

    def predict(self, X):
        n = X.shape[0]
        table = np.zeros((n, self.K))
        for t, member in enumerate(self.trees):
            cols = member.predict(X).astype(int)  # here
            table[np.arange(n), cols] += self.alphas[t]
        return self.classes_[np.argmax(table, axis=1)]
