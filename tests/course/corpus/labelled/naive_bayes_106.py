# Wrong from: priors. The prior takes len() of the class's columns, which is the number of words, so all classes get the same prior.
import numpy as np


def naive_bayes_train(train_data, train_labels, params):
    alpha = params["alpha"]
    model = []
    for label in sorted(set(train_labels)):
        subset = train_data[:, train_labels == label]
        prior = len(subset) / train_labels.size  # here
        p_word = (subset.sum(axis=1, keepdims=True) + alpha) / (subset.shape[1] + 2 * alpha)
        model.append({"label": label, "prior": prior, "p_word": p_word})
    return model


def naive_bayes_predict(data, model):
    n = data.shape[1]
    best_score = np.full(n, -np.inf)
    best_label = np.zeros(n, dtype=int)
    for entry in model:
        likelihood = np.where(data == 1, entry["p_word"], 1 - entry["p_word"])
        score = np.log2(entry["prior"]) + np.log2(likelihood).sum(axis=0)
        best_label[score > best_score] = entry["label"]
        best_score = np.maximum(best_score, score)
    return best_label
