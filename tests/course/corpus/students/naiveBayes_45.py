# mistakes: smooths-again, wrong-denominator, logs-normalised
import numpy as np

class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.info = []

    def update(self, X, y):
        for lab in set(y):
            if lab not in [r['lab'] for r in self.info]:
                self.info.append({'lab': lab, 'n': 0, 'f': np.zeros(X.shape[1]), 'tot': 0})
        self.info.sort(key=lambda r: r['lab'])
        for r in self.info:
            mine = X[y == r['lab']]
            r['n'] += len(mine)
            r['tot'] += mine.sum()
            r['f'] += mine.sum(axis=0)
            if self.useLaplaceSmoothing:
                r['f'] += 1
                r['p'] = r['f'] / (r['tot'] + len(self.info))
            else:
                r['p'] = r['f'] / r['tot'] + 1e-300

    def fit(self, X, y):
        self.info = []
        self.update(X, y)

    def predictProbs(self, X):
        N = sum(r['n'] for r in self.info)
        res = np.empty((len(X), len(self.info)))
        for i in range(len(X)):
            z = np.array([np.log(r['n'] / N) + np.sum(X[i] * np.log(r['p'])) for r in self.info])
            z = z - z.min()
            res[i] = z / z.sum() if z.sum() > 0 else 1 / len(z)
        return res

    def predict(self, X):
        return np.array([self.info[np.argmax(p)]['lab'] for p in self.predictProbs(X)])

class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        y = np.array(y).reshape(-1)
        self.update(X.reshape(len(y), -1), y)
