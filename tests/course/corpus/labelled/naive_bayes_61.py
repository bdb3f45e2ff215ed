# Wrong from: priors. The prior is each class's share of all the word occurrences, not its share of the documents.
import numpy as np


def naive_bayes_train(train_data, train_labels, params):
    alpha = params["alpha"]
    K = train_labels.max() + 1
    member = np.eye(K)[train_labels]  # n x K
    word_counts = np.asarray(train_data @ member)  # d x K
    doc_counts = member.sum(axis=0)

    prior = word_counts.sum(axis=0) / word_counts.sum()  # here
    p = (word_counts + alpha) / (doc_counts + 2 * alpha)
    return {"prior": prior, "p": p}


def naive_bayes_predict(data, model):
    p = np.clip(model["p"], 1e-15, 1 - 1e-15)
    log_odds = np.log(p) - np.log(1 - p)
    base = np.log(model["prior"]) + np.log(1 - p).sum(axis=0)
    scores = np.asarray(data.T @ log_odds) + base
    return scores.argmax(axis=1)
