# Wrong from: probabilities
# Right: P[k, :] = (np.sum(Xk, 1) + a) / (Nk + 2*a)
import numpy as np
from scipy import sparse
from scipy.special import xlogy


def naive_bayes_train(train_data, train_labels, params):
    a = params['alpha']
    X = (sparse.csc_array(train_data).toarray() > 0)*1.0
    y = np.ravel(train_labels)
    D, N = X.shape
    C = np.unique(y)
    K = len(C)

    # %% estimate parameters
    P = np.zeros((K, D))
    Py = np.zeros((K, 1))
    for k in range(K):
        Xk = X[:, y == C[k]]
        Nk = np.size(Xk, 1)
        Py[k] = Nk/N
        P[k, :] = (np.sum(Xk, 1) + a) / (N + 2*a)  # here

    model = dict()
    model['C'] = C
    model['P'] = P
    model['Py'] = Py
    return model


def naive_bayes_predict(data, model):
    X = (sparse.csc_array(data).toarray() > 0)*1.0
    P = model['P']
    LL = np.tile(np.log(model['Py']), (1, X.shape[1]))
    for k in range(P.shape[0]):
        pk = P[k, :].reshape(-1, 1)
        LL[k, :] = LL[k, :] + np.sum(xlogy(X, pk) + xlogy(1 - X, 1 - pk), 0)
    I = np.argmax(LL, 0)
    return model['C'][I]
