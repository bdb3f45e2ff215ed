# Wrong from: leaves
import numpy as np
from sklearn.metrics import mutual_info_score


def unpack(data):
    if not isinstance(data, np.ndarray):
        data = data.toarray()
    return (data > 0).astype(int)


def calculate_information_gain(data, labels):
    # information gain is the mutual information of word and label
    y = np.unique(labels, return_inverse=True)[1]
    return np.array([mutual_info_score(y, row) for row in unpack(data)])


def make_leaf(labels):
    kinds, amounts = np.unique(labels, return_counts=True)
    return {'class': kinds[np.argmin(amounts)]}  # here


def decision_tree_train(train_data, train_labels, params):
    how_many = len(np.unique(train_labels))
    model = recursive_tree_train(train_data, train_labels, 0, params['max_depth'], how_many)
    return model


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    if depth >= max_depth or np.all(labels == labels[0]):
        return make_leaf(labels)
    data = unpack(data)
    attribute = np.argmax(calculate_information_gain(data, labels))
    zeros = data[attribute] == 0
    ones = data[attribute] == 1
    if not zeros.any() or not ones.any():
        return make_leaf(labels)
    node = {'attribute': attribute}
    node[0] = recursive_tree_train(data[:, zeros], labels[zeros], depth + 1, max_depth, num_classes)
    node[1] = recursive_tree_train(data[:, ones], labels[ones], depth + 1, max_depth, num_classes)
    return node


def decision_tree_predict(data, model):
    labels = []
    for column in unpack(data).T:
        spot = model
        while 'class' not in spot:
            spot = spot[column[spot['attribute']]]
        labels.append(spot['class'])
    return np.array(labels)
