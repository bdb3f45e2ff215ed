"""Loops over single cells, with the prior smoothed as a Bernoulli variable."""
import math
import numpy as np

def naive_bayes_train(train_data, train_labels, params):
    d, n = train_data.shape
    alpha, model = params["alpha"], []
    for c in range(len(np.unique(train_labels))):
        own = [i for i in range(n) if train_labels[i] == c]
        p = [(sum(1 for i in own if train_data[w, i]) + alpha) / (len(own) + 2 * alpha) for w in range(d)]
        model.append(((len(own) + alpha) / (n + 2 * alpha), p))
    return model

def naive_bayes_predict(data, model):
    d, n = data.shape
    labels = np.zeros(n)
    for i in range(n):
        scores = [
            math.log(prior) + sum(math.log(p[w] if data[w, i] else 1 - p[w]) for w in range(d))
            for prior, p in model
        ]
        labels[i] = scores.index(max(scores))
    return labels
