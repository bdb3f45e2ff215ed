# Wrong from: scores
import numpy as np


class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.flag = useLaplaceSmoothing
        self.xs = []
        self.ys = []

    def fit(self, X, y):
        self.u = sorted(set(y))
        self.pri = []
        self.lik = []
        for c in self.u:
            sub = np.array([X[i] for i in range(len(y)) if y[i] == c])
            self.pri.append(len(sub) / len(y))
            tot = np.sum(sub, axis=0)
            if self.flag == True:
                self.lik.append((tot + 1) / (np.sum(tot) + len(tot)))
            else:
                self.lik.append(tot / np.sum(tot))

    def predictProbs(self, X):
        ans = np.zeros((len(X), len(self.u)))
        for i in range(len(X)):
            for k in range(len(self.u)):
                terms = X[i] * np.log(self.lik[k] + 1e-300)
                ans[i][k] = np.sum(terms + np.log(self.pri[k]))  # here
            ans[i] = np.exp(ans[i] - np.max(ans[i]))
            ans[i] = ans[i] / np.sum(ans[i])
        return ans

    def predict(self, X):
        return np.array([self.u[k] for k in np.argmax(self.predictProbs(X), axis=1)])


class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        self.xs.extend(np.array(X, ndmin=2))
        self.ys.extend(np.array(y, ndmin=1))
        NaiveBayes.fit(self, self.xs, self.ys)
