"""Algorithm 1 exactly as hw1 prints it, so nothing looks out for an empty branch."""
import numpy as np

def entropy(labels):
    p = np.unique(labels, return_counts=True)[1] / len(labels)
    return -(p * np.log(p)).sum()

def calculate_information_gain(data, labels):
    return np.array([entropy(labels) - sum(np.mean(x == v) * entropy(labels[x == v]) for v in set(x)) for x in data])

def decision_tree_train(train_data, train_labels, params):
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], len(set(train_labels)))

def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    if len(set(labels)) == 1 or depth == max_depth:
        return {"prediction": np.bincount(labels).argmax()}
    w = calculate_information_gain(data, labels).argmax()
    left, right = data[w] == 0, data[w] == 1
    return {
        "test": w,
        "left": recursive_tree_train(data[:, left], labels[left], depth + 1, max_depth, num_classes),
        "right": recursive_tree_train(data[:, right], labels[right], depth + 1, max_depth, num_classes),
    }

def decision_tree_predict(data, model):
    def walk(x, node):
        if "prediction" in node:
            return node["prediction"]
        return walk(x, node["right"] if x[node["test"]] else node["left"])
    return np.array([walk(x, model) for x in data.T])
