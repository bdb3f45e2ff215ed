# Wrong from: other. predict turns a column into a label by adding the smallest label, which fails when the labels have gaps.
import numpy as np


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.Xs, self.Ys = [], []

    def fit(self, X, y):
        self.uniq, code = np.unique(y, return_inverse=True)
        self.py = np.bincount(code) / len(code)
        occ = np.array([np.bincount(code, weights=col) for col in X.T])
        occ = occ + bool(self.useLaplaceSmoothing)
        self.pxy = occ / occ.sum(axis=0)

    def predictProbs(self, X):
        out = []
        for x in X:
            nz = x != 0
            with np.errstate(divide="ignore"):
                z = np.log(self.py) + (x[nz, None] * np.log(self.pxy[nz])).sum(axis=0)
            out.append(np.exp(z - np.logaddexp.reduce(z)))
        return np.vstack(out)

    def predict(self, X):
        best = self.predictProbs(X).argmax(axis=1)
        return best + self.uniq.min()  # here


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        self.Xs += np.atleast_2d(X).tolist()
        self.Ys += np.atleast_1d(y).tolist()
        super().fit(np.array(self.Xs), np.array(self.Ys))
