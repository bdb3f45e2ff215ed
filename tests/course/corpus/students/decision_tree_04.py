# mistakes: swapped-branches
import numpy as np

def calculate_information_gain(data, labels):
    X = (data.toarray() if hasattr(data, "toarray") else data) > 0
    n = float(labels.size)
    px = X.sum(axis=1) / n
    gain = np.zeros(X.shape[0])
    for c in np.unique(labels):
        py = np.sum(labels == c) / n
        for side, marginal in ((X, px), (~X, 1 - px)):
            joint = side[:, labels == c].sum(axis=1) / n
            ok = joint > 0
            gain[ok] += joint[ok] * np.log(joint[ok] / (marginal[ok] * py))
    return gain

def decision_tree_train(train_data, train_labels, params):
    if hasattr(train_data, "toarray"):
        train_data = train_data.toarray()
    return recursive_tree_train(train_data, train_labels, 0, params['max_depth'], max(train_labels) + 1)

def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    majority = np.bincount(labels, minlength=num_classes).argmax()
    if depth >= max_depth or np.all(labels == majority):
        return [majority]
    best = np.argmax(calculate_information_gain(data, labels))
    has = data[best, :] > 0
    if has.sum() in (0, len(labels)):
        return [majority]
    tree = [best]
    for mask in (has, ~has):
        tree.append(recursive_tree_train(data[:, mask], labels[mask], depth + 1, max_depth, num_classes))
    return tree

def decision_tree_predict(data, model):
    labels = np.empty(data.shape[1], dtype=int)
    for i in range(len(labels)):
        cur = model
        while len(cur) == 3:
            cur = cur[1 + int(data[cur[0], i] > 0)]
        labels[i] = cur[0]
    return labels
