# Wrong from: probabilities
# Right: seen[y[i]] += X[:, i]
import numpy as np
from scipy import sparse


def binarize(data):
    if sparse.issparse(data):
        data = data.toarray()
    return np.asarray(data) > 0


def naive_bayes_train(train_data, train_labels, params):
    X = binarize(train_data)
    d, n = X.shape
    classes, y = np.unique(np.ravel(train_labels), return_inverse=True)
    seen = np.zeros((len(classes), d))
    docs = np.zeros(len(classes))
    for i in range(n):
        docs[y[i]] += 1
        seen[y[i]] = X[:, i]  # here
    smooth = params["alpha"]
    table = (seen + smooth) / (docs.reshape(-1, 1) + 2 * smooth)
    return {"classes": classes, "class_prob": docs / n, "word_prob": table}


def naive_bayes_predict(data, model):
    X = binarize(data)
    table = model["word_prob"]
    best = np.zeros(X.shape[1], dtype=int)
    for i in range(X.shape[1]):
        scores = np.log(np.where(X[:, i], table, 1 - table)).sum(axis=1)
        scores += np.log(model["class_prob"])
        best[i] = np.argmax(scores)
    return model["classes"][best]
