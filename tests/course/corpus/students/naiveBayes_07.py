# mistakes: labels-as-indexes, logs-normalised
import math
import numpy as np

class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.stats = {}

    def update(self, x, label):
        n, tot = self.stats.get(label, (0, 0))
        self.stats[label] = (n + 1, tot + x)

    def fit(self, X, y):
        self.stats = {}
        for i in range(X.shape[0]):
            self.update(X[i], y[i])

    def scoreRow(self, x):
        N = sum(n for n, tot in self.stats.values())
        scores = [0.0] * len(self.stats)
        for label, (n, tot) in self.stats.items():
            p = (tot + 1) / (tot.sum() + len(x)) if self.useLaplaceSmoothing else tot / tot.sum()
            s = math.log(n / N)
            for j in np.nonzero(x)[0]:
                s += x[j] * (math.log(p[j]) if p[j] > 0 else -1e9)
            scores[int(label) - 1] = s
        return scores

    def predict(self, X):
        return np.array([np.argmax(self.scoreRow(x)) + 1 for x in X])

    def predictProbs(self, X):
        result = []
        for x in X:
            scores = self.scoreRow(x)
            result.append([s / sum(scores) for s in scores])
        return np.array(result)

class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        if np.ndim(y) == 0:
            self.update(X, y)
        else:
            for x, label in zip(X, y):
                self.update(x, label)
