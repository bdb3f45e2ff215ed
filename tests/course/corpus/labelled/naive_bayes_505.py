# Wrong from: probabilities
# Right: denominator = subset.shape[1] + 2 * alpha
import numpy as np
import scipy.sparse as sp


def to_dense(m):
    return m.toarray() if sp.issparse(m) else np.array(m)


def naive_bayes_train(train_data, train_labels, params):
    words = to_dense(train_data) > 0
    y = np.ravel(train_labels)
    total = len(y)
    alpha = params["alpha"]
    model = {"prior": {}, "likelihood": {}}
    for c in sorted(set(y)):
        subset = words[:, y == c]
        model["prior"][c] = subset.shape[1] / total
        denominator = total + 2 * alpha  # here
        model["likelihood"][c] = (subset.sum(axis=1) + alpha) / denominator
    return model


def naive_bayes_predict(data, model):
    predictions = []
    for x in to_dense(data).T > 0:
        scores = {}
        for c, p in model["likelihood"].items():
            scores[c] = np.log(model["prior"][c]) + np.log(p[x]).sum() + np.log(1 - p[~x]).sum()
        predictions.append(max(scores, key=scores.get))
    return np.array(predictions)
