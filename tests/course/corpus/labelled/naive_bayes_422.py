# Wrong from: scores
# Right: total += safeLog(p) if matrix[w][i] > 0 else safeLog(1 - p)
import math

import numpy as np
from scipy import sparse


def safeLog(value):
    if value <= 0:
        return float("-inf")
    return math.log(value)


def toArray(data):
    if sparse.issparse(data):
        return data.toarray()
    else:
        return np.array(data)


def naive_bayes_train(train_data, train_labels, params):
    matrix = toArray(train_data)
    numWords = matrix.shape[0]
    numDocs = matrix.shape[1]
    alpha = params["alpha"]

    docCount = {}
    wordCount = {}
    for i in range(numDocs):
        label = train_labels[i]
        if label not in docCount:
            docCount[label] = 0
            wordCount[label] = [0] * numWords
        docCount[label] += 1
        for w in range(numWords):
            if matrix[w][i] > 0:
                wordCount[label][w] += 1

    priors = {}
    conditionals = {}
    for label in docCount:
        priors[label] = docCount[label] / numDocs
        conditionals[label] = []
        for w in range(numWords):
            conditionals[label].append((wordCount[label][w] + alpha) / (docCount[label] + 2 * alpha))
    return {"priors": priors, "conditionals": conditionals}


def naive_bayes_predict(data, model):
    matrix = toArray(data)
    predictions = []
    for i in range(matrix.shape[1]):
        bestLabel = None
        bestTotal = 0
        for label in sorted(model["priors"]):
            total = safeLog(model["priors"][label])
            for w in range(matrix.shape[0]):
                p = model["conditionals"][label][w]
                total += safeLog(p) if matrix[w][i] > 0 else 0  # here
            if bestLabel is None or total > bestTotal:
                bestLabel = label
                bestTotal = total
        predictions.append(bestLabel)
    return np.array(predictions)
