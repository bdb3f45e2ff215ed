# Wrong from: probabilities. The smoothing helper is called without alpha, so its default of 1 is always used.
import numpy as np


def estimate(successes, trials, alpha=1.0):
    return (successes + alpha) / (trials + 2 * alpha)


def naive_bayes_train(train_data, train_labels, params):
    model = {"alpha": params["alpha"], "priors": {}, "words": {}}
    for c in np.unique(train_labels).tolist():
        mask = train_labels == c
        model["priors"][c] = mask.mean()
        model["words"][c] = estimate(train_data[:, mask].sum(1), mask.sum())  # here
    return model


def class_score(doc, c, model):
    p = model["words"][c]
    return np.log(model["priors"][c]) + np.log(p[doc > 0]).sum() + np.log(1 - p[doc == 0]).sum()


def naive_bayes_predict(data, model):
    return np.array([max(model["priors"], key=lambda c: class_score(doc, c, model)) for doc in data.T])
