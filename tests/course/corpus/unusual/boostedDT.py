import numpy as np
from itertools import islice
from scipy.special import logsumexp
from sklearn.tree import DecisionTreeClassifier


def rounds(X, y, depth):
    # weights are kept as logs, so they cannot blow up
    K = len(np.unique(y))
    logw = np.zeros(len(y))
    while True:
        logw = logw - logsumexp(logw)
        t = DecisionTreeClassifier(max_depth=depth).fit(X, y, sample_weight=np.exp(logw))
        miss = t.predict(X) != y
        if not miss.any():
            yield t, None
            return
        beta = (logsumexp(logw[~miss]) - logsumexp(logw[miss]) + np.log(K - 1)) / 2
        yield t, beta
        logw = logw + np.where(miss, beta, -beta)


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.args = (numBoostingIters, maxTreeDepth)

    def fit(self, X, y):
        self.got = list(islice(rounds(X, np.asarray(y), self.args[1]), self.args[0]))

    def predict(self, X):
        last, b = self.got[-1]
        if b is None:
            return last.predict(X)
        said = [(t.predict(X), b) for t, b in self.got]
        support = [sum(b * (p == c) for p, b in said) for c in last.classes_]
        return last.classes_.take(np.argmax(support, axis=0))
