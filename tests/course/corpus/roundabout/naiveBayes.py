import math
from collections import Counter
import numpy as np

class OnlineNaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.sm = useLaplaceSmoothing
        self.pair, self.mass, self.rows = Counter(), Counter(), Counter()

    def fit(self, X, y):
        if np.ndim(X) == 2:
            for i in range(len(X)):
                self.fit(X[i], y[i])
            return
        c = int(np.ravel(y)[0])
        self.rows[c] += 1
        for j, amount in enumerate(X):
            self.pair[c, j] += amount
            self.mass[c] += amount

    def score(self, x, c):
        s = math.log(self.rows[c])
        for j, amount in enumerate(x):
            if amount == 0:
                continue
            top, bottom = self.pair[c, j], self.mass[c]
            if self.sm:
                top, bottom = top + 1, bottom + len(x)
            if top == 0:
                return -1e300
            s += amount * (math.log(top) - math.log(bottom))
        return s

    def predict(self, X):
        return np.array([max(sorted(self.rows), key=lambda c: self.score(x, c)) for x in X])

    def predictProbs(self, X):
        out = []
        for x in X:
            z = [self.score(x, c) for c in sorted(self.rows)]
            # p_i = 1 / sum_j e^(z_j - z_i)
            out.append([0.0 if max(z) - zi > 700 else 1 / sum(math.exp(zj - zi) for zj in z) for zi in z])
        return np.array(out)

class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.flag = useLaplaceSmoothing
    def fit(self, X, y):
        self.inner = OnlineNaiveBayes(self.flag)
        self.inner.fit(X, y)
    def predict(self, X):
        return self.inner.predict(X)
    def predictProbs(self, X):
        return self.inner.predictProbs(X)
