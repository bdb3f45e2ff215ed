# mistakes: labels-as-indexes, nan-at-zero
import numpy as np

class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.smooth = useLaplaceSmoothing
        self.allX = []
        self.ally = []

    def fit(self, X, y):
        n, d = X.shape
        K = len(np.unique(y))
        self.prior = np.zeros(K)
        self.theta = np.zeros((K, d))
        for c in range(K):
            Xc = X[y == c]
            self.prior[c] = Xc.shape[0] / n
            if self.smooth == True:
                self.theta[c] = (Xc.sum(0) + 1) / (Xc.sum() + d)
            else:
                self.theta[c] = Xc.sum(0) / Xc.sum()

    def predict(self, X):
        return self.predictProbs(X).argmax(axis=1)

    def predictProbs(self, X):
        z = X.dot(np.log(self.theta).T) + np.log(self.prior)
        z = (z.T - z.max(axis=1)).T
        ez = np.exp(z)
        return (ez.T / ez.sum(axis=1)).T

class OnlineNaiveBayes(NaiveBayes):
    # just keep everything and train again
    def fit(self, X, y):
        try:
            self.ally.extend(y)
            self.allX.extend(X.tolist())
        except TypeError:
            self.ally.append(y)
            self.allX.append(X.tolist())
        NaiveBayes.fit(self, np.array(self.allX), np.array(self.ally))
