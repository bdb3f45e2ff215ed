# Wrong from: other
import numpy as np
from scipy.sparse import csc_matrix


def naive_bayes_train(train_data, train_labels, params):
    A = (csc_matrix(train_data) > 0).toarray()
    al = params['alpha']
    u, cnt = np.unique(train_labels, return_counts=True)
    P = np.zeros((len(u), A.shape[0]))
    for i in range(len(u)):
        P[i, :] = (np.sum(A[:, train_labels == u[i]], 1) + al) / (cnt[i] + 2 * al)
    m = {}
    m['u'] = u
    m['py'] = cnt / np.sum(cnt)
    m['P'] = P
    return m


def naive_bayes_predict(data, model):
    A = (csc_matrix(data) > 0).toarray()
    res = []
    for j in range(A.shape[1]):
        best = 0  # here
        arg = 0
        for i in range(len(model['u'])):
            q = np.where(A[:, j], model['P'][i], 1 - model['P'][i])
            val = np.log(model['py'][i]) + np.sum(np.log(q))
            if val > best:
                best = val
                arg = i
        res.append(model['u'][arg])
    return np.array(res)
