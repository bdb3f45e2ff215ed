# Wrong from: scores
# Right: loglik = B @ safe_log(P) + (1 - B) @ safe_log(1 - P)
import numpy as np
from scipy import sparse


def binarize(data):
    if sparse.issparse(data):
        data = data.toarray()
    return np.asarray(data) > 0


def naive_bayes_train(train_data, train_labels, params):
    B = binarize(train_data).astype(float)
    labels = np.ravel(train_labels)
    classes = np.unique(labels)
    member = (labels[:, None] == classes).astype(float)
    Nc = member.sum(axis=0)
    P = (B @ member + params["alpha"]) / (Nc + 2 * params["alpha"])
    return {"classes": classes, "log_prior": np.log(Nc / Nc.sum()), "P": P}


def safe_log(v):
    return np.log(np.clip(v, 1e-300, None))


def naive_bayes_predict(data, model):
    B = binarize(data).T.astype(float)
    P = model["P"]
    loglik = B @ safe_log(P)  # here
    scores = loglik + model["log_prior"]
    return model["classes"][scores.argmax(axis=1)]
