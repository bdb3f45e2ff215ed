# Wrong from: other
import numpy as np


def prep(D):
    try:
        D = D.toarray()
    except AttributeError:
        pass
    return np.where(D > 0, 1.0, 0.0)


def naive_bayes_train(train_data, train_labels, params):
    D = prep(train_data)
    cats = np.unique(train_labels)
    ind = np.array([train_labels == c for c in cats], dtype=float)
    nc = ind.sum(axis=1, keepdims=True)
    mu = (ind @ D.T + params['alpha']) / (nc + 2 * params['alpha'])
    return {'cats': cats, 'pi': nc / D.shape[1], 'mu': mu}


def log_posterior(D, model):
    mu = model['mu']
    part1 = np.log(np.fmax(mu, 1e-300)) @ D
    part2 = np.log(np.fmax(1 - mu, 1e-300)) @ (1 - D)
    return np.log(model['pi']) + part1 + part2


def naive_bayes_predict(data, model):
    L = log_posterior(prep(data), model)
    top = np.argmax(np.abs(L), axis=0)  # here
    return model['cats'][top]
