# Wrong from: leaves
# Right: mode = max(sorted(set(ys)), key=ys.count)
import numpy as np


def boolean(data):
    if not isinstance(data, np.ndarray):
        data = data.toarray()
    return data > 0


def calculate_information_gain(data, labels):
    # information gain is the mutual information between word and label
    B = boolean(data)
    total = B.shape[1]
    mi = np.zeros(B.shape[0])
    for side in (B, ~B):
        px = side.sum(axis=1) / total
        for c in np.unique(labels):
            py = np.mean(labels == c)
            pxy = side[:, labels == c].sum(axis=1) / total
            ok = pxy > 0
            mi[ok] += pxy[ok] * np.log(pxy[ok] / (px[ok] * py))
    return mi.clip(min=0)


def decision_tree_train(train_data, train_labels, params):
    how_many = np.unique(train_labels).size
    return recursive_tree_train(train_data, train_labels, 0, params['max_depth'], how_many)


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    B = boolean(data)
    ys = labels.tolist()
    mode = max(set(ys))  # here
    if depth >= max_depth or ys.count(mode) == len(ys):
        return {'out': mode}
    scores = list(np.around(calculate_information_gain(B, labels), 12))
    idx = scores.index(max(scores))
    t = B[idx]
    if t.sum() in (0, len(ys)):
        return {'out': mode}
    return {
        'idx': idx,
        'no': recursive_tree_train(B[:, ~t], labels[~t], depth + 1, max_depth, num_classes),
        'yes': recursive_tree_train(B[:, t], labels[t], depth + 1, max_depth, num_classes),
    }


def decision_tree_predict(data, model):
    B = boolean(data)
    found = [None] * B.shape[1]
    todo = [(model, np.arange(B.shape[1]))]
    while todo:
        node, cols = todo.pop()
        if 'out' in node:
            for i in cols:
                found[i] = node['out']
        else:
            t = B[node['idx'], cols]
            todo.append((node['no'], cols[~t]))
            todo.append((node['yes'], cols[t]))
    return np.array(found)
