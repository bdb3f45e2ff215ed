# mistakes: k-is-max-label, stops-at-half
import math
from collections import defaultdict
import numpy as np
from sklearn import tree


class BoostedDT:

    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.rounds = numBoostingIters
        self.limit = maxTreeDepth

    def fit(self, X, y):
        num_labels = 0
        for label in y:
            if label >= num_labels:
                num_labels = label + 1
        self.weak, self.strength = [], []
        instance_w = np.array([1 / len(X) for row in X])
        for step in range(self.rounds):
            model = tree.DecisionTreeClassifier(max_depth=self.limit)
            out = model.fit(X, y, sample_weight=instance_w).predict(X)
            eps = sum(w for w, a, b in zip(instance_w, out, y) if a != b)
            if eps >= 0.5 and step > 0:
                break
            self.weak.append(model)
            if eps == 0:
                self.strength.append(1e6)
                break
            s = 0.5 * (math.log((1 - eps) / eps) + np.log(num_labels - 1))
            self.strength.append(s)
            instance_w *= [math.exp(-s if a == b else s) for a, b in zip(out, y)]
            instance_w /= instance_w.sum()

    def predict(self, X):
        answers = []
        for column in np.transpose([m.predict(X) for m in self.weak]):
            box = defaultdict(float)
            for label, s in zip(column, self.strength):
                box[label] += s
            answers.append(max(box.items(), key=lambda kv: kv[1])[0])
        return np.array(answers)
