# Wrong from: predictions
import numpy as np
import scipy.sparse


def fix(data):
    if scipy.sparse.issparse(data):
        return data.toarray() > 0
    return data > 0


def ent(y):
    _, c = np.unique(y, return_counts=True)
    return sum(-k / len(y) * np.log(k / len(y)) for k in c)


def calculate_information_gain(data, labels):
    h = ent(labels)
    return np.array([h - f.mean() * ent(labels[f]) - (~f).mean() * ent(labels[~f]) for f in fix(data)])


def decision_tree_train(train_data, train_labels, params):
    k = np.unique(train_labels).shape[0]
    return recursive_tree_train(train_data, train_labels, 0, params['max_depth'], k)


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    data = fix(data)
    v, c = np.unique(labels, return_counts=True)
    tree = {'pred': v[np.argmax(c)], 'feat': None, 'left': None, 'right': None}
    if depth >= max_depth or len(v) == 1:
        return tree
    f = int(np.argmax(calculate_information_gain(data, labels)))
    s = data[f, :]
    if s.sum() == 0 or s.sum() == len(s):
        return tree
    tree['feat'] = f
    tree['left'] = recursive_tree_train(data[:, ~s], labels[~s], depth + 1, max_depth, num_classes)
    tree['right'] = recursive_tree_train(data[:, s], labels[s], depth + 1, max_depth, num_classes)
    return tree


def decision_tree_predict(data, model):
    data = fix(data)
    preds = []
    for i in range(data.shape[1]):
        cur = model
        while cur['feat'] is not None:
            bit = data[model['feat'], i]  # here
            if bit:
                cur = cur['right']
            else:
                cur = cur['left']
        preds.append(cur['pred'])
    return np.array(preds)
