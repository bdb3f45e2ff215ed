from collections import defaultdict
import numpy as np
from sklearn.tree import DecisionTreeClassifier


class BoostedDT:

    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        y = np.array(y)
        k = max(len(set(y.tolist())), 2)
        self.book = []
        history = np.zeros(len(y))   # sum of the betas of the trees that missed each row
        while len(self.book) != self.numBoostingIters:
            w = np.exp(2 * (history - history.max()))
            t = DecisionTreeClassifier(max_depth=self.maxTreeDepth)
            t.fit(X, y, sample_weight=w * len(y) / w.sum())
            off = t.predict(X) != y
            e = np.average(off, weights=w)
            beta = np.log(np.sqrt((k - 1) * (1 - e) / e)) if e > 0 else 1 + sum(b for _, b, _ in self.book)
            # remember what each leaf says
            self.book.append((t, beta, t.classes_[t.tree_.value[:, 0].argmax(1)]))
            if e == 0:
                break
            history[off] += beta

    def predict(self, X):
        ballots = defaultdict(lambda: defaultdict(float))
        for t, beta, says in self.book:
            for i, leaf in enumerate(t.apply(X)):
                ballots[i][says[leaf]] += beta
        winners = []
        for i in range(len(X)):
            ranked = sorted(ballots[i].items(), key=lambda kv: (-kv[1], kv[0]))
            winners.append(ranked[0][0])
        return np.array(winners)
