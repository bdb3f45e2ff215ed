# Wrong from: other. The best score so far is overwritten by each class's score, so a class need only beat the one before it.
import numpy as np


def naive_bayes_train(train_data, train_labels, params):
    alpha = params["alpha"]
    model = {"log_prior": {}, "log_true": {}, "log_false": {}}
    for c in np.unique(train_labels):
        mask = (train_labels == c).astype(float)
        p = (train_data.dot(mask) + alpha) / (mask.sum() + 2 * alpha)
        model["log_prior"][c] = np.log(mask.mean())
        model["log_true"][c] = np.log(np.maximum(p, 1e-300))
        model["log_false"][c] = np.log(np.maximum(1 - p, 1e-300))
    return model


def naive_bayes_predict(data, model):
    n = data.shape[1]
    best = np.full(n, -np.inf)
    prediction = np.zeros(n, dtype=int)
    for c, log_prior in model["log_prior"].items():
        t, f = model["log_true"][c], model["log_false"][c]
        score = log_prior + f.sum() + data.T.dot(t - f)
        prediction[score > best] = c
        best = score  # here
    return prediction
