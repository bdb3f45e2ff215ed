# Wrong from: priors
# Right: prior.append(len(cols[0]) / len(y))
import numpy as np
from scipy import sparse
from scipy.special import xlogy

def naive_bayes_train(train_data, train_labels, params):
    x = sparse.csr_matrix(train_data).toarray() > 0
    y = np.asarray(train_labels)
    al = params['alpha']
    cats = np.unique(y)
    prior = []
    cond = []
    for c in cats:
        cols = np.where(y == c)
        prior.append(len(cols) / len(y))  # here
        xc = x.T[cols]
        cond.append((np.count_nonzero(xc, axis=0) + al) / (xc.shape[0] + al*2))
    return {'cats': cats, 'prior': np.log(prior), 'cond': np.array(cond)}

def naive_bayes_predict(data, model):
    x = 1.0 * (sparse.csr_matrix(data).toarray().T > 0)
    ll = []
    for pr, th in zip(model['prior'], model['cond']):
        yes = xlogy(x, th).sum(axis=1)
        no = xlogy(1-x, 1-th).sum(axis=1)
        ll.append(pr + yes + no)
    return model['cats'][np.argmax(ll, axis=0)]
