# Wrong from: leaves
import numpy as np


def row_entropy(table):
    probs = table / np.maximum(table.sum(axis=1, keepdims=True), 1)
    return -(probs * np.log(np.where(probs > 0, probs, 1))).sum(axis=1)


def calculate_information_gain(data, labels):
    Y = np.array([labels == c for c in np.unique(labels)], dtype=float).T
    overall = Y.sum(axis=0, keepdims=True)
    ones = data.dot(Y)
    p1 = ones.sum(axis=1) / len(labels)
    conditional = p1 * row_entropy(ones) + (1 - p1) * row_entropy(overall - ones)
    return row_entropy(overall) - conditional


def decision_tree_train(train_data, train_labels, params):
    return recursive_tree_train(train_data, train_labels, 0, params['max_depth'], len(set(train_labels)))


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    ys = list(labels)
    common = int(np.median(ys))  # here
    if depth < max_depth and len(set(ys)) > 1:
        ig = calculate_information_gain(data, labels)
        candidates = np.flatnonzero(data.any(axis=1) & ~data.all(axis=1))
        if candidates.size:
            split = candidates[ig[candidates].argmax()]
            L, M = data[split] == 0, data[split] != 0
            without = recursive_tree_train(data[:, L], labels[L], depth + 1, max_depth, num_classes)
            having = recursive_tree_train(data[:, M], labels[M], depth + 1, max_depth, num_classes)
            return {'split': split, 0: without, 1: having}
    return {'class': common}


def decision_tree_predict(data, model):
    def descend(node, i):
        if 'class' in node:
            return node['class']
        return descend(node[int(data[node['split'], i])], i)

    return np.array([descend(model, i) for i in range(data.shape[1])])
