"""The handout's beta, loops everywhere, lists made in the constructor, and a row at a time."""
import math
from sklearn import tree

class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth
        self.clfs = []
        self.betas = []

    def fit(self, X, y):
        n, d = X.shape
        K = len(set(y))
        w = [1.0 / n] * n
        for t in range(self.numBoostingIters):
            clf = tree.DecisionTreeClassifier(max_depth=self.maxTreeDepth).fit(X, y, w)
            h = clf.predict(X)
            eps = 0
            for i in range(n):
                if h[i] != y[i]:
                    eps += w[i]
            if eps == 0:
                self.clfs, self.betas = [clf], [1]
                return
            beta = 0.5 * (math.log((1 - eps) / eps) + math.log(K - 1))
            for i in range(n):
                w[i] *= math.exp(-beta if h[i] == y[i] else beta)
            total = sum(w)
            w = [v / total for v in w]
            self.clfs.append(clf)
            self.betas.append(beta)

    def predict(self, X):
        guesses = [clf.predict(X) for clf in self.clfs]
        answers = []
        for i in range(len(X)):
            tally = {}
            for h, beta in zip(guesses, self.betas):
                tally[h[i]] = tally.get(h[i], 0) + beta
            answers.append(max(tally, key=tally.get))
        return answers
