# mistakes: k-is-max-label, stops-at-half, early-voters
import numpy as np
from math import log, exp
from sklearn.tree import DecisionTreeClassifier

class BoostedDT(object):
  def __init__(self, numBoostingIters=100, maxTreeDepth=3):
    self.T, self.md = numBoostingIters, maxTreeDepth

  def fit(self, X, y):
    self.labs = sorted(set(y.tolist()))
    K = self.labs[-1] + 1
    self.ens = []
    w = np.ones(len(y))
    for _ in range(self.T):
      w = w / w.sum()
      stump = DecisionTreeClassifier(max_depth=self.md)
      stump.fit(X, y, sample_weight=w)
      missed = [i for i, v in enumerate(stump.predict(X)) if v != y[i]]
      if not missed:
        self.ens = [(stump, 1.0)]
        break
      e = w[missed].sum()
      if e > 0.5 and len(self.ens) > 0:
        break
      b = 0.5 * (log((1 - e) / e) + log(K - 1))
      self.ens.append((stump, b))
      w[missed] *= exp(2 * b)

  def predict(self, X):
    n = X.shape[0]
    best = np.full(n, -np.inf)
    res = np.zeros(n, dtype=int)
    for lab in self.labs:
      sc = np.zeros(n)
      for stump, b in self.ens[:len(self.labs)]:
        sc += b * (stump.predict(X) == lab)
      res[sc > best] = lab
      best = np.maximum(best, sc)
    return res
