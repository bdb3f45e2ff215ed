# Wrong from: weights
from math import exp, log

import numpy as np
import sklearn.tree


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.n_iter = numBoostingIters
        self.depth = maxTreeDepth

    def fit(self, X, y):
        N = len(y)
        self.targets = np.unique(y)
        self.hyps = []
        self.coef = []
        # one row of weights per round
        W = np.ones((self.n_iter + 1, N)) / N
        for t in range(self.n_iter):
            hyp = sklearn.tree.DecisionTreeClassifier(max_depth=self.depth, random_state=0)
            hyp.fit(X, y, sample_weight=W[t])
            ok = hyp.predict(X) == y
            eps = max(float(W[t][~ok].sum()), 1e-12)
            beta = 1 / 2 * (log((1 - eps) / eps) + log(len(self.targets) - 1))
            factor = np.array([exp(-beta) if o else exp(beta) for o in ok])
            W[t + 1] *= factor  # here
            W[t + 1] /= W[t + 1].sum()
            self.hyps.append(hyp)
            self.coef.append(beta)

    def predict(self, X):
        table = np.column_stack([hyp.predict(X) for hyp in self.hyps])
        coef = np.array(self.coef)
        answer = []
        for row in table:
            support = [coef[row == c].sum() for c in self.targets]
            answer.append(self.targets[int(np.argmax(support))])
        return np.array(answer)
