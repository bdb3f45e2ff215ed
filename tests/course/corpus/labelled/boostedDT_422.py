# Wrong from: beta
# Right: b = 0.5*(np.log((1-err)/err) + np.log(K-1))
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier


class BoostedDT(ClassifierMixin, BaseEstimator):

    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        X = np.array(X); y = np.array(y)
        N = X.shape[0]
        T = self.numBoostingIters
        self.C = np.unique(y)
        K = np.size(self.C)

        # %% preallocate
        W = np.zeros((N, T+1))
        W[:, 0] = np.ones(N)/N
        self.B = np.zeros(T)
        self.H = []

        # %% main loop
        for t in range(T):
            mdl = DecisionTreeClassifier(max_depth=self.maxTreeDepth, random_state=0)
            mdl.fit(X, y, sample_weight=W[:, t].copy())
            self.H.append(mdl)
            I = (mdl.predict(X) != y).astype(float)
            err = W[:, t] @ I
            if err == 0:
                self.B[t] = np.sum(np.abs(self.B)) + 1
                break
            b = 0.5*(np.log((1-err)/err) + np.log(K))  # here
            self.B[t] = b
            tmp = W[:, t]*np.exp(b*(2*I-1))
            W[:, t+1] = tmp/np.sum(tmp)
        return self

    def predict(self, X):
        X = np.array(X)
        V = np.zeros((X.shape[0], np.size(self.C)))
        for t in range(len(self.H)):
            yhat = self.H[t].predict(X)
            for k in range(np.size(self.C)):
                V[:, k] = V[:, k] + self.B[t]*(yhat == self.C[k])
        idx = np.argmax(V, 1)
        return self.C[idx]
