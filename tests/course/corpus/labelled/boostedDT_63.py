# Wrong from: beta. K is counted from the labels that the current tree predicts, not from the training labels.
import numpy as np
from sklearn.tree import DecisionTreeClassifier


def samme_beta(error, k):
    error = max(error, 1e-10)
    return (np.log(1 - error) - np.log(error) + np.log(k - 1)) / 2


class BoostedDT(object):
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.rounds, self.max_depth = numBoostingIters, maxTreeDepth

    def fit(self, X, y):
        n, d = X.shape
        self.classes_ = np.unique(y)
        self.trees = [DecisionTreeClassifier(max_depth=self.max_depth) for _ in range(self.rounds)]
        self.betas = np.zeros(self.rounds)
        w = np.repeat(1.0 / n, n)
        for t, dt in enumerate(self.trees):
            y_hat = dt.fit(X, y, sample_weight=w).predict(X)
            self.betas[t] = samme_beta(w @ (y_hat != y), len(np.unique(y_hat)))  # here
            w[y_hat != y] *= np.exp(self.betas[t])
            w[y_hat == y] *= np.exp(-self.betas[t])
            w /= np.sum(w)
        return self

    def predict(self, X):
        score = np.zeros((len(self.classes_), len(X)))
        for t in range(self.rounds):
            rows = np.searchsorted(self.classes_, self.trees[t].predict(X))
            score[rows, np.arange(len(X))] += self.betas[t]
        return self.classes_[score.argmax(0)]
