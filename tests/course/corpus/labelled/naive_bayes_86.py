# Wrong from: scores. The sum of ln(1 - p) has no axis, so every class gets the same total over the whole table.
import numpy as np

FLOOR = 1e-300


def naive_bayes_train(train_data, train_labels, params):
    smoothing = params.get("alpha", 1.0)
    names, sizes = np.unique(train_labels, return_counts=True)
    counts = np.vstack([np.ravel(train_data[:, train_labels == k].sum(axis=1)) for k in names])
    mu = (counts + smoothing) / (sizes[:, None] + 2 * smoothing)
    return {"names": names, "mu": mu, "pi": sizes / sizes.sum()}


def naive_bayes_predict(data, model):
    # the score is linear in the document: weights . x + bias
    log_mu = np.log(model["mu"] + FLOOR)
    log_not = np.log(1 - model["mu"] + FLOOR)
    weights = log_mu - log_not
    bias = np.log(model["pi"]) + np.sum(log_not)  # here
    activation = data.T.dot(weights.T) + bias
    return model["names"][np.argmax(activation, axis=1)]
