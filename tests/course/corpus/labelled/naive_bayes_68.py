# Wrong from: scores. The missing words are found with ~ after the data was cast to integers, which gives -1 and -2 instead of 1 and 0.
import numpy as np
import scipy.sparse


def as_ints(matrix):
    if scipy.sparse.issparse(matrix):
        matrix = matrix.toarray()
    return matrix.astype(int)


def naive_bayes_train(train_data, train_labels, params):
    words = as_ints(train_data)
    values, sizes = np.unique(train_labels, return_counts=True)
    counts = np.zeros((len(values), words.shape[0]))
    np.add.at(counts, train_labels, words.T)
    likelihood = (counts + params["alpha"]) / (sizes.reshape(-1, 1) + 2 * params["alpha"])
    return [sizes / train_labels.size, likelihood]


def naive_bayes_predict(data, model):
    prior, likelihood = model
    likelihood = np.clip(likelihood, 1e-15, 1 - 1e-15)
    present = as_ints(data)
    missing = ~present  # here
    total = np.log(likelihood) @ present + np.log(1 - likelihood) @ missing
    return np.argmax(total.T + np.log(prior), axis=1)
