# Wrong from: probabilities. The smoothing adds the number of the class's rows to the denominator, because len of its rows is taken for d.
import numpy as np


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing

    def fit(self, X, y):
        self.labels = np.unique(y)
        self.py = np.array([np.mean(y == c) for c in self.labels])
        self.theta = np.zeros((X.shape[1], len(self.labels)))
        for k, c in enumerate(self.labels):
            Xc = X[y == c]
            top, bottom = Xc.sum(axis=0), Xc.sum()
            if self.useLaplaceSmoothing:
                top = top + 1
                bottom = bottom + len(Xc)  # here
            self.theta[:, k] = top / bottom

    def _joint(self, X):
        zero = self.theta == 0
        z = X @ np.log(np.where(zero, 1, self.theta)) + np.log(self.py)
        z[X @ zero > 0] = -np.inf
        return z

    def predict(self, X):
        return self.labels[self._joint(X).argmax(1)]

    def predictProbs(self, X):
        z = self._joint(X)
        e = np.exp(z - z.max(1)[:, None])
        return e / e.sum(1)[:, None]


class OnlineNaiveBayes(NaiveBayes):
    def __init__(self, useLaplaceSmoothing=True):
        super().__init__(useLaplaceSmoothing)
        self.allX, self.ally = [], []

    def fit(self, X, y):
        self.allX.append(np.array(X, ndmin=2))
        self.ally.append(np.array(y, ndmin=1))
        super().fit(np.vstack(self.allX), np.concatenate(self.ally))
