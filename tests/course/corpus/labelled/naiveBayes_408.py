# Wrong from: scores
# Right: return np.log(info["n"] / self.total) + np.sum(doc[seen] * np.log(p[seen]))
import numpy as np
from scipy import sparse
from scipy.special import logsumexp
from sklearn.base import BaseEstimator, ClassifierMixin


def docs(X):
    return np.atleast_2d(X.toarray() if sparse.issparse(X) else np.asarray(X)).astype(float)


class NaiveBayes(ClassifierMixin, BaseEstimator):
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.stats = {}
        self.total = 0

    def learn(self, X, y):
        X, y = docs(X), np.ravel(y)
        self.total += len(y)
        for cat in set(y):
            info = self.stats.setdefault(cat, {"n": 0, "words": np.zeros(X.shape[1])})
            info["n"] += np.count_nonzero(y == cat)
            info["words"] += X[y == cat].sum(0)
            w = info["words"] + 1 if self.useLaplaceSmoothing else info["words"]
            info["p"] = w / w.sum()
        return self

    def fit(self, X, y):
        self.stats = {}
        self.total = 0
        return self.learn(X, y)

    def class_score(self, doc, cat):
        info = self.stats[cat]
        p = info["p"]
        seen = doc > 0
        return np.log(info["n"] / self.total) + np.sum(np.log(p[seen]))  # here

    def predictProbs(self, X):
        cats = sorted(self.stats)
        logs = np.array([[self.class_score(doc, cat) for cat in cats] for doc in docs(X)])
        return np.exp(logs - logsumexp(logs, axis=1, keepdims=True))

    def predict(self, X):
        cats = np.array(sorted(self.stats))
        return cats[self.predictProbs(X).argmax(1)]


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        return self.learn(X, y)
