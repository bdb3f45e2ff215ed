# Wrong from: priors
import numpy as np


def smoothed(successes, trials, alpha):
    return (successes + alpha) / (trials + 2 * alpha)


def naive_bayes_train(train_data, train_labels, params):
    classes, sizes = np.unique(train_labels, return_counts=True)
    indicator = np.equal.outer(train_labels, classes).astype(float)
    hits = train_data @ indicator
    class_probs = sizes / classes.sum()  # here
    theta = smoothed(hits, sizes, params["alpha"])
    return {"classes": classes, "class_probs": class_probs, "theta": theta}


def naive_bayes_predict(data, model):
    theta = model["theta"]
    log_odds = np.log(theta) - np.log1p(-theta)
    bias = np.log(model["class_probs"]) + np.log1p(-theta).sum(axis=0)
    activation = log_odds.T @ data + bias[:, None]
    return model["classes"][activation.argmax(axis=0)]
