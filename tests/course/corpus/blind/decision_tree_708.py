# Wrong from: stopping
# Right: return recursive_tree_train(train_data, train_labels, 0, max_depth, num_classes)
import numpy as np


def prep(data):
    if hasattr(data, "toarray"):
        data = data.toarray()
    return (np.array(data) > 0).astype(int)


def H(y):
    if len(y) == 0:
        return 0.0
    freq = np.unique(y, return_counts=True)[1] / len(y)
    return -np.sum(freq * np.log(freq))


def calculate_information_gain(data, labels):
    data = prep(data)
    d, n = data.shape
    G = np.full(d, H(labels))
    for j in range(d):
        for v in (0, 1):
            subset = labels[data[j] == v]
            G[j] -= len(subset) / n * H(subset)
    return np.maximum(G, 0)


def make_leaf(y):
    options = np.unique(y)
    tally = [np.sum(y == c) for c in options]
    return {"value": options[np.argmax(tally)]}


def decision_tree_train(train_data, train_labels, params):
    max_depth = params["max_depth"]
    num_classes = len(np.unique(train_labels))
    return recursive_tree_train(train_data, train_labels, 1, max_depth, num_classes)  # here


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    data = prep(data)
    if depth >= max_depth:
        return make_leaf(labels)
    if np.all(labels == labels[0]):
        return make_leaf(labels)

    G = np.round(calculate_information_gain(data, labels), 12)
    ranking = np.argsort(-G, kind="stable")
    word = ranking[0]
    L = np.where(data[word] == 0)[0]
    R = np.where(data[word] == 1)[0]
    if len(L) == 0 or len(R) == 0:
        return make_leaf(labels)

    tree = {"word": word}
    tree[0] = recursive_tree_train(data[:, L], labels[L], depth + 1, max_depth, num_classes)
    tree[1] = recursive_tree_train(data[:, R], labels[R], depth + 1, max_depth, num_classes)
    return tree


def decision_tree_predict(data, model):
    data = prep(data)
    answers = []
    for doc in data.T:
        here = model
        while "word" in here:
            here = here[doc[here["word"]]]
        answers.append(here["value"])
    return np.array(answers)
