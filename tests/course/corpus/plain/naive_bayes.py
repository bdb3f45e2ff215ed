import numpy as np


def naive_bayes_train(train_data, train_labels, params):
    alpha, model = params["alpha"], {}
    for label in np.unique(train_labels):
        own = train_data[:, train_labels == label]
        p = (own.sum(axis=1) + alpha) / (own.shape[1] + 2 * alpha)
        model[label] = own.shape[1] / len(train_labels), p
    return model


def naive_bayes_predict(data, model):
    def score(x, label):
        prior, p = model[label]
        return np.log10(prior) + np.log10(np.where(x > 0, p, 1 - p)).sum()

    return [max(model, key=lambda label: score(x, label)) for x in data.T]
