# mistakes: underflow, other
# other: the class prior is multiplied in once per word instead of once per document
import numpy as np
from scipy.sparse import issparse


class Model:
    pass


def naive_bayes_train(train_data, train_labels, params):
    A = train_data.toarray() if issparse(train_data) else np.array(train_data)
    m = Model()
    sizes = np.bincount(np.array(train_labels, dtype=int))
    m.prior = sizes / sizes.sum()
    m.table = np.zeros((len(sizes), A.shape[0]))
    for post, lab in zip(A.T, train_labels):
        m.table[int(lab)] += post
    for k in range(len(sizes)):
        m.table[k] = (m.table[k] + params['alpha']) / (sizes[k] + params['alpha'] * 2)
    return m


def naive_bayes_predict(data, model):
    A = data.toarray() if issparse(data) else np.array(data)
    running = np.ones((len(model.prior), A.shape[1]))
    for w in range(A.shape[0]):
        on = A[w] * 1.0
        pw = np.outer(model.table[:, w], on) + np.outer(1 - model.table[:, w], 1 - on)
        running *= pw * model.prior[:, None]
    return running.argmax(0)
