# Wrong from: priors. The class counts come from Counter.values(), in order of first appearance, so the priors land on the wrong classes.
from collections import Counter

import numpy as np


def dense(m):
    return m.toarray() if hasattr(m, "toarray") else np.asarray(m)


def naive_bayes_train(train_data, train_labels, params):
    X = dense(train_data).astype(float)
    a = params["alpha"]
    tally = Counter(train_labels.tolist())
    classes = sorted(tally)
    priors = np.array(list(tally.values())) / len(train_labels)  # here
    theta = np.array([(X[:, train_labels == c].sum(axis=1) + a) / (tally[c] + 2 * a) for c in classes])
    return classes, priors, theta


def naive_bayes_predict(data, model):
    classes, priors, theta = model
    theta = theta.clip(1e-15, 1 - 1e-15)
    X = dense(data).astype(float)
    ll = np.log2(theta).dot(X) + np.log2(1 - theta).dot(1 - X)
    ll += np.log2(priors)[:, None]
    return np.array(classes)[ll.argmax(axis=0)]
