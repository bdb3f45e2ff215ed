# Wrong from: priors
# Right: self.pi = self.nc / self.nc.sum()
import numpy as np
from scipy import sparse
from scipy.special import xlogy
from sklearn.base import BaseEstimator, ClassifierMixin


def arr(X):
  if sparse.issparse(X): X = X.toarray()
  X = np.asarray(X, float)
  return X[None] if X.ndim == 1 else X


class NaiveBayes(ClassifierMixin, BaseEstimator):
  def __init__(self, useLaplaceSmoothing=True):
    self.useLaplaceSmoothing = useLaplaceSmoothing

  def _group(self, X, y, reps):
    # reps = how many examples each row stands for
    self.cls, inv = np.unique(y, return_inverse=True)
    self.nc = np.bincount(inv, weights=reps)
    self.fc = np.zeros((len(self.cls), X.shape[1]))
    np.add.at(self.fc, inv, X)
    s = 1.0 if self.useLaplaceSmoothing else 0.0
    self.pi = (self.nc + s) / (self.nc.sum() + s*len(self.cls))  # here
    self.phi = (self.fc + s) / (self.fc.sum(1)[:, None] + s*X.shape[1])
    return self

  def fit(self, X, y):
    return self._group(arr(X), np.ravel(y), np.ones(np.size(y)))

  def predictProbs(self, X):
    X = arr(X)
    ll = np.column_stack([xlogy(X, p).sum(1) for p in self.phi]) + np.log(self.pi)
    e = np.exp(ll - ll.max(1)[:, None])
    return e / e.sum(1)[:, None]

  def predict(self, X):
    return self.cls[np.argmax(self.predictProbs(X), 1)]


class OnlineNaiveBayes(NaiveBayes):
  def fit(self, X, y):
    X, y, reps = arr(X), np.ravel(y), np.ones(np.size(y))
    if hasattr(self, 'cls'):
      X = np.vstack((self.fc, X))
      y = np.hstack((self.cls, y))
      reps = np.hstack((self.nc, reps))
    return self._group(X, y, reps)
