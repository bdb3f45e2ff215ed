# Wrong from: priors
# Right: self.docs[label] = 0
import math
import numpy as np


def safe_log(p):
    return math.log(p) if p > 0 else -math.inf


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.smooth = useLaplaceSmoothing
        self.clear()

    def clear(self):
        self.docs = {}
        self.words = {}
        self.seen = 0

    def count(self, X, y):
        X = np.atleast_2d(X)
        y = np.ravel(y)
        n, d = X.shape
        self.seen += n
        for i in range(n):
            label = y[i]
            if label not in self.docs:
                self.docs[label] = 1  # here
                self.words[label] = [0.0] * d
            self.docs[label] += 1
            for j in range(d):
                self.words[label][j] += float(X[i, j])

        self.prior = {}
        self.cond = {}
        for label in self.docs:
            self.prior[label] = self.docs[label] / self.seen
            total = sum(self.words[label])
            if self.smooth:
                self.cond[label] = [(c + 1) / (total + d) for c in self.words[label]]
            else:
                self.cond[label] = [c / total for c in self.words[label]]

    def fit(self, X, y):
        self.clear()
        self.count(X, y)
        return self

    def score_row(self, x):
        result = []
        for label in sorted(self.docs):
            s = math.log(self.prior[label])
            for j in range(len(x)):
                if x[j] > 0:
                    s += x[j] * safe_log(self.cond[label][j])
            result.append(s)
        return result

    def predictProbs(self, X):
        out = []
        for x in X:
            z = self.score_row(x)
            biggest = max(z)
            e = [math.exp(v - biggest) for v in z]
            out.append([v / sum(e) for v in e])
        return np.array(out)

    def predict(self, X):
        labels = sorted(self.docs)
        return np.array([labels[np.argmax(p)] for p in self.predictProbs(X)])


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        self.count(X, y)
        return self
