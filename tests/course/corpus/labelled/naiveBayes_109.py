# Wrong from: probabilities. The online constructor does not pass useLaplaceSmoothing on, so the online model always smooths.
import numpy as np
from scipy import special


class NaiveBayes(object):
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing

    def fit(self, X, y):
        self.classes, idx = np.unique(y, return_inverse=True)
        self.classProbs = np.bincount(idx) / idx.size
        N = np.eye(len(self.classes))[idx].T.dot(X)
        total = N.sum(axis=1).reshape(-1, 1)
        if self.useLaplaceSmoothing:
            self.condProbs = (N + 1) / (total + X.shape[1])
        else:
            self.condProbs = N / total

    def predictProbs(self, X):
        z = np.array([special.xlogy(x, self.condProbs).sum(axis=1) for x in X])
        return special.softmax(z + np.log(self.classProbs), axis=1)

    def predict(self, X):
        return self.classes[np.argmax(self.predictProbs(X), axis=-1)]


class OnlineNaiveBayes(NaiveBayes):
    def __init__(self, useLaplaceSmoothing=True):
        NaiveBayes.__init__(self)  # here
        self.allRows = []
        self.allLabels = []

    def fit(self, X, y):
        self.allRows += np.atleast_2d(X).tolist()
        self.allLabels += np.atleast_1d(y).tolist()
        NaiveBayes.fit(self, np.array(self.allRows), np.array(self.allLabels))
