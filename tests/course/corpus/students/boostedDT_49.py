# mistakes: weights-not-passed, labels-as-indexes
import numpy as np
from sklearn import tree

class BoostedDT:

    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.rounds = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def oneRound(self, X, y):
        model = tree.DecisionTreeClassifier(max_depth=self.maxTreeDepth, random_state=0)
        model.fit(X, y)
        diff = np.abs(np.sign(model.predict(X) - y))
        err = max(float(self.sample_weight @ diff), 1e-9)
        beta = (np.log((1 - err) / err) + np.log(self.k - 1)) * 0.5
        self.sample_weight = self.sample_weight * np.exp(2 * beta * diff)
        self.sample_weight /= self.sample_weight.sum()
        return model, beta

    def fit(self, X, y):
        self.k = np.unique(y).shape[0]
        self.sample_weight = np.ones(X.shape[0]) / X.shape[0]
        self.results = [self.oneRound(X, y) for i in range(self.rounds)]

    def predict(self, X):
        rows = np.arange(X.shape[0])
        score = np.zeros([X.shape[0], self.k])
        for model, beta in self.results:
            score[rows, model.predict(X).astype(int) - 1] += beta
        return np.argmax(score, 1) + 1
