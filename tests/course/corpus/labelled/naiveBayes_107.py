# Wrong from: priors. The online prior is counted from the labels of the latest call alone.
import numpy as np


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.add = int(useLaplaceSmoothing)
        self.history = []
        self.featureSums = {}

    def fit(self, X, y):
        self.classList = np.unique(y)
        self.py = np.array([np.mean(y == c) for c in self.classList])
        self.setTable([X[y == c].sum(axis=0) for c in self.classList])

    def setTable(self, sums):
        self.pxy = np.array([(s + self.add) / (s.sum() + self.add * s.size) for s in sums])

    def predictProbs(self, X):
        probs = np.zeros((len(X), len(self.classList)))
        with np.errstate(divide="ignore"):
            for i in range(len(X)):
                on = X[i] > 0
                z = np.log(self.py) + (np.log(self.pxy[:, on]) * X[i, on]).sum(axis=1)
                probs[i] = np.exp(z - max(z))
                probs[i] /= probs[i].sum()
        return probs

    def predict(self, X):
        return self.classList[self.predictProbs(X).argmax(1)]


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        y = np.ravel(y)
        for row, c in zip(X.reshape(len(y), -1), y):
            self.history.append(c)
            self.featureSums[c] = self.featureSums.get(c, 0) + row
        self.classList = np.unique(self.history)
        self.py = np.array([np.mean(y == c) for c in self.classList])  # here
        self.setTable([self.featureSums[c] for c in self.classList])
