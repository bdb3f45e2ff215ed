# Wrong from: weights. The update uses the two-class product of label and prediction, on class numbers, instead of +1 for right and -1 for wrong.
import numpy as np
from sklearn.tree import DecisionTreeClassifier


def samme_beta(e, k):
    e = max(e, 1e-10)
    return 0.5 * np.log((k - 1) * (1 - e) / e)


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.iters, self.max_depth = numBoostingIters, maxTreeDepth

    def fit(self, X, y):
        self.names, target = np.unique(y, return_inverse=True)
        self.models, self.says = [], []
        w = np.ones(target.shape) / target.size
        for i in range(self.iters):
            model = DecisionTreeClassifier(max_depth=self.max_depth, random_state=0)
            guess = model.fit(X, target, sample_weight=w).predict(X)
            say = samme_beta(np.sum(w * (guess != target)), len(self.names))
            w = w * np.exp(-say * target * guess)  # here
            w = w / np.sum(w)
            self.models.append(model)
            self.says.append(say)

    def predict(self, X):
        guesses = np.array([m.predict(X) for m in self.models])
        best = [np.bincount(col, weights=self.says).argmax() for col in guesses.T]
        return self.names[best]
