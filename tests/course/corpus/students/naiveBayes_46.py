# mistakes: added, no-prior, blank
import numpy as np


class NaiveBayes:

    def __init__(self, useLaplaceSmoothing=True):
        '''
        Constructor
        '''
        self.useLaplaceSmoothing = useLaplaceSmoothing

    def fit(self, X, y):
        self.labels = np.unique(y)
        member = (self.labels[:, None] == y[None, :]) * 1.0
        counts = np.matmul(member, X)
        if self.useLaplaceSmoothing:
            counts = counts + 1
        self.py = member.mean(axis=1)
        self.pxy = counts / counts.sum(axis=1)[:, None]

    def predict(self, X):
        probs = self.predictProbs(X)
        return np.array([self.labels[list(r).index(max(r))] for r in probs])

    def predictProbs(self, X):
        probs = np.matmul(X, self.pxy.T) + 1e-12
        for r in range(probs.shape[0]):
            probs[r] = probs[r] / np.sum(probs[r])
        return probs


class OnlineNaiveBayes(NaiveBayes):

    def fit(self, X, y):
        '''
        Updates the model with one or more instances
        Arguments:
            X is a n-by-d numpy array
            y is an n-dimensional numpy array
        '''
        pass
