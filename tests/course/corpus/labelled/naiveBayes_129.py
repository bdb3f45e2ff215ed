# Wrong from: probabilities
import numpy as np


class NaiveBayes(object):
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.data = None
        self.target = None

    def fit(self, X, y):
        self.names, index = np.unique(y, return_inverse=True)
        occurrences = np.zeros((len(self.names), X.shape[1]))
        occurrences[index] += X  # here
        if self.useLaplaceSmoothing:
            occurrences = occurrences + 1
        self.cpt = occurrences / occurrences.sum(axis=1)[:, None]
        self.base_rate = np.bincount(index) / float(len(index))

    def predictProbs(self, X):
        log_cpt = np.log(np.where(self.cpt > 0, self.cpt, 1e-300))
        z = np.einsum("nd,kd->nk", X, log_cpt) + np.log(self.base_rate)
        unnormalized = np.exp(z - z.max(axis=1)[:, None])
        return unnormalized / unnormalized.sum(axis=1)[:, None]

    def predict(self, X):
        posterior = self.predictProbs(X)
        return self.names[posterior.argmax(axis=1)]


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        if self.data is None:
            self.data = np.atleast_2d(X)
            self.target = np.atleast_1d(y)
        else:
            self.data = np.vstack((self.data, X))
            self.target = np.append(self.target, y)
        super(OnlineNaiveBayes, self).fit(self.data, self.target)
