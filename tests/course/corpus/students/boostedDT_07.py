# mistakes: labels-as-indexes, no-k-term, depth-ignored
import numpy as np
from sklearn import tree

class BoostedDT:
  def __init__(self, numBoostingIters=100, maxTreeDepth=3):
    self.numBoostingIters = numBoostingIters
    self.maxTreeDepth = maxTreeDepth

  def fit(self, X, y):
    self.nClass = np.unique(y).shape[0]
    self.clfs = {}
    self.coef = {}
    wt = np.ones(X.shape[0])
    for r in range(self.numBoostingIters):
      wt = wt / wt.sum()
      stump = tree.DecisionTreeClassifier(max_depth=1)
      stump.fit(X, y, sample_weight=wt)
      yhat = stump.predict(X)
      err = np.sum(wt * (yhat != y))
      self.clfs[r] = stump
      self.coef[r] = 0.5 * np.log((1 - err) / (err + 1e-16))
      for i in range(len(wt)):
        sign = -1 if yhat[i] == y[i] else 1
        wt[i] = wt[i] * np.exp(sign * self.coef[r])

  def predict(self, X):
    best = np.zeros(len(X), dtype=int)
    bestScore = np.full(len(X), -np.inf)
    for c in range(self.nClass):
      s = np.zeros(len(X))
      for r in self.clfs:
        s += self.coef[r] * (self.clfs[r].predict(X) == c)
      best[s > bestScore] = c
      bestScore = np.maximum(s, bestScore)
    return best
