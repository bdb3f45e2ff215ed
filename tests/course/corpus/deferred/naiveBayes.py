import numpy as np
import scipy.sparse as sp


def build(chunks, laplace):
    X = np.vstack([c[0] for c in chunks])
    names, which, sizes = np.unique(np.hstack([c[1] for c in chunks]), return_inverse=True, return_counts=True)
    picker = sp.csr_matrix((np.ones(len(which)), (which, np.arange(len(which)))))
    occ = picker @ X + bool(laplace)
    never = occ == 0
    bits = np.log2(np.where(never, 1, occ))
    totals = occ.sum(axis=1)
    totalBits = np.log2(np.where(totals == 0, 1, totals))

    def posterior(Q):
        z = np.log2(sizes) + Q @ bits.T - np.outer(Q.sum(axis=1), totalBits)
        dead = Q @ never.T > 0
        dead[dead.all(axis=1)] = False
        z[dead] = -np.inf
        p = 2.0 ** (z - z.max(axis=1)[:, None])
        return p / p.sum(axis=1)[:, None]
    return names, posterior


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.chunks = ()
        self.ready = None

    def fit(self, X, y):
        self.chunks, self.ready = ((np.array(X, float), np.array(y)),), None

    def predictProbs(self, X):
        # the real training is put off until somebody asks
        self.ready = self.ready or build(self.chunks, self.useLaplaceSmoothing)
        return self.ready[1](np.atleast_2d(X))

    def predict(self, X):
        k = self.predictProbs(X).argmax(axis=1)
        return self.ready[0][k]


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        before = self.chunks
        super().fit(X, y)
        self.chunks = before + self.chunks
