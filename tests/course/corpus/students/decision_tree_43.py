# mistakes: other, gain-threshold, swapped-branches
# other: the information gain averages the two sides' entropies equally instead of weighting them by size
import math
from collections import Counter
import numpy as np

class Node:
    def __init__(self, guess):
        self.guess = guess
        self.word = self.left = self.right = None

def H(ys):
    return -sum(c / len(ys) * math.log(c / len(ys)) for c in Counter(ys).values())

def calculate_information_gain(data, labels):
    G = []
    for feature in data:
        a = [l for f, l in zip(feature, labels) if f]
        b = [l for f, l in zip(feature, labels) if not f]
        if a == [] or b == []:
            G.append(0.0)
        else:
            G.append(H(labels) - (H(a) + H(b)) / 2)
    return np.array(G)

def decision_tree_train(train_data, train_labels, params):
    k = len(set(train_labels))
    return recursive_tree_train(train_data, train_labels, 0, params['max_depth'], k)

def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    me = Node(np.bincount(labels.astype(int)).argmax())
    if depth == max_depth or len(set(labels)) < 2:
        return me
    G = calculate_information_gain(data, labels)
    has = data[G.argmax()] > 0
    if G.max() < 0.05 or len(set(has)) == 1:
        return me
    me.word = G.argmax()
    me.left = recursive_tree_train(data[:, has], labels[has], depth+1, max_depth, num_classes)
    me.right = recursive_tree_train(data[:, ~has], labels[~has], depth+1, max_depth, num_classes)
    return me

def decision_tree_predict(data, model):
    if model.word is None:
        return np.full(data.shape[1], model.guess)
    L = decision_tree_predict(data, model.left)
    R = decision_tree_predict(data, model.right)
    return np.where(data[model.word] == 0, L, R)
