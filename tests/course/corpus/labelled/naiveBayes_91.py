# Wrong from: probabilities. A new label's empty row of feature totals is put at the end, while the label itself goes in its sorted place.
import bisect

import numpy as np


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.add = 1.0 if useLaplaceSmoothing else 0.0
        self.labels, self.nRows, self.nFeat = [], [], []

    def fit(self, X, y):
        self.labels = list(np.unique(y))
        self.nRows = [np.sum(y == c) for c in self.labels]
        self.nFeat = [X[y == c].sum(axis=0) for c in self.labels]
        self.normalise()

    def normalise(self):
        self.Py = np.array(self.nRows) / sum(self.nRows)
        self.Pxy = np.array([(f + self.add) / (f.sum() + self.add * f.size) for f in self.nFeat])

    def predictProbs(self, X):
        post = np.zeros((X.shape[0], len(self.labels)))
        for i, x in enumerate(X):
            nz = np.nonzero(x)[0]
            with np.errstate(divide="ignore"):
                z = np.log(self.Py) + np.sum(x[nz] * np.log(self.Pxy[:, nz]), axis=1)
            post[i] = np.exp(z - z.max())
            post[i] /= post[i].sum()
        return post

    def predict(self, X):
        return np.asarray(self.labels)[self.predictProbs(X).argmax(axis=1)]


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        for x, c in zip(np.atleast_2d(X), np.atleast_1d(y)):
            k = bisect.bisect_left(self.labels, c)
            if c not in self.labels:
                self.labels.insert(k, c)
                self.nRows.insert(k, 0)
                self.nFeat.append(np.zeros(len(x)))  # here
            self.nRows[k] += 1
            self.nFeat[k] += x
        self.normalise()
