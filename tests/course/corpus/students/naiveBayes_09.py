# mistakes: k-is-max-label, overflow
import numpy as np


def estimate(X, y, smoothing):
    model = []
    for label in np.unique(y):
        part = X[y == label]
        top = part.sum(axis=0) + smoothing
        model.append((label, len(part) / len(X), top / top.sum()))
    return model


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.smoothing = 1 if useLaplaceSmoothing else 0
        self.history = []

    def fit(self, X, y):
        self.model = estimate(X, y, self.smoothing)

    def predictProbs(self, X):
        K = int(max(entry[0] for entry in self.model)) + 1
        post = np.zeros((X.shape[0], K))
        for col, (label, prior, p) in enumerate(self.model):
            post[:, col] = prior * np.prod(np.power(p, X), axis=1)
        return post / post.sum(axis=1).reshape(-1, 1)

    def predict(self, X):
        winners = self.predictProbs(X).argmax(axis=1)
        return np.array([self.model[w][0] for w in winners])


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        self.history.append((X.copy(), np.copy(y)))
        xs, ys = zip(*self.history)
        self.model = estimate(np.vstack(xs), np.hstack(ys), self.smoothing)
