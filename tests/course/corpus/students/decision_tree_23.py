# mistakes: leaf-index, swapped-branches
import numpy as np
from sklearn.metrics import mutual_info_score

class Tree(object):
    test = None
    left = None
    right = None
    prediction = None

def calculate_information_gain(data, labels):
    return np.array([mutual_info_score(labels, feature > 0) for feature in data])

def decision_tree_train(train_data, train_labels, params):
    maxDepth = params['max_depth']
    return recursive_tree_train(train_data, train_labels, 0, maxDepth, len(set(train_labels)))

def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    t = Tree()
    bins, _ = np.histogram(labels, bins=np.arange(labels.min(), labels.max() + 2))
    t.prediction = bins.argmax()
    if depth >= max_depth or labels.min() == labels.max():
        return t
    j = np.argmax(calculate_information_gain(data, labels))
    L = [i for i in range(len(labels)) if not data[j, i]]
    R = [i for i in range(len(labels)) if data[j, i]]
    if L and R:
        t.test = j
        t.left = recursive_tree_train(data[:, L], labels[L], depth + 1, max_depth, num_classes)
        t.right = recursive_tree_train(data[:, R], labels[R], depth + 1, max_depth, num_classes)
    return t

def decision_tree_predict(data, model):
    preds = []
    for i in range(data.shape[1]):
        t = model
        while t.test is not None:
            if data[t.test, i]:
                t = t.left
            else:
                t = t.right
        preds.append(t.prediction)
    return np.array(preds)
