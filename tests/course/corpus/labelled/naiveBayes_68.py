# Wrong from: scores. The log prior is added inside the sum over features, so it is counted d times.
import numpy as np


def estimate(docs, feats, smoothing):
    labels = np.array(sorted(docs))
    prior = np.array([docs[c] for c in labels], dtype=float)
    cond = np.array([feats[c] for c in labels]) + (1 if smoothing else 0)
    return labels, prior / prior.sum(), (cond.T / cond.sum(axis=1)).T


class OnlineNaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.smoothing = useLaplaceSmoothing
        self.docs, self.feats = {}, {}

    def fit(self, X, y):
        for x, c in zip(np.atleast_2d(X), np.atleast_1d(y).tolist()):
            self.docs[c] = self.docs.get(c, 0) + 1
            self.feats[c] = x + self.feats.get(c, 0.0)
        self.labels, self.prior, self.cond = estimate(self.docs, self.feats, self.smoothing)

    def predictProbs(self, X):
        Z = np.zeros((len(self.labels), len(X)))
        for k in range(len(self.labels)):
            with np.errstate(divide="ignore"):
                terms = X * np.log(np.where(X > 0, self.cond[k], 1.0))
            Z[k] = np.sum(terms + np.log(self.prior[k]), axis=1)  # here
        E = np.exp(Z - Z.max(axis=0))
        return (E / E.sum(axis=0)).T

    def predict(self, X):
        return self.labels[self.predictProbs(X).argmax(axis=1)]


class NaiveBayes(OnlineNaiveBayes):
    def fit(self, X, y):
        self.docs.clear()
        self.feats.clear()
        super().fit(X, y)
