# Wrong from: scores. The K log priors are added to the K x n scores without being made a column, which crashes unless n equals K.
import numpy as np
from scipy.sparse import csr_matrix


def naive_bayes_train(train_data, train_labels, params):
    alpha = params["alpha"]
    rows = csr_matrix(train_data.T, dtype=float)
    groups = [rows[train_labels == c] for c in np.unique(train_labels)]
    model = {}
    model["class_lp"] = np.log([g.shape[0] / rows.shape[0] for g in groups])
    model["word_p"] = np.vstack([(np.asarray(g.sum(axis=0)) + alpha) / (g.shape[0] + 2 * alpha) for g in groups])
    return model


def naive_bayes_predict(data, model):
    x = csr_matrix(data, dtype=float).toarray()
    p = model["word_p"].clip(1e-15, 1 - 1e-15)
    log_lik = np.matmul(np.log(p), x) + np.matmul(np.log(1 - p), 1 - x)
    log_post = log_lik + model["class_lp"]  # here
    predictions = np.argmax(log_post, axis=0)
    return predictions
