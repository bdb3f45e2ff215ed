# mistakes: k-is-max-label, labels-as-indexes, forgets
import numpy as np

class NaiveBayes:

    def __init__(self, useLaplaceSmoothing=True):
        self.laplace = useLaplaceSmoothing

    def fit(self, X, y):
        y = y.astype(int)
        K = y.max() + 1
        table = np.ones((K, X.shape[1])) if self.laplace else np.zeros((K, X.shape[1]))
        freq = np.zeros(K)
        for i in range(len(y)):
            table[y[i]] += X[i]
            freq[y[i]] += 1
        totals = table.sum(axis=1, keepdims=True)
        totals[totals == 0] = 1
        self.logP = np.log(np.maximum(table / totals, 1e-300))
        with np.errstate(divide='ignore'):
            self.logPrior = np.log(freq / len(y))

    def predict(self, X):
        return self.predictProbs(X).argmax(axis=1)

    def predictProbs(self, X):
        a = np.matmul(X, self.logP.T) + self.logPrior
        a -= np.amax(a, axis=1, keepdims=True)
        return np.exp(a) / np.exp(a).sum(axis=1, keepdims=True)

class OnlineNaiveBayes(NaiveBayes):

    def fit(self, X, y):
        if X.ndim == 1:
            X = np.array([X])
            y = np.array([y])
        super().fit(X, y)
