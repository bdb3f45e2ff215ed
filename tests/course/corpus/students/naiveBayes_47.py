# mistakes: changes-x, added, switch-ignored
import numpy as np

def addRows(sums, nums, X, y):
    for i in range(X.shape[0]):
        c = int(y[i])
        if c in sums:
            sums[c] += X[i]
            nums[c] += 1
        else:
            sums[c] = X[i]
            nums[c] = 1

class NaiveBayes:
    def __init__(self, useLaplaceSmoothing=True):
        self.laplace = useLaplaceSmoothing
        self.sums = dict()
        self.nums = dict()
    def fit(self, X, y):
        self.sums.clear()
        self.nums.clear()
        addRows(self.sums, self.nums, X, y)
    def posterior(self, x):
        post = {}
        for c in sorted(self.sums):
            total = self.nums[c] / sum(self.nums.values())
            denom = self.sums[c].sum() + len(x)
            for j in np.nonzero(x)[0]:
                p = (self.sums[c][j] + 1) / denom
                total += p ** x[j]
            post[c] = total
        Z = sum(post.values())
        return {c: post[c] / Z for c in post}
    def predictProbs(self, X):
        return np.array([list(self.posterior(x).values()) for x in X])
    def predict(self, X):
        ans = []
        for x in X:
            post = self.posterior(x)
            ans.append(max(post, key=lambda c: post[c]))
        return np.array(ans)

class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        if np.ndim(y) == 0:
            addRows(self.sums, self.nums, X.reshape(1, -1), [y])
        else:
            addRows(self.sums, self.nums, X, y)
