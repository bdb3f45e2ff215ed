# mistakes: added
import numpy as np


class NaiveBayes(object):
    """Multinomial naive Bayes."""

    def __init__(self, useLaplaceSmoothing=True):
        self.pseudo = float(useLaplaceSmoothing)

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        member = (np.asarray(y)[None, :] == self.classes_[:, None]).astype(float)
        self.class_count_ = member.sum(axis=1)
        self.feature_count_ = member @ X
        return self

    def predictProbs(self, X):
        smoothed = self.feature_count_ + self.pseudo
        likelihood = smoothed / smoothed.sum(axis=1)[:, None]
        prior = self.class_count_ / self.class_count_.sum()
        z = X @ likelihood.T + prior
        z = np.exp(z - z.max(axis=1)[:, None])
        return z / z.sum(axis=1)[:, None]

    def predict(self, X):
        return self.classes_[self.predictProbs(X).argmax(axis=1)]


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        X, y = np.atleast_2d(X), np.atleast_1d(y)
        if not hasattr(self, "classes_"):
            return super().fit(X, y)
        for x, c in zip(X, y):
            at = np.searchsorted(self.classes_, c)
            if c not in self.classes_:
                self.classes_ = np.insert(self.classes_, at, c)
                self.class_count_ = np.insert(self.class_count_, at, 0)
                self.feature_count_ = np.insert(self.feature_count_, at, 0, axis=0)
            self.class_count_[at] += 1
            self.feature_count_[at] += x
        return self
