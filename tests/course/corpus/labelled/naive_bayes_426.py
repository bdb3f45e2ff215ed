# Wrong from: probabilities
# Right: hits = np.stack([(bow[:, y == c] > 0).sum(1) for c in ys])
import numpy as np
from scipy import sparse

_dense = lambda m: m.toarray() if sparse.issparse(m) else np.asarray(m)


def naive_bayes_train(train_data, train_labels, params):
    bow, y = _dense(train_data), np.ravel(train_labels)
    ys, sizes = np.unique(y, return_counts=True)
    hits = np.stack([bow[:, y == c].sum(1) for c in ys])  # here
    # only counts are stored, smoothing happens at prediction time
    return dict(ys=ys, sizes=sizes, hits=hits, alpha=params["alpha"])


def naive_bayes_predict(data, model):
    on = _dense(data) > 0
    a, sizes = model["alpha"], model["sizes"]
    prior = sizes / sizes.sum()
    mu = (model["hits"] + a) / (sizes[:, None] + 2 * a)
    floor = np.finfo(float).tiny
    lp, lq = np.log(np.maximum(mu, floor)), np.log(np.maximum(1 - mu, floor))
    s = lp @ on + lq @ ~on + np.log(prior)[:, None]
    return model["ys"][s.argmax(0)]
