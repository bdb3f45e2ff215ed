# Wrong from: scores
import math

import numpy as np


def to_lists(matrix):
    if hasattr(matrix, "toarray"):
        matrix = matrix.toarray()
    return (np.asarray(matrix).T > 0).tolist()


def safe_log(p):
    return math.log(p) if p > 0 else -math.inf


def naive_bayes_train(train_data, train_labels, params):
    a = params["alpha"]
    groups = {}
    for doc, label in zip(to_lists(train_data), train_labels):
        groups.setdefault(label, []).append(doc)
    model = {}
    for label, docs in groups.items():
        word_probs = [(sum(column) + a) / (len(docs) + 2 * a) for column in zip(*docs)]
        model[label] = {"prior": len(docs) / len(train_labels), "words": word_probs}
    return model


def naive_bayes_predict(data, model):
    answers = []
    for doc in to_lists(data):
        scores = {}
        for label in sorted(model):
            s = safe_log(model[label]["prior"])
            for has_word, p in zip(doc, model[label]["words"]):
                if has_word:
                    s += safe_log(p)
                else:
                    s += 1 - safe_log(p)  # here
            scores[label] = s
        answers.append(max(scores, key=scores.get))
    return np.array(answers)
