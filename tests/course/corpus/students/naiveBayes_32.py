# mistakes: one-row, k-is-max-label, logs-normalised
import numpy as np

class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.smoothed = useLaplaceSmoothing
        self.trainX = self.trainY = None

    def fit(self, X, y):
        self.labelList = list(np.unique(y))
        self.numClasses = int(np.max(y) + 1)
        self.priors, self.likes = [], []
        for lbl in self.labelList:
            subset = X[np.where(y == lbl)[0], :]
            self.priors.append(np.log(subset.shape[0] / X.shape[0]))
            if self.smoothed:
                frac = (np.sum(subset, 0) + 1) / (np.sum(subset) + X.shape[1])
            else:
                frac = np.sum(subset, 0) / np.sum(subset)
            self.likes.append([np.log(f) if f > 0 else -1e8 for f in frac])

    def predict(self, X):
        best = np.argmax(np.dot(X, np.transpose(self.likes)) + self.priors, axis=1)
        return np.array([self.labelList[b] for b in best])

    def predictProbs(self, X):
        probs = np.zeros([X.shape[0], self.numClasses])
        for i in range(X.shape[0]):
            norm = 0
            for k in range(len(self.labelList)):
                probs[i, k] = self.priors[k] + np.dot(X[i], self.likes[k])
                norm += probs[i, k]
            probs[i, :] /= norm
        return probs

class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        if self.trainX is None:
            self.trainX, self.trainY = np.copy(X), np.copy(y)
        else:
            self.trainX = np.append(self.trainX, X, axis=0)
            self.trainY = np.append(self.trainY, y)
        super().fit(self.trainX, self.trainY)
