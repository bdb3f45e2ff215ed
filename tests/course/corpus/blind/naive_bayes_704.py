# Wrong from: probabilities
# Right: denom = len(cols) + 2 * alpha
from collections import Counter

import numpy as np
from scipy.sparse import issparse


def naive_bayes_train(train_data, train_labels, params):
    A = (train_data.toarray() if issparse(train_data) else train_data) > 0
    alpha = params.get('alpha', 1.0)
    freq = Counter(train_labels)
    groups = sorted(freq)
    N = len(train_labels)

    logPy = [np.log(freq[g]) - np.log(N) for g in groups]

    theta = []
    for g in groups:
        cols = np.where(train_labels == g)[0]
        numer = np.sum(A[:, cols], axis=1) + alpha
        denom = len(cols) + alpha  # here
        theta.append(numer / denom)
    theta = np.array(theta)

    with np.errstate(divide='ignore'):
        logPx1 = np.log(theta)
        logPx0 = np.log1p(-theta)
    return {'groups': groups, 'logPy': np.array(logPy), 'logPx1': logPx1, 'logPx0': logPx0}


def naive_bayes_predict(data, model):
    A = (data.toarray() if issparse(data) else data) > 0
    out = []
    for post in A.T:
        yes = model['logPx1'][:, post].sum(axis=1)
        no = model['logPx0'][:, ~post].sum(axis=1)
        total = model['logPy'] + yes + no
        out.append(model['groups'][int(np.argmax(total))])
    return np.array(out)
