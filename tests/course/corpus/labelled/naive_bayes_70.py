# Wrong from: other. The running best score is never raised above class 0's, so the last class that beats class 0 is predicted.
import numpy as np


def naive_bayes_train(train_data, train_labels, params):
    model = []
    for c in range(len(set(train_labels))):
        which = np.where(train_labels == c)[0]
        seen = np.asarray(train_data[:, which].sum(axis=1)).flatten()
        p = (seen + params["alpha"]) / (len(which) + 2.0 * params["alpha"])
        model.append({"prior": len(which) / len(train_labels), "p": p})
    return model


def log_score(data, entry):
    p = np.minimum(np.maximum(entry["p"], 1e-15), 1 - 1e-15)
    return data.T @ np.log(p / (1 - p)) + np.log(1 - p).sum() + np.log(entry["prior"])


def naive_bayes_predict(data, model):
    winner = np.zeros(data.shape[1], dtype=int)
    top = log_score(data, model[0])
    for c in range(1, len(model)):
        current = log_score(data, model[c])
        better = current > top
        winner[better] = c
        current[better] = top[better]  # here
    return winner
