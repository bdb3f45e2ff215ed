# Wrong from: probabilities. The denominator takes len() of the d x m class slice, which is the number of words, not of documents.
import numpy as np
from scipy.sparse import issparse


def naive_bayes_train(train_data, train_labels, params):
    if issparse(train_data):
        train_data = train_data.toarray()
    alpha = params["alpha"]
    model = {}
    for c in np.unique(train_labels):
        in_class = train_data[:, train_labels == c]
        hits = np.count_nonzero(in_class, axis=1)
        p_word = (hits + alpha) / (len(in_class) + 2 * alpha)  # here
        model[c] = (np.mean(train_labels == c), p_word)
    return model


def naive_bayes_predict(data, model):
    if issparse(data):
        data = data.toarray()
    best = np.full(data.shape[1], -np.inf)
    answer = np.zeros(data.shape[1], dtype=int)
    for c, (p_class, p_word) in model.items():
        chance = np.where(data, p_word[:, None], 1 - p_word[:, None])
        score = np.log(p_class) + np.log(chance).sum(axis=0)
        answer[score > best] = c
        best = np.maximum(best, score)
    return answer
