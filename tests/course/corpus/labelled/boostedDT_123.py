# Wrong from: epsilon
import numpy as np
from sklearn.metrics import accuracy_score
from sklearn.tree import DecisionTreeClassifier


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        self.labels_ = np.unique(y)
        self.trees_, self.betas_ = [], []
        sample_weights = np.full(len(y), 1 / len(y))
        for i in range(self.numBoostingIters):
            dt = DecisionTreeClassifier(max_depth=self.maxTreeDepth, random_state=42)
            dt.fit(X, y, sample_weight=sample_weights)
            y_hat = dt.predict(X)
            err = 1 - accuracy_score(y, y_hat)  # here
            err = np.clip(err, 1e-12, 1 - 1e-12)
            b = 0.5 * (np.log((1 - err) / err) + np.log(self.labels_.size - 1))
            sample_weights[y_hat == y] *= np.exp(-b)
            sample_weights[y_hat != y] *= np.exp(b)
            sample_weights /= np.sum(sample_weights)
            self.trees_.append(dt)
            self.betas_.append(b)
        return self

    def predict(self, X):
        all_preds = np.array([dt.predict(X) for dt in self.trees_])
        totals = [np.dot(self.betas_, all_preds == c) for c in self.labels_]
        return self.labels_[np.argmax(totals, axis=0)]
