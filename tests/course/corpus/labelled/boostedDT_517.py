# Wrong from: votes
# Right: ballot[y_hat == label, j] += say
import numpy as np
import sklearn.tree


class BoostedDT(object):

    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.rounds = numBoostingIters
        self.depth = maxTreeDepth

    def _grow(self, X, y, sample_w):
        stump = sklearn.tree.DecisionTreeClassifier(max_depth=self.depth)
        return stump.fit(X, y, sample_weight=sample_w)

    def fit(self, X, y):
        n_samples, n_features = X.shape
        self.label_set = np.unique(y)
        n_labels = len(self.label_set)
        self.forest, self.say = [], []
        sample_w = np.ones(n_samples) / n_samples
        for r in range(self.rounds):
            stump = self._grow(X, y, sample_w)
            y_hat = stump.predict(X)
            err_rate = np.average(y_hat != y, weights=sample_w)
            if err_rate == 0.0:
                self.forest, self.say = [stump], [1.0]
                break
            say = np.log((n_labels - 1) * (1 - err_rate) / err_rate) / 2
            self.forest.append(stump)
            self.say.append(say)
            margin = 2 * (y_hat == y) - 1
            sample_w = sample_w * np.exp(-say * margin)
            sample_w = sample_w / sample_w.sum()

    def predict(self, X):
        ballot = np.zeros((len(X), len(self.label_set)))
        for stump, say in zip(self.forest, self.say):
            y_hat = stump.predict(X)
            for j, label in enumerate(self.label_set):
                ballot[y_hat == label, j] = say  # here
        top = np.argmax(ballot, axis=1)
        return self.label_set[top]
