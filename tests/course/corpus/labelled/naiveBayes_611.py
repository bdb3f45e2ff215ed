# Wrong from: posteriors
# Right: shifted = vec - np.max(vec)
import numpy as np


class ClassStats:
    """What has been seen of one class."""

    def __init__(self, width):
        self.rows = 0
        self.totals = np.zeros(width)

    def add(self, block):
        self.rows += block.shape[0]
        self.totals = self.totals + block.sum(axis=0)

    def distribution(self, laplace):
        if laplace:
            return (self.totals + 1) / (self.totals.sum() + self.totals.size)
        return self.totals / self.totals.sum()


def as_2d(data):
    data = data.toarray() if hasattr(data, "toarray") else np.asarray(data)
    return data.reshape(-1, data.shape[-1])


def softmax(vec):
    shifted = vec / np.abs(np.max(vec))  # here
    return np.exp(shifted) / np.sum(np.exp(shifted))


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.stats = {}

    def update(self, X, y):
        X, y = as_2d(X), np.reshape(y, -1)
        for c in np.unique(y):
            self.stats.setdefault(c, ClassStats(X.shape[1])).add(X[y == c])

    def fit(self, X, y):
        self.stats = {}
        self.update(X, y)
        return self

    def predictProbs(self, X):
        groups = [self.stats[c] for c in sorted(self.stats)]
        sizes = np.array([g.rows for g in groups])
        priors = sizes / sizes.sum()
        with np.errstate(divide="ignore"):
            logp = np.log([g.distribution(self.useLaplaceSmoothing) for g in groups])
        out = []
        for x in as_2d(X):
            used = x > 0
            z = np.log(priors) + logp[:, used].dot(x[used])
            out.append(softmax(z))
        return np.array(out)

    def predict(self, X):
        return np.array(sorted(self.stats))[np.argmax(self.predictProbs(X), axis=1)]


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        self.update(X, y)
        return self
