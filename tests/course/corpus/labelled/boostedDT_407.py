# Wrong from: stopping
# Right: if e_t >= 1 - 1 / k and t > 0:
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier


class BoostedDT(ClassifierMixin, BaseEstimator):

    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        y = np.array(y)
        self.y_values = np.unique(y)
        k = self.y_values.shape[0]
        w_t = np.ones(y.shape[0])
        w_t /= y.shape[0]
        self.hypotheses = []

        for t in range(0, self.numBoostingIters):
            h_t = DecisionTreeClassifier(max_depth=self.maxTreeDepth)
            h_t.fit(X, y, sample_weight=w_t)
            incorrect = np.not_equal(h_t.predict(X), y)
            e_t = np.dot(w_t, incorrect)
            # print(t, e_t)

            # no better than guessing, give up
            if e_t >= 0.5 and t > 0:  # here
                break
            if e_t == 0:
                self.hypotheses.append({"tree": h_t, "beta": 99999.0})
                break

            b_t = (1 / 2) * (np.log((1 - e_t) / e_t) + np.log(k - 1))
            self.hypotheses.append({"tree": h_t, "beta": b_t})
            w_t = w_t * np.exp(b_t * (2 * incorrect - 1))
            w_t /= np.sum(w_t)

        return self

    def predict(self, X):
        all_preds = np.array([h["tree"].predict(X) for h in self.hypotheses])
        all_betas = np.array([h["beta"] for h in self.hypotheses])
        class_scores = []
        for value in self.y_values:
            class_scores.append(np.dot(all_betas, all_preds == value))
        return self.y_values[np.argmax(class_scores, axis=0)]
