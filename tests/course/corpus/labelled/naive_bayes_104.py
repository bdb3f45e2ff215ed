# Wrong from: probabilities. Word counts are divided by the number of all documents instead of the number in the class.
import numpy as np
from scipy.special import xlogy


def naive_bayes_train(train_data, train_labels, params):
    alpha = params["alpha"]
    d, n = train_data.shape
    classes = np.unique(train_labels)
    prior = np.zeros(len(classes))
    cond = np.zeros((d, len(classes)))
    for i in range(len(classes)):
        idx = np.where(train_labels == classes[i])[0]
        prior[i] = (len(idx) + alpha) / (n + len(classes) * alpha)
        cond[:, i] = (np.sum(train_data[:, idx], axis=1) + alpha) / (n + 2 * alpha)  # here
    return {"classes": classes, "prior": prior, "cond": cond}


def naive_bayes_predict(data, model):
    x = np.asarray(data, dtype=float).T
    rows = [(xlogy(x, p) + xlogy(1 - x, 1 - p)).sum(axis=1) for p in model["cond"].T]
    total = np.array(rows).T + np.log(model["prior"])
    return model["classes"][total.argmax(axis=1)]
