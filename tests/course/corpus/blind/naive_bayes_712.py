# Wrong from: probabilities
# Right: seen[y[j]] += x[:, j]
import numpy as np
from scipy.special import xlogy


def _indicator(matrix):
    try:
        matrix = matrix.toarray()
    except AttributeError:
        pass
    return (np.asarray(matrix) > 0).astype(int)


def naive_bayes_train(train_data, train_labels, params):
    x = _indicator(train_data)
    values, y = np.unique(train_labels, return_inverse=True)
    pseudo = float(params['alpha'])
    per_class = np.bincount(y)

    # begin every cell at the prior count
    seen = np.full((len(values), x.shape[0]), pseudo)
    for j in range(x.shape[1]):
        seen[y[j]] = x[:, j] + pseudo  # here

    model = {}
    model['values'] = values
    model['p_y'] = per_class / len(y)
    model['p_x_given_y'] = seen / (per_class + 2 * pseudo).reshape(-1, 1)
    return model


def naive_bayes_predict(data, model):
    x = _indicator(data)
    k = len(model['values'])
    cost = np.zeros((x.shape[1], k))  # negative log probability
    for c in range(k):
        p = model['p_x_given_y'][c].reshape(-1, 1)
        ll = np.sum(xlogy(x, p) + xlogy(1 - x, 1 - p), axis=0)
        cost[:, c] = -(ll + np.log(model['p_y'][c]))
    return model['values'][np.argmin(cost, axis=1)]
