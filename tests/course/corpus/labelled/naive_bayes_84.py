# Wrong from: probabilities. A misplaced bracket adds 2 to the denominator and multiplies the quotient by alpha, which is right only for alpha = 1.
import numpy as np


class Model:
    def __init__(self, k, d):
        self.priors = np.zeros(k)
        self.conditionals = np.zeros((k, d))


def naive_bayes_train(train_data, train_labels, params):
    alpha = params["alpha"]
    num_classes = int(max(train_labels)) + 1
    model = Model(num_classes, train_data.shape[0])
    for c in range(num_classes):
        cols = np.where(train_labels == c)[0]
        count = np.ravel(train_data[:, cols].sum(1))
        model.priors[c] = (len(cols) + alpha) / (len(train_labels) + num_classes * alpha)
        model.conditionals[c] = (count + alpha) / (len(cols) + 2) * alpha  # here
    return model


def naive_bayes_predict(data, model):
    present = np.log(np.clip(model.conditionals, 1e-300, 1))
    absent = np.log(np.clip(1 - model.conditionals, 1e-300, 1))
    scores = (data.T @ (present - absent).T).T
    scores += (absent.sum(1) + np.log(model.priors))[:, None]
    return scores.argmax(0)
