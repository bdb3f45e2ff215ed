# Wrong from: other. The class with the lowest log score is predicted instead of the highest.
import numpy as np


def naive_bayes_train(train_data, train_labels, params):
    alpha = params["alpha"]
    labels, sizes = np.unique(train_labels, return_counts=True)
    hits = np.array([np.count_nonzero(train_data[:, train_labels == c], axis=1) for c in labels])
    word_probs = (hits + alpha) / (sizes[:, None] + 2 * alpha)
    return labels, sizes / sizes.sum(), word_probs


def naive_bayes_predict(data, model):
    labels, priors, word_probs = model
    predictions = []
    for doc in data.T.astype(bool):
        held = np.log10(word_probs[:, doc]).sum(axis=1)
        lacked = np.log10(1 - word_probs[:, ~doc]).sum(axis=1)
        log_scores = np.log10(priors) + held + lacked
        predictions.append(labels[np.argmin(log_scores)])  # here
    return np.array(predictions)
