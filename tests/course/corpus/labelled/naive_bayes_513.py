# Wrong from: other
# Right: return model["classes"][np.argmax(scores, axis=1)]
import numpy as np
import scipy.sparse as sp


def to_dense(m):
    return m.toarray() if sp.issparse(m) else np.array(m)


def naive_bayes_train(train_data, train_labels, params):
    feats = to_dense(train_data) > 0
    targets = np.ravel(train_labels)
    classes, class_n = np.unique(targets, return_counts=True)
    numer = np.column_stack([feats[:, targets == c].sum(axis=1) for c in classes]) + params["alpha"]
    denom = class_n + 2 * params["alpha"]
    return {"classes": classes, "log_py": np.log(class_n / len(targets)), "px_y": numer / denom}


def naive_bayes_predict(data, model):
    feats = to_dense(data) > 0
    p = model["px_y"]
    scores = np.array([np.log(p[f]).sum(axis=0) + np.log(1 - p[~f]).sum(axis=0) for f in feats.T])
    scores = scores.reshape(-1, p.shape[1]) + model["log_py"]
    return np.argmax(scores, axis=1)  # here
