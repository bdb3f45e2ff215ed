"""Uses no scikit-learn at all: the weighted Gini trees are the student's own."""
import numpy as np

def grow(X, mass, depth):
    total, best = mass.sum(0), None
    for j in range(X.shape[1] if depth and np.count_nonzero(total) > 1 else 0):
        order = np.argsort(X[:, j])
        x, left = X[order, j], mass[order].cumsum(0)[:-1]
        purity = sum((side**2).sum(1) / np.maximum(side.sum(1), 1e-300) for side in (left, total - left))
        i = np.where(x[1:] > x[:-1], purity, -1).argmax()
        if x[i + 1] > x[i] and (best is None or purity[i] > best[0]):
            best = purity[i], j, (x[i] + x[i + 1]) / 2
    if best is None:
        return lambda Q: np.full(len(Q), total.argmax())
    _, j, cut = best
    low, high = (grow(X[side], mass[side], depth - 1) for side in (X[:, j] <= cut, X[:, j] > cut))
    return lambda Q: np.where(Q[:, j] <= cut, low(Q), high(Q))

class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.T, self.depth = numBoostingIters, maxTreeDepth

    def fit(self, X, y):
        self.labels, y = np.unique(y, return_inverse=True)
        self.eye, self.members, w = np.eye(len(self.labels)), [], np.ones(len(y)) / len(y)
        for _ in range(self.T):
            tree = grow(X, self.eye[y] * w[:, None], self.depth)
            wrong = tree(X) != y
            error = max(w @ wrong, 1e-10)
            beta = (np.log(1 / error - 1) + np.log(len(self.labels) - 1)) / 2
            w = w * np.exp(np.where(wrong, beta, -beta))
            w /= w.sum()
            self.members.append((tree, beta))

    def predict(self, X):
        return self.labels[sum(beta * self.eye[tree(X)] for tree, beta in self.members).argmax(1)]
