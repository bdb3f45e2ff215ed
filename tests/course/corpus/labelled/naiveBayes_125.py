# Wrong from: other
import numpy as np


class NaiveBayes:

    def __init__(self, useLaplaceSmoothing=True):
        '''
        Constructor
        '''
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.seenX = []
        self.seenY = []

    def fit(self, X, y):
        '''
        Trains the model
        '''
        self.labels = np.unique(y)
        Y = (y.reshape(-1, 1) == self.labels).astype(float)
        counts = np.matmul(Y.T, X)
        if self.useLaplaceSmoothing:
            counts += 1
        self.logPrior = np.log(Y.mean(axis=0))
        self.logCond = np.log(np.clip(counts / counts.sum(axis=1).reshape(-1, 1), 1e-300, 1))

    def predictProbs(self, X):
        '''
        Returns an n-by-K array
        '''
        logs = np.matmul(X, self.logCond.T) + self.logPrior
        logs -= np.amax(logs, axis=1).reshape(-1, 1)
        return np.exp(logs) / np.exp(logs).sum(axis=1).reshape(-1, 1)

    def predict(self, X):
        '''
        Returns n predictions
        '''
        best = np.argmax(self.predictProbs(X), axis=1)
        return best  # here


class OnlineNaiveBayes(NaiveBayes):

    def fit(self, X, y):
        self.seenX.append(np.array(X, ndmin=2))
        self.seenY.append(np.array(y, ndmin=1))
        super().fit(np.concatenate(self.seenX), np.concatenate(self.seenY))
