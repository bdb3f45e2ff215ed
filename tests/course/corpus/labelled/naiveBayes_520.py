# Wrong from: posteriors
# Right: return P / P.sum(axis=1)[:, None]
import numpy as np

class NaiveBayes:

    def __init__(self, useLaplaceSmoothing=True):
        self.laplace = useLaplaceSmoothing
        self.stats = {}  # label -> [number of rows, feature totals]

    def fit(self, X, y):
        self.stats = {}
        for c in np.unique(y):
            self.stats[c] = [np.sum(y == c), X[y == c].sum(axis=0)]

    def predictProbs(self, X):
        n, d = X.shape
        N = sum(s[0] for s in self.stats.values())
        Z = np.zeros((n, len(self.stats)))
        for k, c in enumerate(sorted(self.stats)):
            numRows, feats = self.stats[c]
            py = numRows / N
            if self.laplace:
                pxy = (feats + 1) / (np.sum(feats) + d)
            else:
                pxy = feats / max(np.sum(feats), 1e-12)
            logp = np.log(np.where(pxy > 0, pxy, 1e-300))
            Z[:, k] = np.log(py) + np.sum(X * logp, axis=1)
        P = np.exp(Z - Z.max(axis=1)[:, None])
        return P  # here

    def predict(self, X):
        best = self.predictProbs(X).argmax(axis=1)
        return np.array(sorted(self.stats))[best]


class OnlineNaiveBayes(NaiveBayes):

    def fit(self, X, y):
        y = np.reshape(y, -1)
        X = np.reshape(X, (len(y), -1))
        for c in np.unique(y):
            old = self.stats.get(c, [0, 0])
            numRows = old[0] + np.sum(y == c)
            feats = old[1] + X[y == c].sum(axis=0)
            self.stats[c] = [numRows, feats]
