# Wrong from: scores
# Right: return np.log(p_class) + np.log(per_word).sum(axis=1)
import numpy as np


def dense(m):
    m = m.toarray() if hasattr(m, "toarray") else np.array(m)
    return m > 0


def smooth(count, total, alpha):
    return (count + alpha) / (total + 2 * alpha)


def fit_class(docs, n_all, alpha):
    n_docs = docs.shape[0]
    freq = np.count_nonzero(docs, axis=0)
    p_word = smooth(freq, n_docs, alpha)
    p_class = n_docs / n_all
    return p_class, p_word


def naive_bayes_train(train_data, train_labels, params):
    docs = dense(train_data).T  # one row per post
    model = {}
    for label in np.unique(train_labels):
        model[label] = fit_class(docs[train_labels == label], len(docs), params["alpha"])
    return model


def class_score(docs, p_class, p_word):
    per_word = np.where(docs, p_word, 1 - p_word)
    with np.errstate(divide="ignore"):
        return np.log(p_class) + np.log(per_word.sum(axis=1))  # here


def naive_bayes_predict(data, model):
    docs = dense(data).T
    names = list(model)
    table = np.array([class_score(docs, *model[label]) for label in names])
    winner = table.argmax(axis=0)
    return np.array(names)[winner]
