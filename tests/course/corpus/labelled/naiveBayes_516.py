# Wrong from: probabilities
# Right: denom = table.sum(axis=1) + self.k * table.shape[1]
import numpy as np


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.k = int(useLaplaceSmoothing)
        self.ys, self.n_y, self.n_xy = [], [], []

    def fit(self, X, y):
        self.ys, self.n_y, self.n_xy = [], [], []
        self._count(X, y)

    def _count(self, X, y):
        for x, label in zip(np.atleast_2d(X), np.atleast_1d(y)):
            if label not in self.ys:
                self.ys.append(label)
                self.n_y.append(0)
                self.n_xy.append(np.zeros(x.size))
            i = self.ys.index(label)
            self.n_y[i] += 1
            self.n_xy[i] = self.n_xy[i] + x

    def predictProbs(self, X):
        by_label = np.argsort(self.ys)
        sizes = np.array(self.n_y)[by_label]
        table = np.array(self.n_xy)[by_label]
        p_y = sizes / sizes.sum()
        denom = sizes + self.k * table.shape[1]  # here
        p_xy = (table + self.k) / np.maximum(denom, 1e-12)[:, None]
        log_xy = np.log(np.maximum(p_xy, 1e-300))
        probs = np.zeros((len(X), len(sizes)))
        for i, x in enumerate(X):
            ll = np.log(p_y) + log_xy.dot(x)
            unnorm = np.exp(ll - ll.max())
            probs[i] = unnorm / unnorm.sum()
        return probs

    def predict(self, X):
        winners = np.argmax(self.predictProbs(X), axis=1)
        return np.sort(self.ys)[winners]


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        self._count(X, y)
