# mistakes: added, no-prior, overflow
import numpy as np


class NaiveBayes:
    keepsCounts = False

    def __init__(self, useLaplaceSmoothing=True):
        self.start = 1.0 if useLaplaceSmoothing else 0.0
        self.bags = {}

    def fit(self, X, y):
        if not self.keepsCounts:
            self.bags = {}
        for doc, topic in zip(np.array(X, ndmin=2), np.array(y, ndmin=1)):
            if topic not in self.bags:
                self.bags[topic] = np.full(doc.size, self.start)
            self.bags[topic] += doc
        self.topics = sorted(self.bags)

    def predictProbs(self, X):
        P = np.zeros((len(X), len(self.topics)))
        for k, topic in enumerate(self.topics):
            wordProb = self.bags[topic] / self.bags[topic].sum()
            for j in range(X.shape[1]):
                P[:, k] += wordProb[j] ** X[:, j]
        for i in range(len(P)):
            P[i] /= P[i].sum()
        return P

    def predict(self, X):
        return np.array([self.topics[p.argmax()] for p in self.predictProbs(X)])


class OnlineNaiveBayes(NaiveBayes):
    keepsCounts = True
