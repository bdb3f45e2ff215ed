# Wrong from: weights. The right rows are multiplied by -exp(beta) instead of exp(-beta), which gives weights of both signs.
import numpy as np
import sklearn.tree


class BoostedDT:
    """AdaBoost-SAMME over shallow trees."""

    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        self.uniq = np.unique(y)
        self.pairs = []
        dist = np.ones(y.shape) / y.size
        for _ in range(self.numBoostingIters):
            dt = sklearn.tree.DecisionTreeClassifier(max_depth=self.maxTreeDepth)
            dt.fit(X, y, sample_weight=dist.copy())
            hit = np.equal(dt.predict(X), y)
            e_t = np.sum(dist, where=~hit)
            if e_t < 1e-10:
                e_t = 1e-10
            b_t = 0.5 * (np.log((1.0 - e_t) / e_t) + np.log(self.uniq.size - 1.0))
            dist[~hit] *= np.exp(b_t)
            dist[hit] *= -np.exp(b_t)  # here
            dist /= dist.sum()
            self.pairs.append([b_t, dt])

    def predict(self, X):
        by_label = {c: np.zeros(len(X)) for c in self.uniq}
        for b_t, dt in self.pairs:
            p = dt.predict(X)
            for c in by_label:
                by_label[c] += b_t * (p == c)
        return self.uniq[np.column_stack(list(by_label.values())).argmax(axis=1)]
