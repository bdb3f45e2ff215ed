# mistakes: one-row, categorical
import numpy as np
import math

class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.lap = 1 if useLaplaceSmoothing else 0
        self.cpt = {}
        self.seen = {}

    def count(self, X, y):
        for i in range(len(X)):
            row, c = X[i], y[i]
            self.seen[c] = self.seen.get(c, 0) + 1
            for j in range(len(row)):
                t = self.cpt.setdefault(j, {}).setdefault(row[j], {})
                t[c] = t.get(c, 0) + 1

    def fit(self, X, y):
        self.cpt, self.seen = {}, {}
        self.count(X, y)

    def predictProbs(self, X):
        P = []
        for row in X:
            z = []
            for c in sorted(self.seen):
                s = math.log(self.seen[c] / sum(self.seen.values()))
                for j in range(len(row)):
                    top = self.cpt[j].get(row[j], {}).get(c, 0) + self.lap
                    bot = self.seen[c] + self.lap * len(self.cpt[j])
                    s += math.log(top / bot) if top > 0 else -1e9
                z.append(s)
            e = [math.exp(v - max(z)) for v in z]
            P.append([v / sum(e) for v in e])
        return np.array(P)

    def predict(self, X):
        return np.array([sorted(self.seen)[k] for k in self.predictProbs(X).argmax(1)])

class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        self.count(X, y)
