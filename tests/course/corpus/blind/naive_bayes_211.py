# Wrong from: scores
from math import log

import numpy as np


def naive_bayes_train(train_data, train_labels, params):
    a = params["alpha"]
    num_words, num_docs = train_data.shape
    doc_count, word_count = {}, {}
    for i in range(num_docs):
        c = train_labels[i]
        if c not in doc_count:
            doc_count[c] = 0
            word_count[c] = [0] * num_words
        doc_count[c] += 1
        for w in range(num_words):
            if train_data[w, i]:
                word_count[c][w] += 1
    priors = {c: doc_count[c] / num_docs for c in doc_count}
    likelihoods = {}
    for c in doc_count:
        likelihoods[c] = [(k + a) / (doc_count[c] + 2 * a) for k in word_count[c]]
    return {"priors": priors, "likelihoods": likelihoods}


def naive_bayes_predict(data, model):
    predictions = []
    for i in range(data.shape[1]):
        best_class, best_score = None, -float("inf")
        for c in sorted(model["priors"]):
            total = log(model["priors"][c])
            for w, p in enumerate(model["likelihoods"][c]):
                if data[w, i]:
                    total += log(p)
                else:
                    total -= log(p)  # here
            if total > best_score:
                best_class, best_score = c, total
        predictions.append(best_class)
    return np.array(predictions)
