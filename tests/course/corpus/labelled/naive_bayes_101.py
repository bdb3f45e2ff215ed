# Wrong from: scores. The log prior is added inside the sum over words, so it counts once for every word.
import numpy as np


def naive_bayes_train(train_data, train_labels, params):
    alpha = params["alpha"]
    model = {}
    for c in np.unique(train_labels):
        docs = train_data[:, train_labels == c]
        size = docs.shape[1]
        model[c] = (size / len(train_labels), (docs.sum(axis=1) + alpha) / (size + 2 * alpha))
    return model


def naive_bayes_predict(data, model):
    classes = list(model)
    scores = np.zeros((len(classes), data.shape[1]))
    for k, c in enumerate(classes):
        prior, p = model[c]
        chance = np.where(data, p[:, None], 1 - p[:, None])
        scores[k] = np.sum(np.log(chance) + np.log(prior), axis=0)  # here
    return np.array(classes)[scores.argmax(axis=0)]
