# Wrong from: scores. The absent-word constant is summed over the whole table with no axis, so every class gets the same one.
import numpy as np


def naive_bayes_train(train_data, train_labels, params):
    smoothing = params["alpha"]
    priors, conditionals = [], []
    for label in range(int(max(train_labels)) + 1):
        indicator = (train_labels == label) * 1.0
        priors.append(indicator.mean())
        with_word = train_data.dot(indicator)
        conditionals.append((with_word + smoothing) / (indicator.sum() + smoothing + smoothing))
    return {"priors": np.array(priors), "conditionals": np.column_stack(conditionals)}


def class_scores(data, model):
    on = np.log10(np.maximum(model["conditionals"], 1e-100))
    off = np.log10(np.maximum(1.0 - model["conditionals"], 1e-100))
    # start from a document with no words, then swap in the words it has
    start = np.log10(model["priors"]) + np.sum(off)  # here
    return start + data.T.dot(on - off)


def naive_bayes_predict(data, model):
    return np.argmax(class_scores(data, model), axis=1)
