# Wrong from: probabilities. dict.fromkeys gives all the new labels of a call one shared array of feature totals.
import numpy as np
from scipy.special import logsumexp, xlogy


class NaiveBayes:
    keeps_counts = False

    def __init__(self, useLaplaceSmoothing=True):
        self.pseudo = float(useLaplaceSmoothing)
        self.words, self.docs = {}, {}

    def fit(self, X, y):
        if not self.keeps_counts:
            self.words, self.docs = {}, {}
        y = np.ravel(y)
        X = np.reshape(X, (len(y), -1))
        fresh = [c for c in set(y) if c not in self.docs]
        self.docs.update(dict.fromkeys(fresh, 0))
        self.words.update(dict.fromkeys(fresh, np.zeros(X.shape[1])))  # here
        for c in set(y):
            self.docs[c] += np.count_nonzero(y == c)
            self.words[c] += X[y == c].sum(axis=0)
        self.order = sorted(self.docs)
        sizes = np.array([self.docs[c] for c in self.order])
        self.log_prior = np.log(sizes / sizes.sum())
        table = np.array([self.words[c] for c in self.order]) + self.pseudo
        self.likelihood = table / table.sum(axis=1, keepdims=True)

    def predictProbs(self, X):
        z = np.array([xlogy(X, p).sum(axis=1) for p in self.likelihood]).T + self.log_prior
        return np.exp(z - logsumexp(z, axis=1, keepdims=True))

    def predict(self, X):
        return np.take(self.order, self.predictProbs(X).argmax(axis=1))


class OnlineNaiveBayes(NaiveBayes):
    keeps_counts = True
