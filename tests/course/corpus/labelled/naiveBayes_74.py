# Wrong from: other. predict takes max over (label, posterior) pairs with no key, so it always returns the largest label.
import numpy as np
from scipy.special import softmax, xlogy


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.examples, self.occurrences = {}, {}

    def fit(self, X, y):
        self.examples, self.occurrences = {}, {}
        self.addBatch(X, y)

    def addBatch(self, X, y):
        for label, howMany in zip(*np.unique(y, return_counts=True)):
            if label not in self.examples:
                self.examples[label] = 0
                self.occurrences[label] = np.full(X.shape[1], float(self.useLaplaceSmoothing))
            self.examples[label] += howMany
            self.occurrences[label] += (y == label) @ X

    def predictProbs(self, X):
        n = sum(self.examples.values())
        z = [np.log(self.examples[c]) - np.log(n) + xlogy(X, occ / occ.sum()).sum(axis=1)
             for c, occ in sorted(self.occurrences.items())]
        return softmax(np.stack(z, axis=1), axis=1)

    def predict(self, X):
        answers = []
        for row in self.predictProbs(X):
            pairs = zip(sorted(self.examples), row)
            answers.append(max(pairs)[0])  # here
        return np.array(answers)


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        if X.ndim == 1:
            X, y = X[np.newaxis, :], np.array([y])
        self.addBatch(X, y)
