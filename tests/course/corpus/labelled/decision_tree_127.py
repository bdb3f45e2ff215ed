# Wrong from: word
import numpy as np
from scipy.special import xlogy


def bits(m):
    return (m if isinstance(m, np.ndarray) else m.toarray()) > 0


def spread(counts):
    # size of the group times its entropy
    size = counts.sum(axis=-1)
    return xlogy(size, size) - xlogy(counts, counts).sum(axis=-1)


def calculate_information_gain(data, labels):
    B = bits(data)
    ks, total = np.unique(labels, return_counts=True)
    inside = np.stack([B[:, labels == k].sum(axis=1) for k in ks], axis=1)
    return (spread(total) - spread(inside) - spread(total - inside)) / len(labels)


def decision_tree_train(train_data, train_labels, params):
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], len(np.unique(train_labels)))


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    B = bits(data)
    ks, total = np.unique(labels, return_counts=True)
    usable = np.flatnonzero(B.any(axis=1) & ~B.all(axis=1))
    if depth >= max_depth or len(ks) == 1 or len(usable) == 0:
        return {"value": ks[total.argmax()]}
    gain = calculate_information_gain(B, labels)
    w = usable[np.argsort(gain[usable], kind="stable")[0]]  # here
    r = B[w]
    lo = recursive_tree_train(B[:, ~r], labels[~r], depth + 1, max_depth, num_classes)
    hi = recursive_tree_train(B[:, r], labels[r], depth + 1, max_depth, num_classes)
    return {"feature": w, "lo": lo, "hi": hi}


def decision_tree_predict(data, model):
    B = bits(data)
    result = [None] * B.shape[1]
    todo = [(model, np.arange(B.shape[1]))]
    while todo:
        node, ids = todo.pop()
        if "value" in node:
            for i in ids:
                result[i] = node["value"]
        else:
            r = B[node["feature"], ids]
            todo += [(node["lo"], ids[~r]), (node["hi"], ids[r])]
    return np.array(result)
