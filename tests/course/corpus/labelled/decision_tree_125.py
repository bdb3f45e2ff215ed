# Wrong from: gains
import numpy as np


def plogp(p):
    return p * np.log(np.where(p > 0, p, 1))


def calculate_information_gain(data, labels):
    x = (data > 0).astype(float)
    d, n = x.shape
    num_x = x.dot(np.ones(n))
    prob_x = num_x / n
    full_entropy = 0
    cond_entropy = np.zeros(d)
    for c in np.unique(labels):
        is_c = (labels == c).astype(float)
        full_entropy -= plogp(is_c.mean())
        num_y_and_x = x.dot(is_c)
        prob_y_given_x = num_y_and_x / n  # here
        prob_y_given_not_x = (is_c.sum() - num_y_and_x) / np.maximum(n - num_x, 1)
        cond_entropy -= prob_x * plogp(prob_y_given_x)
        cond_entropy -= (1 - prob_x) * plogp(prob_y_given_not_x)
    return full_entropy - cond_entropy


def get_row(data, w):
    row = data[[w], :]
    return np.ravel(row.toarray() if hasattr(row, 'toarray') else row) > 0


def decision_tree_train(train_data, train_labels, params):
    max_depth = params['max_depth']
    num_classes = np.unique(train_labels).size
    return recursive_tree_train(train_data, train_labels, 0, max_depth, num_classes)


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    options = np.unique(labels)
    node = {'guess': options[np.argmax([np.sum(labels == c) for c in options])]}
    if depth >= max_depth or options.size < 2:
        return node
    w = calculate_information_gain(data, labels).argmax()
    yes = np.flatnonzero(get_row(data, w))
    no = np.flatnonzero(~get_row(data, w))
    if yes.size and no.size:
        node['split'] = w
        node['no'] = recursive_tree_train(data[:, no], labels[no], depth + 1, max_depth, num_classes)
        node['yes'] = recursive_tree_train(data[:, yes], labels[yes], depth + 1, max_depth, num_classes)
    return node


def decision_tree_predict(data, model):
    if 'split' not in model:
        return np.full(data.shape[1], model['guess'])
    return np.where(get_row(data, model['split']),
                    decision_tree_predict(data, model['yes']),
                    decision_tree_predict(data, model['no']))
