# Wrong from: priors
from collections import Counter

import numpy as np
from scipy import sparse


def dense_bool(m):
    return (m.toarray() if sparse.issparse(m) else np.asarray(m)) > 0


def naive_bayes_train(train_data, train_labels, params):
    words = dense_bool(train_data)
    smoothing = params["alpha"]
    frequency = Counter(train_labels)
    topics = sorted(frequency)
    priors = np.array(list(frequency.values())) / len(train_labels)  # here
    likelihoods = np.array([
        (words[:, train_labels == t].sum(axis=1) + smoothing) / (frequency[t] + 2 * smoothing)
        for t in topics
    ])
    return {"topics": topics, "priors": priors, "likelihoods": likelihoods}


def classify(post, model):
    p = model["likelihoods"]
    score = np.log(model["priors"])
    score = score + np.log(p[:, post]).sum(axis=1) + np.log1p(-p[:, ~post]).sum(axis=1)
    return model["topics"][score.argmax()]


def naive_bayes_predict(data, model):
    return np.array([classify(post, model) for post in dense_bool(data).T])
