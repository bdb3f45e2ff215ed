# Wrong from: scores
import numpy as np


def naive_bayes_train(train_data, train_labels, params):
    alpha = params['alpha']
    labels = np.unique(train_labels)
    d, n = train_data.shape
    prior = np.zeros(labels.size)
    cond = np.zeros((d, labels.size))
    for i, c in enumerate(labels):
        in_class = train_labels == c
        n_c = np.count_nonzero(in_class)
        prior[i] = n_c / n
        cond[:, i] = (train_data[:, in_class].sum(axis=1) + alpha) / (n_c + 2 * alpha)
    return {'labels': labels, 'prior': prior, 'cond': cond}


def naive_bayes_predict(data, model):
    x = data.astype(float)
    log_on = np.log(model['cond'])
    log_off = 1 - np.log(model['cond'])  # here
    scores = x.T.dot(log_on) + (1 - x).T.dot(log_off) + np.log(model['prior'])
    return model['labels'][np.argmax(scores, axis=1)]
