# mistakes: labels-as-indexes
from collections import defaultdict
import numpy as np

class NaiveBayes:
  online = False

  def __init__(self, useLaplaceSmoothing=True):
    self.lap = useLaplaceSmoothing
    self.howMany = defaultdict(int)
    self.vec = defaultdict(float)

  def fit(self, X, y):
    if not self.online:
      self.howMany.clear()
      self.vec.clear()
    pairs = zip(X, y) if X.ndim == 2 else [(X, y)]
    for features, lab in pairs:
      self.howMany[int(lab)] += 1
      self.vec[int(lab)] = self.vec[int(lab)] + features

  def predictProbs(self, X):
    K = len(self.howMany)
    z = np.zeros((len(X), K))
    for c in range(K):
      v = self.vec.get(c, np.zeros(X.shape[1])) + (1 if self.lap else 0)
      pos = v > 0
      z[:, c] = X[:, pos] @ np.log(v[pos] / v.sum())
      z[X[:, ~pos].any(axis=1), c] = -np.inf
      z[:, c] += np.log(self.howMany.get(c, 0) / sum(self.howMany.values()))
    ez = np.e ** (z - z.max(1).reshape(-1, 1))
    return ez / ez.sum(1).reshape(-1, 1)

  def predict(self, X):
    return np.argmax(self.predictProbs(X), 1)

class OnlineNaiveBayes(NaiveBayes):
  online = True
