# Wrong from: probabilities
# Right: return (occurrences + alpha) / (block.shape[1] + 2 * alpha)
import numpy as np
import scipy.sparse as sp


def to_dense(m):
    return m.toarray() if sp.issparse(m) else np.array(m)


def estimate(block, alpha):
    occurrences = np.count_nonzero(block > 0, axis=1)
    return occurrences / (block.shape[1] + 2 * alpha)  # here


def naive_bayes_train(train_data, train_labels, params):
    X, y = to_dense(train_data), np.ravel(train_labels)
    ys = np.unique(y)
    return {
        "ys": ys,
        "py": np.array([np.mean(y == c) for c in ys]),
        "pxy": np.array([estimate(X[:, y == c], params["alpha"]) for c in ys]),
    }


def naive_bayes_predict(data, model):
    present = to_dense(data).T > 0
    with np.errstate(divide="ignore"):
        scores = np.array([np.log(np.where(present, p, 1 - p)).sum(1) for p in model["pxy"]])
    scores = scores.T + np.log(model["py"])
    return model["ys"][np.argmax(scores, 1)]
