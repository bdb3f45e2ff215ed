# Wrong from: priors
import numpy as np
import scipy.sparse as sp


def binarize(data):
    if sp.issparse(data):
        data = data.toarray()
    return (data > 0) * 1.0


def naive_bayes_train(train_data, train_labels, params):
    X = binarize(train_data)
    alpha = params["alpha"]
    classes = np.unique(train_labels)
    log_prior, theta = [], []
    for c in classes:
        Xc = X[:, train_labels == c]
        log_prior.append(np.log(len(Xc) / len(X)))  # here
        theta.append((Xc.sum(axis=1) + alpha) / (Xc.shape[1] + 2 * alpha))
    return dict(classes=classes, log_prior=np.array(log_prior), theta=np.array(theta))


def naive_bayes_predict(data, model):
    X = binarize(data)
    theta = model["theta"]
    on = np.log(theta + 1e-300) @ X
    off = np.log(1 - theta + 1e-300) @ (1 - X)
    joint = on + off + model["log_prior"][:, None]
    return model["classes"][joint.argmax(axis=0)]
