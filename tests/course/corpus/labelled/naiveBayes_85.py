# Wrong from: probabilities. The smoothing is added in place to the stored counts, so the online model gains another 1 at every call.
import numpy as np


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.laplace = useLaplaceSmoothing
        self.stats = {}

    def update(self, X, y):
        for c in np.unique(y):
            entry = self.stats.setdefault(c, {"n": 0, "counts": np.zeros(X.shape[1])})
            entry["n"] += int((y == c).sum())
            entry["counts"] += X[y == c].sum(0)
        everyone = sum(entry["n"] for entry in self.stats.values())
        for entry in self.stats.values():
            numer = entry["counts"]  # here
            if self.laplace:
                numer += 1
            entry["p"] = numer / numer.sum()
            entry["prior"] = entry["n"] / everyone

    def fit(self, X, y):
        self.stats = {}
        self.update(X, y)

    def predictProbs(self, X):
        P = np.empty((len(X), len(self.stats)))
        for k, c in enumerate(sorted(self.stats)):
            with np.errstate(divide="ignore", invalid="ignore"):
                terms = np.where(X > 0, X * np.log(self.stats[c]["p"]), 0)
            P[:, k] = np.log(self.stats[c]["prior"]) + terms.sum(1)
        P = np.exp(P - P.max(axis=1, keepdims=True))
        return P / P.sum(axis=1, keepdims=True)

    def predict(self, X):
        keys = sorted(self.stats)
        return np.array([keys[i] for i in self.predictProbs(X).argmax(1)])


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        self.update(np.atleast_2d(X), np.atleast_1d(y))
