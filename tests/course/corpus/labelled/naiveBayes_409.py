# Wrong from: probabilities
# Right: self.featureTotals[index] += X[i]
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin


def makeDense(X):
    if issparse(X):
        return np.atleast_2d(X.toarray()).astype(float)
    else:
        return np.atleast_2d(np.array(X)).astype(float)


class NaiveBayes(ClassifierMixin, BaseEstimator):

    def __init__(self, useLaplaceSmoothing: bool = True) -> None:
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.knownLabels = []
        self.labelTotals = []
        self.featureTotals = []

    def computeProbabilities(self):
        order = np.argsort(self.knownLabels)
        self.sortedLabels = np.array(self.knownLabels)[order]
        self.classProbs = np.array(self.labelTotals)[order] / sum(self.labelTotals)
        numerators = np.array(self.featureTotals)[order]
        denominators = numerators.sum(axis=1).reshape(-1, 1)
        if self.useLaplaceSmoothing:
            denominators = denominators + numerators.shape[1]
            numerators = numerators + 1
        self.featureProbs = numerators / denominators

    def fit(self, X: ArrayLike, y: ArrayLike) -> "NaiveBayes":
        X = makeDense(X)
        y = np.atleast_1d(y)
        self.knownLabels = list(np.unique(y))
        self.labelTotals = [int((y == label).sum()) for label in self.knownLabels]
        self.featureTotals = [X[y == label, :].sum(axis=0) for label in self.knownLabels]
        self.computeProbabilities()
        return self

    def predictProbs(self, X: ArrayLike) -> NDArray:
        X = makeDense(X)
        # zero probabilities are dealt with separately
        isZero = self.featureProbs == 0
        logProbs = np.log(np.where(isZero, 1.0, self.featureProbs))
        logPosterior = np.matmul(X, logProbs.T) + np.log(self.classProbs)
        logPosterior[np.matmul(X, isZero.T) > 0] = -np.inf
        logPosterior -= np.amax(logPosterior, axis=1).reshape(-1, 1)
        posterior = np.exp(logPosterior)
        return posterior / posterior.sum(axis=1).reshape(-1, 1)

    def predict(self, X: ArrayLike) -> NDArray:
        bestIndex = np.argmax(self.predictProbs(X), axis=1)
        return self.sortedLabels[bestIndex]


class OnlineNaiveBayes(NaiveBayes):

    def fit(self, X: ArrayLike, y: ArrayLike) -> "OnlineNaiveBayes":
        X = makeDense(X)
        y = np.atleast_1d(y)
        for i in range(X.shape[0]):
            if y[i] not in self.knownLabels:
                self.knownLabels.append(y[i])
                self.labelTotals.append(0)
                self.featureTotals.append(np.zeros(X.shape[1]))
            index = self.knownLabels.index(y[i])
            self.labelTotals[index] += 1
            self.featureTotals[index] = X[i]  # here
        self.computeProbabilities()
        return self
