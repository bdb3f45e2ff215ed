# Wrong from: priors
import numpy as np


def normalise_rows(M):
    return M / M.sum(axis=1)[:, np.newaxis]


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.pseudo = 1.0 if useLaplaceSmoothing else 0.0

    def fit(self, X, y):
        self.labels = np.unique(y)
        member = (self.labels[:, None] == y).astype(float)
        self.p_y = (member @ X).sum(axis=1) / X.sum()  # here
        self.p_xy = normalise_rows(member @ X + self.pseudo)

    def predictProbs(self, X):
        joint = np.zeros((len(X), len(self.labels)))
        for k in range(len(self.labels)):
            logs = np.log(np.clip(self.p_xy[k], 1e-300, None))
            joint[:, k] = np.log(self.p_y[k]) + np.sum(X * logs, axis=1)
        joint = joint - joint.max(axis=1)[:, np.newaxis]
        return normalise_rows(np.exp(joint))

    def predict(self, X):
        return self.labels[self.predictProbs(X).argmax(axis=1)]


class OnlineNaiveBayes(NaiveBayes):
    def __init__(self, useLaplaceSmoothing=True):
        super().__init__(useLaplaceSmoothing)
        self.rows = []
        self.answers = []

    def fit(self, X, y):
        self.rows.extend(np.atleast_2d(X).tolist())
        self.answers.extend(np.atleast_1d(y).tolist())
        super().fit(np.array(self.rows), np.array(self.answers))
