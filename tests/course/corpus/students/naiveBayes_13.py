# mistakes: added, labels-as-indexes, switch-ignored
import numpy as np

class NaiveBayes:
	def __init__(self, useLaplaceSmoothing=True):
		self.useLaplaceSmoothing = useLaplaceSmoothing
		self.groups = {}

	def store(self, X, y):
		for i in range(len(y)):
			self.groups.setdefault(int(y[i]), []).append(list(X[i]))

	def fit(self, X, y):
		self.groups = {}
		self.store(X, y)

	def predictProbs(self, X):
		n = sum(len(g) for g in self.groups.values())
		probs = np.zeros((len(X), len(self.groups)))
		for c, g in self.groups.items():
			cnt = np.sum(g, axis=0)
			cond = (cnt + 1) / (np.sum(cnt) + len(cnt))
			for i in range(len(X)):
				probs[i][c] = len(g) / n * np.sum(cond * X[i])
		probs += 1e-300
		return probs / np.sum(probs, axis=1)[:, np.newaxis]

	def predict(self, X):
		return np.argmax(self.predictProbs(X), axis=1)

class OnlineNaiveBayes(NaiveBayes):
	def fit(self, X, y):
		if len(X.shape) < 2:
			self.store([X], [y])
		else:
			self.store(X, y)
