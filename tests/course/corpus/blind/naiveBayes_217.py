# Wrong from: scores
import numpy as np


class NaiveBayes:

    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing

    def fit(self, X, y):
        self.classes = np.unique(y)
        self.classCounts = np.array([np.sum(y == c) for c in self.classes])
        self.featureCounts = np.array([X[y == c].sum(axis=0) for c in self.classes])
        self.estimate()

    def estimate(self):
        K, d = self.featureCounts.shape
        self.priors = self.classCounts / self.classCounts.sum()
        a = 1 if self.useLaplaceSmoothing else 0
        totals = self.featureCounts.sum(axis=1, keepdims=True)
        self.condProbs = (self.featureCounts + a) / (totals + a * d)

    def predictProbs(self, X):
        z = X.dot(np.log(np.maximum(self.condProbs, 1e-300)).T) * np.log(self.priors)  # here
        e = np.exp(z - z.max(axis=1, keepdims=True))
        return e / e.sum(axis=1, keepdims=True)

    def predict(self, X):
        return self.classes[np.argmax(self.predictProbs(X), axis=1)]


class OnlineNaiveBayes(NaiveBayes):

    def __init__(self, useLaplaceSmoothing=True):
        NaiveBayes.__init__(self, useLaplaceSmoothing)
        self.seen = {}

    def fit(self, X, y):
        for row, label in zip(np.atleast_2d(X), np.atleast_1d(y)):
            count, total = self.seen.get(label, (0, 0.0))
            self.seen[label] = (count + 1, total + row)
        self.classes = np.array(sorted(self.seen))
        self.classCounts = np.array([self.seen[c][0] for c in self.classes])
        self.featureCounts = np.array([self.seen[c][1] for c in self.classes])
        self.estimate()
