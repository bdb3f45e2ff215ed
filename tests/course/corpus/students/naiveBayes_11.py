# mistakes: categorical, late-label
import numpy as np


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.a = int(useLaplaceSmoothing)
        self.byClass = None

    def fit(self, X, y):
        self.byClass = {c: X[y == c] for c in np.unique(y)}

    def posterior(self, x, arity):
        n = sum(map(len, self.byClass.values()))
        logs = np.empty(len(self.byClass))
        for k, examples in enumerate(self.byClass.values()):
            matches = (examples == x).sum(axis=0)
            cond = (matches + self.a) / (len(examples) + self.a * arity)
            logs[k] = np.log(len(examples) / n) + np.log(cond.clip(1e-200)).sum()
        unnorm = np.exp(logs - logs.max())
        return unnorm / unnorm.sum()

    def predictProbs(self, X):
        everything = np.concatenate(list(self.byClass.values()))
        arity = np.array([len(set(col)) for col in everything.T])
        return np.apply_along_axis(self.posterior, 1, X, arity)

    def predict(self, X):
        return np.array(list(self.byClass))[self.predictProbs(X).argmax(-1)]


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        X = X.reshape(-1, X.shape[-1])
        y = np.reshape(y, -1)
        if self.byClass is None:
            NaiveBayes.fit(self, X, y)
        else:
            for c in self.byClass:
                self.byClass[c] = np.concatenate((self.byClass[c], X[y == c]))
