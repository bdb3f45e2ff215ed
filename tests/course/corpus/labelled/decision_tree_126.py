# Wrong from: leaves
import numpy as np


def toDense(matrix):
    if hasattr(matrix, "todense"):
        matrix = matrix.todense()
    return np.asarray(matrix) > 0


def getEntropy(labelList):
    result = 0.0
    for label in np.unique(labelList):
        fraction = np.mean(labelList == label)
        result -= fraction * np.log(fraction)
    return result


def mostCommon(labelList):
    tally = {}
    for label in sorted(labelList):
        tally[label] = tally.get(label, 0) + 1
    return max(tally)  # here


def calculate_information_gain(data, labels):
    data = toDense(data)
    infoGain = np.ones(len(data)) * getEntropy(labels)
    for wordIndex in range(len(data)):
        for value in [False, True]:
            chosen = data[wordIndex] == value
            infoGain[wordIndex] -= np.mean(chosen) * getEntropy(labels[chosen])
    return infoGain


def decision_tree_train(train_data, train_labels, params):
    numClasses = len(set(train_labels))
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], numClasses)


def recursive_tree_train(data, labels, depth, max_depth, num_classes):
    data = toDense(data)
    if depth >= max_depth or len(set(labels)) == 1:
        return {"answer": mostCommon(labels)}
    bestWord = np.argmax(calculate_information_gain(data, labels))
    if len(set(data[bestWord])) == 1:
        return {"answer": mostCommon(labels)}
    treeNode = {"bestWord": bestWord}
    for name, chosen in [("absent", ~data[bestWord]), ("present", data[bestWord])]:
        treeNode[name] = recursive_tree_train(data[:, chosen], labels[chosen], depth + 1, max_depth, num_classes)
    return treeNode


def decision_tree_predict(data, model):
    data = toDense(data)
    predictions = []
    for docIndex in range(data.shape[1]):
        current = model
        while "answer" not in current:
            current = current["present" if data[current["bestWord"], docIndex] else "absent"]
        predictions.append(current["answer"])
    return np.array(predictions)
