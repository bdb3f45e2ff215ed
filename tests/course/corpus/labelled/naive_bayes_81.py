# Wrong from: priors. The length of the class's mask is taken for its number of documents, so every prior is 1.
import numpy as np


def safe_log(p):
    return np.log(np.maximum(p, 1e-300))


def naive_bayes_train(train_data, train_labels, params):
    alpha = params["alpha"]
    d, n = train_data.shape
    model = {}
    for c in np.unique(train_labels):
        in_class = train_labels == c
        docs = train_data[:, in_class]
        hits = np.asarray(docs.sum(axis=1)).ravel()
        prior = len(in_class) / n  # here
        model[c] = {"prior": prior, "p": (hits + alpha) / (docs.shape[1] + 2 * alpha)}
    return model


def naive_bayes_predict(data, model):
    scores = []
    for entry in model.values():
        yes, no = safe_log(entry["p"]), safe_log(1 - entry["p"])
        scores.append(data.T @ (yes - no) + no.sum() + np.log(entry["prior"]))
    return np.array(list(model))[np.argmax(scores, axis=0)]
