# Wrong from: probabilities
import numpy as np


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.stats = {}

    def absorb(self, X, y):
        for c in np.unique(y):
            block = X[y == c]
            entry = self.stats.setdefault(c, {"size": 0, "occ": np.zeros(X.shape[1])})
            entry["size"] += block.shape[0]
            entry["occ"] = block.sum(axis=0)  # here
        self.cls = np.array(sorted(self.stats))
        sizes = np.array([self.stats[c]["size"] for c in self.cls])
        self.pi = sizes / sizes.sum()
        occ = np.array([self.stats[c]["occ"] for c in self.cls]) + int(self.useLaplaceSmoothing)
        self.cpt = (occ.T / occ.sum(axis=1)).T

    def fit(self, X, y):
        self.stats = {}
        self.absorb(X, y)

    def predictProbs(self, X):
        out = np.empty((X.shape[0], len(self.cls)))
        for i, x in enumerate(X):
            present = x > 0
            z = np.log(self.pi) + (x[present] * np.log(self.cpt[:, present])).sum(axis=1)
            top = np.max(z)
            out[i] = np.exp(z - top) / np.sum(np.exp(z - top))
        return out

    def predict(self, X):
        return self.cls[np.argmax(self.predictProbs(X), axis=1)]


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        self.absorb(np.atleast_2d(X), np.atleast_1d(y))
