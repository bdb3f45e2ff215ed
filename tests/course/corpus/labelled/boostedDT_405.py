# Wrong from: beta
# Right: self.K = len(np.unique(y))
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier

class BoostedDT(ClassifierMixin, BaseEstimator):
  def __init__(self, numBoostingIters=100, maxTreeDepth=3):
    self.numBoostingIters = numBoostingIters
    self.maxTreeDepth = maxTreeDepth

  def fit(self, X, y):
    X = np.asarray(X)
    y = np.asarray(y)
    n = X.shape[0]
    self.K = len(y)  # here
    self.h = {}
    self.b = {}
    w = np.ones(n)*(1/n)
    for t in range(self.numBoostingIters):
      self.h[t] = DecisionTreeClassifier(max_depth=self.maxTreeDepth, random_state=42)
      self.h[t].fit(X, y, sample_weight=w)
      ok = self.h[t].predict(X) == y
      e = np.sum(w[~ok])
      if e == 0:
        self.b[t] = np.inf
        break
      self.b[t] = .5*(np.log((1-e)/e) + np.log(self.K-1))
      w = w*np.where(ok, np.exp(-self.b[t]), np.exp(self.b[t]))
      w = w/np.sum(w)
    return self

  def predict(self, X):
    X = np.asarray(X)
    cls = self.h[0].classes_
    out = np.zeros((len(cls), len(X)))
    for t in self.h:
      idx = np.searchsorted(cls, self.h[t].predict(X))
      out[idx, np.arange(len(X))] += self.b[t]
    return cls[np.argmax(out, axis=0)]
