# Wrong from: weights
# Right: importance = importance * np.exp(-tree_weight * agreement)
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier


class BoostedDT(ClassifierMixin, BaseEstimator):
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters = numBoostingIters
        self.maxTreeDepth = maxTreeDepth

    def fit(self, X, y):
        true_labels = np.array(y)
        self.possible_labels = np.unique(true_labels)
        number_of_classes = len(self.possible_labels)
        importance = np.ones(len(true_labels))
        importance = importance / importance.sum()
        self.trained_trees = []
        self.tree_weights = []

        for round_number in range(self.numBoostingIters):
            new_tree = DecisionTreeClassifier(max_depth=self.maxTreeDepth, random_state=0)
            new_tree.fit(X, true_labels, sample_weight=importance)

            # +1 when the tree is right and -1 when it is not, like y*h(x) in lecture
            agreement = 2 * (new_tree.predict(X) == true_labels).astype(int) - 1
            error_rate = importance[agreement < 0].sum()

            if error_rate == 0:
                self.trained_trees = [new_tree]
                self.tree_weights = [1]
                break

            first_term = np.log((1 - error_rate) / error_rate)
            second_term = np.log(number_of_classes - 1)
            tree_weight = (first_term + second_term) / 2
            self.trained_trees += [new_tree]
            self.tree_weights += [tree_weight]

            importance = importance * np.exp(-tree_weight * (agreement > 0))  # here
            importance = importance / importance.sum()

        return self

    def predict(self, X):
        vote_table = {label: np.zeros(len(X)) for label in self.possible_labels}
        for position, one_tree in enumerate(self.trained_trees):
            answers = one_tree.predict(X)
            for label in vote_table:
                vote_table[label][answers == label] += self.tree_weights[position]
        stacked = np.vstack(list(vote_table.values()))
        return self.possible_labels[stacked.argmax(axis=0)]
