# mistakes: no-perfect-guard, no-k-term, reversed-update
import numpy as np
import sklearn.tree


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.n_iter = numBoostingIters
        self.max_d = maxTreeDepth

    def fit(self, X, y):
        N = len(y)
        W = np.zeros((self.n_iter + 1, N))
        W[0, :] = 1 / N
        self.hyps = []
        self.ys = list(np.unique(y))
        for t in range(0, self.n_iter):
            dt = sklearn.tree.DecisionTreeClassifier(max_depth=self.max_d)
            dt = dt.fit(X, y, sample_weight=W[t])
            correct = dt.predict(X) == y
            epsilon = np.sum(W[t] * np.logical_not(correct))
            beta = 0.5 * np.log((1.0 - epsilon) / epsilon)
            for i in range(N):
                if correct[i]:
                    W[t + 1, i] = W[t, i] * np.e ** beta
                else:
                    W[t + 1, i] = W[t, i] * np.e ** (-beta)
            W[t + 1] /= sum(W[t + 1])
            self.hyps.append({"tree": dt, "beta": beta})

    def predict(self, X):
        preds = [h["tree"].predict(X) for h in self.hyps]
        y = []
        for i in range(X.shape[0]):
            v = {c: 0 for c in self.ys}
            for h, p in zip(self.hyps, preds):
                v[p[i]] += h["beta"]
            y.append(max(v, key=v.get))
        return np.asarray(y)
