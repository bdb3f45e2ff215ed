# Wrong from: scores. The features' log probabilities are in base 10 but the prior's is natural, so the prior weighs too much in the score.
import numpy as np


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.batches = []

    def fit(self, X, y):
        self.cats, sizes = np.unique(y, return_counts=True)
        self.pi = sizes / sizes.sum()
        sums = np.vstack([X[y == c].sum(0) for c in self.cats])
        if self.useLaplaceSmoothing:
            sums = sums + 1
        self.phi = sums / sums.sum(1).reshape(-1, 1)

    def logScores(self, X):
        never = self.phi == 0
        evidence = np.dot(X, np.log10(self.phi + never).T)
        evidence[np.dot(X, never.T) > 0] = -np.inf
        return evidence + np.log(self.pi)  # here

    def predict(self, X):
        return self.cats[self.logScores(X).argmax(1)]

    def predictProbs(self, X):
        s = self.logScores(X)
        s = np.power(10.0, s - s.max(1).reshape(-1, 1))
        return s / s.sum(1).reshape(-1, 1)


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        self.batches.append(np.column_stack([np.atleast_2d(X), np.atleast_1d(y)]))
        everything = np.concatenate(self.batches)
        super().fit(everything[:, :-1], everything[:, -1].astype(int))
