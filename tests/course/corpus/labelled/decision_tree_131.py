# Wrong from: predictions
import numpy as np


def full(m):
    return (m.toarray() if hasattr(m, "toarray") else m) > 0


def impurity(y):
    q = np.array([np.mean(y == v) for v in np.unique(y)])
    return float(np.dot(q, -np.log(q)))


def calculate_information_gain(data, labels):
    m = full(data)
    n = m.shape[1]
    start = impurity(labels)
    ig = np.empty(m.shape[0])
    for w in range(m.shape[0]):
        y1, y0 = labels[m[w]], labels[~m[w]]
        ig[w] = start - (y1.size * impurity(y1) + y0.size * impurity(y0)) / n
    return ig


def decision_tree_train(train_data, train_labels, params):
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], len(set(train_labels)))


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    m = full(data)
    vals, freq = np.unique(labels, return_counts=True)
    if depth < max_depth and vals.size != 1:
        w = np.argmax(calculate_information_gain(m, labels))
        go = m[w]
        if go.any() and (~go).any():
            return {"word": w,
                    "L": recursive_tree_train(m[:, ~go], labels[~go], depth + 1, max_depth, num_classes),
                    "R": recursive_tree_train(m[:, go], labels[go], depth + 1, max_depth, num_classes)}
    return {"out": vals[freq.argmax()]}


def decision_tree_predict(data, model):
    m = full(data)
    if "out" in model:
        return np.repeat(model["out"], m.shape[1])
    go = m[model["word"]]
    from_left = decision_tree_predict(m[:, ~go], model["L"])
    from_right = decision_tree_predict(m[:, go], model["R"])
    merged = np.concatenate([from_left, from_right])
    return merged  # here
