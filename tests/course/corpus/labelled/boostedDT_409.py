# Wrong from: weights
# Right: instance_w = new_w / np.sum(new_w)
from collections import defaultdict

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier


class BoostedDT(ClassifierMixin, BaseEstimator):

    def __init__(self, numBoostingIters: int = 100, maxTreeDepth: int = 3) -> None:
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        targets = np.asarray(y)
        n_classes = len(set(targets))
        instance_w = np.array([1 / len(targets) for _ in targets])
        self.forest = []
        self.say = []

        for round_num in range(1, self.numBoostingIters + 1):
            weak = DecisionTreeClassifier(max_depth=self.maxTreeDepth, random_state=1)
            weak.fit(X, targets, sample_weight=instance_w)
            mistakes = weak.predict(X) != targets
            weighted_error = (instance_w * mistakes).sum()

            if not mistakes.any():
                # nothing left to boost
                self.forest = [weak]
                self.say = [1.0]
                return self

            ratio = (1 - weighted_error) / weighted_error
            amount_of_say = 0.5 * (np.log(ratio) + np.log(n_classes - 1))
            self.forest += [weak]
            self.say += [amount_of_say]

            exponent = np.array([amount_of_say if m else -amount_of_say for m in mistakes])
            new_w = instance_w * np.exp(exponent)
            # make it a distribution again
            instance_w = new_w / np.sum(instance_w)  # here

        return self

    def predict(self, X):
        per_tree = [weak.predict(X) for weak in self.forest]
        final = []
        for opinions in zip(*per_tree):
            box = defaultdict(float)
            for label, amount in zip(opinions, self.say):
                box[label] += amount
            final.append(max(sorted(box), key=lambda label: box[label]))
        return np.array(final)
