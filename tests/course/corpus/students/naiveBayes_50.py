# mistakes: prior-of-counts
import numpy as np

class NaiveBayes:

	def __init__(self, useLaplaceSmoothing=True):
		self.useLaplaceSmoothing = useLaplaceSmoothing
		self.cls = np.array([], dtype=int)
		self.table = None

	def grow(self, X, y):
		if self.table is None:
			self.table = np.zeros((0, X.shape[1]))
		for xi, yi in zip(X, y):
			at = np.searchsorted(self.cls, yi)
			if yi not in self.cls:
				self.cls = np.insert(self.cls, at, yi)
				self.table = np.insert(self.table, at, 0, axis=0)
			self.table[at, :] += xi

	def fit(self, X, y):
		self.__init__(self.useLaplaceSmoothing)
		self.grow(X, y)

	def predictProbs(self, X):
		classTotals = self.table.sum(axis=1)
		prior = classTotals / classTotals.sum()
		extra = 1.0 if self.useLaplaceSmoothing else 0.0
		cond = (self.table.T + extra) / (classTotals + extra * X.shape[1])
		result = []
		for x in X:
			used = x > 0
			z = np.log(prior) + (x[used, None] * np.log(cond[used])).sum(axis=0)
			z = np.exp(z - np.max(z))
			result.append(z / np.sum(z))
		return np.array(result)

	def predict(self, X):
		return self.cls[self.predictProbs(X).argmax(axis=1)]

class OnlineNaiveBayes(NaiveBayes):

	def fit(self, X, y):
		if len(X.shape) < 2:
			X, y = np.array([X]), [y]
		self.grow(X, y)
