# mistakes: added, one-row
import numpy as np

class ClassInfo:
    def __init__(self, d):
        self.n = 0
        self.total = np.zeros(d)

class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.extra = 1 if useLaplaceSmoothing else 0
        self.info = {}

    def fit(self, X, y):
        self.info = {}
        self.learn(X, y)

    def learn(self, X, y):
        for i in range(len(y)):
            ci = self.info.setdefault(y[i], ClassInfo(len(X[i])))
            ci.n += 1
            ci.total += X[i]

    def predictProbs(self, X):
        seen = sum(ci.n for ci in self.info.values())
        matrix = []
        for x in X:
            line = []
            for key in sorted(self.info):
                ci = self.info[key]
                prob = ci.n / seen
                denom = ci.total.sum() + self.extra * len(x)
                for j, amount in enumerate(x):
                    prob += amount * (ci.total[j] + self.extra) / denom
                line.append(prob)
            matrix.append(np.array(line) / sum(line))
        return np.array(matrix)

    def predict(self, X):
        return np.array(sorted(self.info)).take(self.predictProbs(X).argmax(1))

class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        if X.ndim == 1:
            X = X.reshape(1, -1)
        self.learn(X, y)
