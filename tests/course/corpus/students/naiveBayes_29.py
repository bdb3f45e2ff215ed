# mistakes: added, blank
import numpy as np
from scipy.special import logsumexp


class NaiveBayes:

    def __init__(self, useLaplaceSmoothing=True):
        '''Constructor'''
        self.bump = int(bool(useLaplaceSmoothing))

    def fit(self, X, y):
        '''X is n-by-d, y has n entries'''
        order = np.argsort(y)
        self.outcomes, starts, sizes = np.unique(y[order], return_index=True, return_counts=True)
        sums = np.add.reduceat(X[order], starts) + self.bump
        self.log_like = np.log((sums / sums.sum(axis=1, keepdims=True)).clip(min=1e-300))
        self.log_prior = np.log(sizes / y.size)

    def predict(self, X):
        '''most probable label of each row'''
        return self.outcomes[np.argmax(self.predictProbs(X), axis=1)]

    def predictProbs(self, X):
        '''n-by-K matrix of posteriors'''
        per_feature = X[:, np.newaxis, :] * self.log_like[np.newaxis]
        joint = logsumexp(per_feature, axis=2) + self.log_prior
        return np.exp(joint - logsumexp(joint, axis=1, keepdims=True))


class OnlineNaiveBayes(NaiveBayes):

    def fit(self, X, y):
        '''Updates the model with one or more instances'''
        pass
