# Wrong from: priors
# Right: share = n_c / n
import numpy as np


def binarize(matrix):
    if hasattr(matrix, "toarray"):
        matrix = matrix.toarray()
    return np.asarray(matrix) > 0


def naive_bayes_train(train_data, train_labels, params):
    docs = binarize(train_data)
    train_labels = np.asarray(train_labels)
    a = params['alpha']
    d, n = docs.shape
    model = {}
    for c in np.unique(train_labels):
        mine = docs[:, train_labels == c]
        n_c = mine.shape[1]
        share = len(mine) / n  # here
        has = mine.sum(axis=1)
        lacks = n_c - has
        with np.errstate(divide='ignore'):
            log_yes = np.log((has + a) / (n_c + 2 * a))
            log_no = np.log((lacks + a) / (n_c + 2 * a))
        model[c] = (np.log(share), log_yes, log_no)
    return model


def naive_bayes_predict(data, model):
    docs = binarize(data)
    names = list(model)
    table = []
    for c in names:
        log_share, log_yes, log_no = model[c]
        terms = np.where(docs, log_yes[:, None], log_no[:, None])
        table.append(log_share + terms.sum(axis=0))
    return np.array(names)[np.argmax(table, axis=0)]
