# Wrong from: probabilities. The one-hot labels are boolean like the data, so their product says whether a class holds a word and not how often.
import numpy as np


def one_hot(labels):
    return np.eye(labels.max() + 1, dtype=bool)[labels]  # here


def naive_bayes_train(train_data, train_labels, params):
    Y = one_hot(train_labels)
    per_class = Y.sum(axis=0)
    together = np.asarray(train_data @ Y)
    return {
        "class_prob": per_class / per_class.sum(),
        "word_prob": (together + params["alpha"]) / (per_class + 2 * params["alpha"]),
    }


def naive_bayes_predict(data, model):
    with np.errstate(divide="ignore"):
        has = np.maximum(np.log(model["word_prob"]), -700)
        lacks = np.maximum(np.log1p(-model["word_prob"]), -700)
        base = np.log(model["class_prob"]) + lacks.sum(axis=0)
    return np.argmax(data.T @ (has - lacks) + base, axis=1)
