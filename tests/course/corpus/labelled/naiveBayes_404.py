# Wrong from: priors
# Right: self.num_per_class[c] += len(Xc)
import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin


class NaiveBayes(ClassifierMixin, BaseEstimator):

    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.num_per_class = {}
        self.feat_sums = {}

    def clean(self, X):
        X = X.toarray() if issparse(X) else np.array(X)
        if X.ndim == 1:
            X = X.reshape(1, -1)
        return X.astype(float)

    def make_tables(self):
        self.labels = sorted(self.num_per_class.keys())
        sizes = np.array([self.num_per_class[c] for c in self.labels])
        self.p_y = sizes / sizes.sum()
        table = []
        for c in self.labels:
            f = self.feat_sums[c]
            if self.useLaplaceSmoothing == True:
                table.append((f + 1) / (f.sum() + len(f)))
            else:
                table.append(f / f.sum())
        self.p_x_y = np.array(table)

    def fit(self, X, y):
        X = self.clean(X)
        y = np.array(y).reshape(-1)
        self.num_per_class = {c: np.sum(y == c) for c in np.unique(y)}
        self.feat_sums = {c: X[y == c].sum(axis=0) for c in np.unique(y)}
        self.make_tables()
        return self

    def predictProbs(self, X):
        X = self.clean(X)
        out = np.empty((len(X), len(self.labels)))
        for i, x in enumerate(X):
            used = x > 0
            z = np.log(self.p_y) + (np.log(self.p_x_y[:, used]) * x[used]).sum(axis=1)
            ez = np.exp(z - max(z))
            out[i] = ez / ez.sum()
        return out

    def predict(self, X):
        winners = np.argmax(self.predictProbs(X), axis=1)
        return np.array(self.labels)[winners]


class OnlineNaiveBayes(NaiveBayes):

    def fit(self, X, y):
        X = self.clean(X)
        y = np.array(y).reshape(-1)
        for c in np.unique(y):
            Xc = X[y == c]
            # label we have not seen before
            if c not in self.num_per_class:
                self.num_per_class[c] = 0
                self.feat_sums[c] = np.zeros(X.shape[1])
            self.num_per_class[c] += 1  # here
            self.feat_sums[c] += Xc.sum(axis=0)
        self.make_tables()
        return self
