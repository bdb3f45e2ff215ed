# mistakes: weights-reset
import numpy as np
from sklearn import tree

class BoostedDT:

    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        '''
        Constructor
        '''
        self.settings = {'iters': numBoostingIters, 'depth': maxTreeDepth}

    def fit(self, X, y):
        '''
        Trains the model
        '''
        self.classes, yi = np.unique(y, return_inverse=True)
        K = self.classes.size
        w = np.ones(yi.size) / yi.size
        w_t = w
        self.learners, self.alphas = [], []
        for t in range(1, self.settings['iters'] + 1):
            h_t = tree.DecisionTreeClassifier(max_depth=self.settings['depth'])
            h_t.fit(X, yi, sample_weight=w_t)
            I = (h_t.predict(X) != yi).astype(float)
            e_t = np.clip(np.sum(w_t * I), 1e-10, 1 - 1e-10)
            beta_t = 1/2 * (np.log((1 - e_t) / e_t) + np.log(max(K - 1, 1)))
            self.learners.append(h_t)
            self.alphas.append(beta_t)
            w_next = w * np.exp(beta_t * (2 * I - 1))
            w_t = w_next / np.sum(w_next)

    def predict(self, X):
        '''
        Used the model to predict values for each instance in X
        '''
        eye = np.eye(len(self.classes))
        stack = np.array([eye[h.predict(X)] for h in self.learners])
        return self.classes[np.tensordot(self.alphas, stack, 1).argmax(axis=1)]
