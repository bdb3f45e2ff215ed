# Wrong from: posteriors
# Right: post[i, :] = post[i, :] / np.sum(post[i, :])
import numpy as np
from scipy.sparse import issparse


class NaiveBayes(object):

    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.oldX = None
        self.oldY = None

    def fit(self, X, y):
        X = X.toarray() if issparse(X) else np.array(X)
        y = np.array(y)
        n, d = X.shape
        self.classNames = np.unique(y)
        K = len(self.classNames)
        self.classProbs = np.zeros(K)
        self.condProbs = np.zeros((d, K))
        for k in range(K):
            Xk = X[y == self.classNames[k], :]
            self.classProbs[k] = Xk.shape[0] / n
            top = np.sum(Xk, axis=0)
            bottom = np.sum(Xk)
            if self.useLaplaceSmoothing:
                top = top + 1
                bottom = bottom + d
            self.condProbs[:, k] = top / bottom
        return self

    def predictProbs(self, X):
        X = X.toarray() if issparse(X) else np.array(X, ndmin=2)
        logPost = np.zeros((X.shape[0], len(self.classNames)))
        for k in range(len(self.classNames)):
            p = self.condProbs[:, k]
            ok = p > 0
            logPost[:, k] = X[:, ok] @ np.log(p[ok])
            logPost[:, k] += np.log(self.classProbs[k])
            logPost[X[:, ~ok].sum(axis=1) > 0, k] = -np.inf
        post = np.exp(logPost - np.amax(logPost, axis=1).reshape(-1, 1))
        for i in range(post.shape[0]):
            post[i, :] = post[i, :] / np.linalg.norm(post[i, :])  # here
        return post

    def predict(self, X):
        best = np.argmax(self.predictProbs(X), axis=1)
        return self.classNames[best]


class OnlineNaiveBayes(NaiveBayes):

    def fit(self, X, y):
        X = X.toarray() if issparse(X) else np.array(X, ndmin=2)
        y = np.array(y, ndmin=1)
        if self.oldX is not None:
            X = np.concatenate((self.oldX, X))
            y = np.concatenate((self.oldY, y))
        self.oldX, self.oldY = X, y
        return NaiveBayes.fit(self, X, y)
