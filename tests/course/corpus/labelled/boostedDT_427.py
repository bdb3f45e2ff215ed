# Wrong from: epsilon
# Right: clf.fit(X, y, sample_weight=self.instWeights)
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier


class BoostedDT(ClassifierMixin, BaseEstimator):

    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def _initFields(self, y):
        self.uniqueLabels = np.unique(y)
        self.instWeights = np.ones(len(y)) / float(len(y))
        self.clfs = list()
        self.clfWeights = list()

    def _doOneRound(self, X, y):
        clf = DecisionTreeClassifier(max_depth=self.maxTreeDepth, random_state=0)
        clf.fit(X, y)  # here
        isWrong = np.not_equal(clf.predict(X), y)
        error = float(np.dot(self.instWeights, isWrong))
        self.clfs.append(clf)
        if (error == 0):
            self.clfWeights.append(sum(self.clfWeights) + 1.0)
            return False
        k = len(self.uniqueLabels)
        clfWeight = 0.5 * (np.log((1.0 - error) / error) + np.log(k - 1.0))
        self.clfWeights.append(clfWeight)
        signs = np.where(isWrong, -1.0, 1.0)
        self.instWeights = np.multiply(self.instWeights, np.exp(-clfWeight * signs))
        self.instWeights = np.divide(self.instWeights, np.sum(self.instWeights))
        return True

    def fit(self, X, y):
        y = np.array(y)
        self._initFields(y)
        keepGoing = True
        count = 0
        while (keepGoing and count < self.numBoostingIters):
            keepGoing = self._doOneRound(X, y)
            count += 1
        return self

    def predict(self, X):
        allPreds = np.array([clf.predict(X) for clf in self.clfs])
        totals = []
        for label in self.uniqueLabels:
            totals.append(np.dot(self.clfWeights, allPreds == label))
        return self.uniqueLabels[np.argmax(totals, axis=0)]
