# Wrong from: probabilities. The smoothing denominator adds alpha times the number of classes instead of 2 alpha.
from collections import namedtuple

import numpy as np

Model = namedtuple("Model", "classes log_prior log_yes log_no")


def naive_bayes_train(train_data, train_labels, params):
    smoothing = params["alpha"]
    classes, position = np.unique(train_labels, return_inverse=True)
    K = classes.size
    Y = np.identity(K)[position]
    per_class = Y.sum(axis=0)[:, np.newaxis]
    p = (Y.T @ train_data.T + smoothing) / (per_class + K * smoothing)  # here
    return Model(classes, np.log(per_class / len(Y)), np.log(p), np.log1p(-p))


def naive_bayes_predict(data, model):
    has = data.T != 0
    ll = np.vstack([np.where(has, yes, no).sum(axis=1) for yes, no in zip(model.log_yes, model.log_no)])
    return model.classes[(ll + model.log_prior).argmax(axis=0)]
