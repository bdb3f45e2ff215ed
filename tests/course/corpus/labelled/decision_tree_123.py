# Wrong from: word
import math
from collections import Counter

import numpy as np


def H(ys):
    return -sum(c / len(ys) * math.log(c / len(ys)) for c in Counter(ys).values())


def arr(m):
    return m > 0 if isinstance(m, np.ndarray) else m.toarray() > 0


def calculate_information_gain(data, labels):
    data = arr(data)
    d, n = data.shape
    g = np.zeros(d)
    for j in range(d):
        a = [labels[i] for i in range(n) if data[j, i]]
        b = [labels[i] for i in range(n) if not data[j, i]]
        g[j] = H(labels) - len(a) / n * H(a) - len(b) / n * H(b)
    return g


def decision_tree_train(train_data, train_labels, params):
    return recursive_tree_train(train_data, train_labels, 0, params['max_depth'], len(set(train_labels)))


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    data = arr(data)
    c = Counter(labels)
    t = {'y': max(sorted(c), key=c.get), 'w': None}
    if len(c) == 1 or depth >= max_depth:
        return t
    g = calculate_information_gain(data, labels)
    w = 0
    for j in range(1, len(g)):
        if g[j] > g[j - 1]:  # here
            w = j
    i0 = np.where(data[w] == 0)[0]
    i1 = np.where(data[w] == 1)[0]
    if len(i0) > 0 and len(i1) > 0:
        t['w'] = w
        t['l'] = recursive_tree_train(data[:, i0], labels[i0], depth + 1, max_depth, num_classes)
        t['r'] = recursive_tree_train(data[:, i1], labels[i1], depth + 1, max_depth, num_classes)
    return t


def decision_tree_predict(data, model):
    data = arr(data)
    ans = []
    for i in range(data.shape[1]):
        t = model
        while t['w'] is not None:
            if data[t['w'], i]:
                t = t['r']
            else:
                t = t['l']
        ans.append(t['y'])
    return np.array(ans)
