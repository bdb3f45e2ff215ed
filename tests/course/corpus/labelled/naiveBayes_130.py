# Wrong from: posteriors
import numpy as np


class ClassRecord:
    def __init__(self, d):
        self.examples = 0
        self.counts = np.zeros(d)


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.records = {}

    def learn_one(self, x, label):
        record = self.records.setdefault(label, ClassRecord(len(x)))
        record.examples += 1
        record.counts += x

    def fit(self, X, y):
        self.records.clear()
        for i in range(len(y)):
            self.learn_one(X[i], y[i])

    def log_scores(self, x):
        n = sum(r.examples for r in self.records.values())
        scores = []
        for label in sorted(self.records):
            r = self.records[label]
            top = r.counts + 1 if self.useLaplaceSmoothing else r.counts
            p = np.maximum(top / top.sum(), 1e-300)
            scores.append(np.log(r.examples / n) + np.dot(x, np.log(p)))
        return np.array(scores)

    def predict(self, X):
        labels = sorted(self.records)
        return np.array([labels[self.log_scores(x).argmax()] for x in X])

    def predictProbs(self, X):
        rows = []
        for x in X:
            z = self.log_scores(x)
            rows.append(np.exp(z - z.max()) / np.exp(z).sum())  # here
        return np.array(rows)


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        for x, label in zip(np.atleast_2d(X), np.atleast_1d(y)):
            self.learn_one(x, label)
