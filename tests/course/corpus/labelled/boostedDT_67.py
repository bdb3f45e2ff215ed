# Wrong from: weights. The right rows are picked with ~ on an array of row numbers, which scales the mirror images of the wrong rows instead.
import numpy as np
import sklearn.tree


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.n_rounds = numBoostingIters
        self.tree_depth = maxTreeDepth

    def reweight(self, dist, bad_rows, vote):
        new = dist.copy()
        new[bad_rows] *= np.exp(vote)
        new[~bad_rows] *= np.exp(-vote)  # here
        return new / new.sum()

    def fit(self, X, y):
        self.targets = np.unique(y)
        bonus = np.log(len(self.targets) - 1)
        dist = np.ones(len(X)) / len(X)
        self.members = []
        for r in range(self.n_rounds):
            member = sklearn.tree.DecisionTreeClassifier(max_depth=self.tree_depth)
            member.fit(X, y, sample_weight=dist)
            bad_rows = np.nonzero(member.predict(X) != y)[0]
            loss = max(dist[bad_rows].sum(), 1e-10)
            vote = (np.log((1 - loss) / loss) + bonus) / 2
            self.members.append({"tree": member, "vote": vote})
            dist = self.reweight(dist, bad_rows, vote)

    def predict(self, X):
        table = np.zeros((len(X), len(self.targets)))
        for m in self.members:
            said = m["tree"].predict(X)
            for k, label in enumerate(self.targets):
                table[said == label, k] += m["vote"]
        return self.targets.take(table.argmax(axis=1))
