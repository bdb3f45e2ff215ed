# mistakes: k-is-rounds, reversed-update
import numpy as np
from sklearn import tree
from sklearn.utils.extmath import weighted_mode

class BoostedDT:
  def __init__(self, numBoostingIters=100, maxTreeDepth=3):
    self.config = (numBoostingIters, maxTreeDepth)

  def fit(self, X, y):
    rounds, depth = self.config
    self.learners, self.importance = [], []
    d = np.ones(len(y)) / len(y)
    for k in range(1, rounds + 1):
      g = tree.DecisionTreeClassifier(max_depth=depth).fit(X, y, sample_weight=d)
      off = g.predict(X) != y
      rate = np.clip(np.sum(d, where=off), 1e-10, 1 - 1e-10)
      b = 0.5 * (np.log((1 - rate) / rate) + np.log(max(k - 1, 1)))
      self.learners += [g]
      self.importance += [b]
      d = np.array([di * np.exp(-b) if o else di * np.exp(b) for di, o in zip(d, off)])
      d /= np.sum(d)

  def predict(self, X):
    table = np.array([g.predict(X) for g in self.learners]).T
    winner, _ = weighted_mode(table, np.array(self.importance), axis=1)
    return winner.ravel().astype(table.dtype)
