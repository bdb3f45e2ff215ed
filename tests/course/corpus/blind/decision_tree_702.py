# Wrong from: gains
# Right: after = len(yes) / n * entropy(yes) + len(no) / n * entropy(no)
import math
from collections import Counter

import numpy as np


def as_array(data):
    return data.toarray() if hasattr(data, 'toarray') else np.asarray(data)


def entropy(ys):
    h = 0.0
    for count in Counter(ys).values():
        p = count / len(ys)
        h -= p * math.log(p)
    return h


def calculate_information_gain(data, labels):
    data = as_array(data)
    n = len(labels)
    before = entropy(labels)
    gains = []
    for row in data:
        yes = [labels[i] for i in range(n) if row[i] > 0]
        no = [labels[i] for i in range(n) if row[i] <= 0]
        after = (entropy(yes) + entropy(no)) / 2  # here
        gains.append(max(before - after, 0.0))
    return np.array(gains)


def majority(labels):
    tally = Counter(labels)
    return max(sorted(tally), key=tally.get)


def decision_tree_train(train_data, train_labels, params):
    return recursive_tree_train(train_data, train_labels, 0, params['max_depth'], len(set(train_labels)))


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    data = as_array(data)
    if len(set(labels)) == 1 or depth == max_depth:
        return {'leaf': True, 'label': majority(labels)}

    gains = calculate_information_gain(data, labels)
    best_word, best_gain = 0, -1.0
    for j in range(len(gains)):
        if gains[j] > best_gain + 1e-12:
            best_word, best_gain = j, gains[j]

    without = [i for i in range(len(labels)) if data[best_word, i] <= 0]
    containing = [i for i in range(len(labels)) if data[best_word, i] > 0]
    if not without or not containing:
        return {'leaf': True, 'label': majority(labels)}
    left = recursive_tree_train(data[:, without], labels[without], depth + 1, max_depth, num_classes)
    right = recursive_tree_train(data[:, containing], labels[containing], depth + 1, max_depth, num_classes)
    return {'leaf': False, 'word': best_word, 'left': left, 'right': right}


def decision_tree_predict(data, model):
    data = as_array(data)
    result = []
    for i in range(data.shape[1]):
        node = model
        while not node['leaf']:
            if data[node['word'], i] > 0:
                node = node['right']
            else:
                node = node['left']
        result.append(node['label'])
    return np.array(result)
