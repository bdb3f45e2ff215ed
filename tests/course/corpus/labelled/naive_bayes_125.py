# Wrong from: probabilities
"""Bernoulli naive Bayes for the newsgroup data."""
import numpy as np

TINY = 1e-300


def smoothed(successes, trials, alpha):
    """Additive smoothing."""
    return (successes + alpha) / (trials + alpha)  # here


def naive_bayes_train(train_data, train_labels, params):
    classes, class_index = np.unique(train_labels, return_inverse=True)
    membership = np.eye(len(classes))[class_index]
    docs_per_class = membership.sum(axis=0)
    docs_with_word = (train_data > 0).astype(float) @ membership
    word_given_class = smoothed(docs_with_word, docs_per_class, params["alpha"])
    return {
        "classes": classes,
        "log_prior": np.log(docs_per_class / docs_per_class.sum()),
        "log_present": np.log(np.maximum(word_given_class, TINY)),
        "log_absent": np.log(np.maximum(1 - word_given_class, TINY)),
    }


def naive_bayes_predict(data, model):
    documents = (data > 0).astype(float).T
    empty_document = model["log_prior"] + model["log_absent"].sum(axis=0)
    log_joint = empty_document + documents @ (model["log_present"] - model["log_absent"])
    return model["classes"][log_joint.argmax(axis=1)]
