# Wrong from: other
# Right: if scores[k] > scores[best]:
import math

import numpy as np
from scipy import sparse


def binarize(data):
    if sparse.issparse(data):
        data = data.toarray()
    return np.asarray(data) > 0


def naive_bayes_train(train_data, train_labels, params):
    alpha = params["alpha"]
    by_class = {}
    for doc, label in zip(binarize(train_data).T, np.ravel(train_labels)):
        by_class.setdefault(label, []).append(doc)
    classes = sorted(by_class)
    priors = [len(by_class[c]) / np.size(train_labels) for c in classes]
    probs = [(np.sum(by_class[c], axis=0) + alpha) / (len(by_class[c]) + 2 * alpha) for c in classes]
    return {"classes": classes, "priors": priors, "probs": probs}


def naive_bayes_predict(data, model):
    answers = []
    for doc in binarize(data).T:
        scores = []
        for prior, p in zip(model["priors"], model["probs"]):
            scores.append(math.log(prior) + np.log(np.where(doc, p, 1 - p)).sum())
        best = 0
        for k in range(1, len(scores)):
            if scores[k] > scores[k - 1]:  # here
                best = k
        answers.append(model["classes"][best])
    return np.array(answers)
