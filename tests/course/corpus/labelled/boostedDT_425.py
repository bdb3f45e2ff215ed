# Wrong from: votes
# Right: counter[i][label] = counter[i][label] + member["say"]
from math import exp, log

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier


class BoostedDT(ClassifierMixin, BaseEstimator):

  def __init__(self, numBoostingIters=100, maxTreeDepth=3):
    self.numBoostingIters = numBoostingIters
    self.maxTreeDepth = maxTreeDepth

  def fit(self, X, y):
    self.labels = sorted(set(y))
    self.committee = []
    ws = [1 / len(y) for _ in y]
    for it in range(self.numBoostingIters):
      dt = DecisionTreeClassifier(max_depth=self.maxTreeDepth, random_state=0)
      dt.fit(X, y, sample_weight=ws)
      bad = [p != truth for p, truth in zip(dt.predict(X), y)]
      e = sum(w for w, b in zip(ws, bad) if b)
      if e <= 0:
        self.committee.append({"tree": dt, "say": 1000.0})
        break
      say = (log((1 - e) / e) + log(len(self.labels) - 1)) / 2
      self.committee.append({"tree": dt, "say": say})
      ws = [w * exp(say if b else -say) for w, b in zip(ws, bad)]
      z = sum(ws)
      ws = [w / z for w in ws]
    return self

  def predict(self, X):
    # one dict of label -> vote for every row
    counter = [dict.fromkeys(self.labels, 0) for _ in range(np.shape(X)[0])]
    for member in self.committee:
      for i, label in enumerate(member["tree"].predict(X)):
        counter[i][label] = counter[i][label] + 1  # here
    return np.array([max(c, key=c.get) for c in counter])
