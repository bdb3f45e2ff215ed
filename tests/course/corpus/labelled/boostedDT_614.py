# Wrong from: weights
# Right: factor[wrongIdx] = np.exp(self.alpha[t])
'''
Boosted decision trees
'''
import numpy as np
from sklearn.tree import DecisionTreeClassifier


class BoostedDT(object):

    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth
        self.clfs = None
        self.alpha = None

    def fit(self, X, y):
        X = np.array(X)
        y = np.array(y).flatten()
        T = self.numBoostingIters
        numRows = X.shape[0]
        self.classList = sorted(set(y.tolist()))
        numClasses = len(self.classList)
        self.clfs = []
        self.alpha = np.zeros(T)
        # row t holds the weights used in round t
        D = np.ones((T + 1, numRows)) / numRows
        for t in range(T):
            dt = DecisionTreeClassifier(max_depth=self.maxTreeDepth, random_state=7)
            dt.fit(X, y, sample_weight=D[t])
            self.clfs.append(dt)
            yHat = dt.predict(X)
            wrongIdx = np.where(yHat != y)[0]
            errT = np.sum(D[t, wrongIdx])
            errT = min(max(errT, 1e-10), 1 - 1e-10)
            self.alpha[t] = .5 * (np.log((1 - errT) / errT) + np.log(numClasses - 1))
            factor = np.full(numRows, np.exp(-self.alpha[t]))
            factor[wrongIdx] *= np.exp(self.alpha[t])  # here
            D[t + 1] = D[t] * factor
            D[t + 1] /= D[t + 1].sum()
        return self

    def predict(self, X):
        X = np.array(X)
        voteMatrix = np.zeros((len(self.classList), X.shape[0]))
        for t in range(len(self.clfs)):
            yHat = self.clfs[t].predict(X)
            for k in range(len(self.classList)):
                voteMatrix[k, yHat == self.classList[k]] += self.alpha[t]
        return np.array(self.classList)[np.argmax(voteMatrix, axis=0)]
