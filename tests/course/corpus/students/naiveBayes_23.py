# mistakes: categorical, returns-indexes
import math
import numpy as np

class OnlineNaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.tables = {}

    def fit(self, X, y):
        if X.ndim == 1:
            X, y = [X], [y]
        for instance, cls in zip(X, y):
            if cls not in self.tables:
                self.tables[cls] = [{} for _ in instance]
            for table, value in zip(self.tables[cls], instance):
                table[value] = table.get(value, 0) + 1

    def predictProbs(self, X):
        names = sorted(self.tables)
        size = [sum(self.tables[cls][0].values()) for cls in names]
        res = np.tile(np.log(np.array(size) / sum(size)), (len(X), 1))
        for f in range(X.shape[1]):
            domain = set().union(*(self.tables[cls][f] for cls in names))
            for k, cls in enumerate(names):
                for i in range(len(X)):
                    num, den = self.tables[cls][f].get(X[i, f], 0), size[k]
                    if self.useLaplaceSmoothing:
                        num, den = num + 1, den + len(domain)
                    res[i, k] += math.log(num / den) if num else -700
        res = np.exp(res.T - res.max(axis=1))
        return (res / res.sum(axis=0)).T

    def predict(self, X):
        return self.predictProbs(X).argmax(axis=1)

class NaiveBayes(OnlineNaiveBayes):
    def fit(self, X, y):
        self.tables = {}
        OnlineNaiveBayes.fit(self, X, y)
