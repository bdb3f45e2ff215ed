# Wrong from: probabilities
# Right: bottom = np.sum(examples)
import numpy as np
from scipy import sparse
from scipy.special import xlogy
from sklearn.base import BaseEstimator, ClassifierMixin


def make_2d(X):
    if sparse.issparse(X):
        X = X.toarray()
    X = np.array(X, dtype=float)
    if X.ndim == 1:
        X = X.reshape(1, -1)
    return X


class NaiveBayes(ClassifierMixin, BaseEstimator):
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing

    def fit(self, X, y):
        X = make_2d(X)
        y = np.array(y).flatten()
        n, d = X.shape
        self.class_names = np.unique(y)
        self.p_y = []
        self.p_x_given_y = []
        for name in self.class_names:
            examples = X[y == name]
            self.p_y.append(len(examples) / n)
            top = np.sum(examples, axis=0)
            bottom = len(examples)  # here
            if self.useLaplaceSmoothing:
                top = top + 1
                bottom = bottom + d
            self.p_x_given_y.append(top / bottom)
        return self

    def predictProbs(self, X):
        answer = []
        for x in make_2d(X):
            logs = []
            for c in range(len(self.class_names)):
                logs.append(np.log(self.p_y[c]) + np.sum(xlogy(x, self.p_x_given_y[c])))
            # softmax trick from the handout
            logs = np.array(logs) - max(logs)
            answer.append(np.exp(logs) / np.sum(np.exp(logs)))
        return np.array(answer)

    def predict(self, X):
        probs = self.predictProbs(X)
        best = np.argmax(probs, axis=1)
        return self.class_names[best]


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        # remember everything so far and train again
        if hasattr(self, "all_X"):
            self.all_X = np.vstack((self.all_X, make_2d(X)))
            self.all_y = np.append(self.all_y, y)
        else:
            self.all_X = make_2d(X)
            self.all_y = np.array(y).flatten()
        super().fit(self.all_X, self.all_y)
        return self
