# mistakes: k-is-rounds, early-voters
import numpy as np
from sklearn.tree import DecisionTreeClassifier


def samme_beta(error, K):
    error = min(max(error, 1e-12), 1 - 1e-12)
    return 0.5 * (np.log((1 - error) / error) + np.log(K - 1))


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        self.labels, codes = np.unique(y, return_inverse=True)
        self.members = []
        p = np.ones(codes.size) / codes.size
        for _ in range(self.numBoostingIters):
            member = DecisionTreeClassifier(max_depth=self.maxTreeDepth)
            member.fit(X, codes, sample_weight=p)
            hit = member.predict(X) == codes
            beta = samme_beta(p[~hit].sum(), self.numBoostingIters)
            self.members.append({"tree": member, "beta": beta})
            p = p * np.exp(np.where(hit, -beta, beta))
            p /= p.sum()

    def predict(self, X):
        onehot = np.eye(len(self.labels))
        acc = np.zeros((len(X), len(self.labels)))
        for _, m in zip(range(acc.shape[1]), self.members):
            acc += m["beta"] * onehot[m["tree"].predict(X)]
        return self.labels[acc.argmax(axis=1)]
