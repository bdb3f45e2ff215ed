# Wrong from: scores
# Right: z = np.log(self.p_y) + np.log(self.p_xy[:, used]).dot(x[used])
import numpy as np


def softmax(v):
    shifted = np.exp(v - np.max(v))
    return shifted / np.sum(shifted)


class NaiveBayes:

    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing

    def fit(self, X, y):
        y = np.ravel(y)
        n, d = X.shape
        self.ys = np.unique(y)
        K = self.ys.size
        self.p_y = np.zeros(K)
        self.p_xy = np.zeros((K, d))
        for k in range(K):
            Xk = X[y == self.ys[k], :]
            self.p_y[k] = Xk.shape[0] / n
            top = Xk.sum(axis=0)
            bottom = Xk.sum()
            if self.useLaplaceSmoothing:
                top = top + 1
                bottom = bottom + d
            self.p_xy[k, :] = top / bottom
        return self

    def predictProbs(self, X):
        probs = np.zeros((X.shape[0], self.ys.size))
        for i, x in enumerate(X):
            used = x > 0
            z = np.log(self.p_y) + np.log2(self.p_xy[:, used]).dot(x[used])  # here
            probs[i] = softmax(z)
        return probs

    def predict(self, X):
        best = np.argmax(self.predictProbs(X), axis=1)
        return self.ys[best]


class OnlineNaiveBayes(NaiveBayes):

    def __init__(self, useLaplaceSmoothing=True):
        NaiveBayes.__init__(self, useLaplaceSmoothing)
        self.allX = []
        self.allY = []

    def fit(self, X, y):
        # remember everything so far and refit
        self.allX.extend(np.array(X, ndmin=2))
        self.allY.extend(np.ravel(y))
        return NaiveBayes.fit(self, np.array(self.allX), np.array(self.allY))
