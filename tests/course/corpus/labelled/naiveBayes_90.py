# Wrong from: other. The winning column is turned into a label by adding the smallest label, which fails when the labels have gaps.
import numpy as np
from scipy.special import softmax, xlogy


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.alpha = 1 if useLaplaceSmoothing else 0
        self.table = {}

    def fit(self, X, y):
        self.table = {}
        self.partial_fit(X, y)

    def partial_fit(self, X, y):
        X, y = np.atleast_2d(X), np.atleast_1d(y)
        for label in np.unique(y):
            part = X[y == label]
            n, total = self.table.get(label, (0, 0.0))
            self.table[label] = (n + len(part), total + part.sum(axis=0))
        self.classes_ = np.array(sorted(self.table))
        ns, totals = map(np.array, zip(*[self.table[c] for c in self.classes_]))
        self.class_prior_ = ns / ns.sum()
        denom = totals.sum(axis=1) + self.alpha * X.shape[1]
        self.feature_prob_ = (totals + self.alpha) / denom[:, None]

    def predictProbs(self, X):
        jll = np.column_stack([xlogy(X, p).sum(axis=1) for p in self.feature_prob_])
        return softmax(jll + np.log(self.class_prior_), axis=1)

    def predict(self, X):
        best = self.predictProbs(X).argmax(axis=1)
        return best + self.classes_.min()  # here


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        self.partial_fit(X, y)
