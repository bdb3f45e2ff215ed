# mistakes: labels-as-indexes, no-perfect-guard
import numpy as np
from sklearn import tree

class BoostedDT:

    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        '''
        Constructor
        '''
        self.T = numBoostingIters
        self.trees = [tree.DecisionTreeClassifier(max_depth=maxTreeDepth) for t in range(self.T)]
        self.beta = np.zeros(self.T)

    def fit(self, X, y):
        '''
        Trains the model
        '''
        self.numClasses = len(set(y))
        W = np.repeat(1. / y.size, y.size)
        for t, dt in enumerate(self.trees):
            dt.fit(X, y, sample_weight=W)
            miss = (dt.predict(X) != y).astype(float)
            e = np.dot(W, miss)
            self.beta[t] = 0.5 * (np.log((1 - e) / e) + np.log(self.numClasses - 1))
            W = W * np.exp(self.beta[t] * (2 * miss - 1))
            W = W / np.sum(W)

    def predict(self, X):
        '''
        Used the model to predict values for each instance in X
        '''
        rows = np.arange(len(X))
        total = np.zeros((len(X), self.numClasses))
        for t in range(self.T):
            total[rows, self.trees[t].predict(X).astype(int) - 1] += self.beta[t]
        return total.argmax(axis=1) + 1
