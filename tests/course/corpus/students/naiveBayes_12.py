# mistakes: logs-normalised, k-is-max-label
import numpy as np
from scipy.special import xlogy
from sklearn.preprocessing import normalize


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.lam = 1 if useLaplaceSmoothing else 0
        self.data = None

    def fit(self, X, y):
        self.data = np.column_stack((X, y))

    def logScores(self, X):
        feats, target = self.data[:, :-1], self.data[:, -1].astype(int)
        self.present = np.unique(target)
        S = np.empty((len(X), self.present.size))
        for k, c in enumerate(self.present):
            total = feats[target == c].sum(axis=0)
            phi = (total + self.lam) / (total.sum() + self.lam * total.size)
            S[:, k] = np.log(np.mean(target == c)) + xlogy(X, phi).sum(axis=1)
        return S

    def predict(self, X):
        S = self.logScores(X)
        return self.present[S.argmax(axis=1)]

    def predictProbs(self, X):
        S = np.nan_to_num(self.logScores(X), neginf=-1e12)
        width = self.present.max() + 1
        S = np.pad(S, ((0, 0), (0, max(0, width - S.shape[1]))))
        return normalize(np.abs(S), norm="l1")


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        new = np.append(X, y)[None] if X.ndim == 1 else np.column_stack((X, y))
        self.data = new if self.data is None else np.r_[self.data, new]
