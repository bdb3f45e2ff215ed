# Wrong from: votes. The trees' predictions are reshaped instead of transposed, so each row collects other rows' votes.
import numpy as np
from sklearn.tree import DecisionTreeClassifier


class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.M = numBoostingIters
        self.d = maxTreeDepth

    def fit(self, X, y):
        self.values, codes = np.unique(y, return_inverse=True)
        self.K = len(self.values)
        self.forest, self.coef = [], []
        p = np.ones(len(codes)) / len(codes)
        for _ in range(self.M):
            g = DecisionTreeClassifier(max_depth=self.d).fit(X, codes, sample_weight=p)
            loss = max(1 - g.score(X, codes, sample_weight=p), 1e-10)
            factor = np.sqrt((self.K - 1) * (1 - loss) / loss)
            p = np.where(g.predict(X) == codes, p / factor, p * factor)
            p = p / p.sum()
            self.forest.append(g)
            self.coef.append(np.log(factor))

    def predict(self, X):
        ballots = np.array([g.predict(X) for g in self.forest])
        ballots = ballots.reshape(len(X), len(self.forest))  # here
        winners = []
        for ballot in ballots:
            winners.append(np.bincount(ballot, weights=self.coef, minlength=self.K).argmax())
        return self.values[winners]
