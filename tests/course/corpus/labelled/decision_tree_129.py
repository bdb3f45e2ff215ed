# Wrong from: gains
import numpy as np


def boolean_matrix(data) -> np.ndarray:
    return np.asarray(data.toarray() if hasattr(data, "nnz") else data) > 0


def calculate_information_gain(data, labels) -> np.ndarray:
    words = boolean_matrix(data)
    classes, sizes = np.unique(labels, return_counts=True)
    p_class = sizes / sizes.sum()
    label_entropy = -(p_class * np.log(p_class)).sum()
    conditional = np.zeros(len(words))
    for side in (words, ~words):
        side_size = side.sum(axis=1)
        side_entropy = np.zeros(len(words))
        for c in classes:
            p = side[:, labels == c].sum(axis=1) / np.maximum(side_size, 1)
            side_entropy[p > 0] -= p[p > 0] * np.log(p[p > 0])
        conditional = side_size / len(labels) * side_entropy  # here
    return label_entropy - conditional


def decision_tree_train(train_data, train_labels, params) -> dict:
    return recursive_tree_train(train_data, train_labels, depth=0, max_depth=params["max_depth"],
                                num_classes=np.unique(train_labels).size)


def recursive_tree_train(data, labels, depth, max_depth, num_classes) -> dict:
    words = boolean_matrix(data)
    as_list = sorted(labels)
    leaf = dict(kind="leaf", label=max(sorted(set(as_list)), key=as_list.count))
    if depth >= max_depth or as_list[0] == as_list[-1]:
        return leaf
    index = int(calculate_information_gain(words, labels).argmax())
    if words[index].sum() in (0, len(labels)):
        return leaf

    def grow(keep):
        return recursive_tree_train(words[:, keep], labels[keep], depth + 1, max_depth, num_classes)

    return dict(kind="split", index=index, without=grow(~words[index]), containing=grow(words[index]))


def decision_tree_predict(data, model) -> np.ndarray:
    def walk(node, post):
        if node["kind"] == "leaf":
            return node["label"]
        return walk(node["containing"] if post[node["index"]] else node["without"], post)

    return np.array([walk(model, post) for post in boolean_matrix(data).T])
