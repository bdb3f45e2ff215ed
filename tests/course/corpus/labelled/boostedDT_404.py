# Wrong from: votes
# Right: voteTable[row][col] += self.modelWeights[m]
import numpy as np
from sklearn import tree
from sklearn.base import BaseEstimator, ClassifierMixin


class BoostedDT(ClassifierMixin, BaseEstimator):

    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        y = np.asarray(y)
        numRows = len(y)
        self.classList = list(np.unique(y))
        numClasses = len(self.classList)
        self.models = []
        self.modelWeights = []
        rowWeights = np.repeat(1.0 / numRows, numRows)

        count = 0
        while count < self.numBoostingIters:
            count += 1

            # step 1: train
            myTree = tree.DecisionTreeClassifier(max_depth=self.maxTreeDepth)
            myTree = myTree.fit(X, y, sample_weight=rowWeights)
            self.models.append(myTree)

            # step 2: error
            yHat = myTree.predict(X)
            wrongRows = np.where(yHat != y)[0]
            if len(wrongRows) == 0:
                self.modelWeights.append(1e6)
                break
            epsilon = rowWeights[wrongRows].sum()

            # step 3: beta
            firstTerm = np.log((1.0 - epsilon) / epsilon)
            secondTerm = np.log(numClasses - 1)
            beta = 0.5 * (firstTerm + secondTerm)
            self.modelWeights.append(beta)

            # step 4: update and normalize
            signs = np.ones(numRows)
            signs[wrongRows] = -1
            rowWeights = np.multiply(rowWeights, np.exp(-beta * signs))
            rowWeights = rowWeights / rowWeights.sum()
        return self

    def predict(self, X):
        voteTable = np.zeros((len(X), len(self.classList)))
        for m in range(len(self.models)):
            yHat = self.models[m].predict(X)
            for row in range(len(X)):
                col = self.classList.index(yHat[row])
                voteTable[row][col] += 1  # here
        answers = []
        for row in range(len(X)):
            answers.append(self.classList[np.argmax(voteTable[row])])
        return np.array(answers)
