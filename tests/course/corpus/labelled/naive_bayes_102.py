# Wrong from: probabilities. The word counts are a product of two boolean matrices, so each count is only 0 or 1.
import numpy as np


def safe_log(v):
    return np.log(np.maximum(v, 1e-300))


def naive_bayes_train(train_data, train_labels, params):
    a = params["alpha"]
    present = train_data > 0
    onehot = train_labels[:, None] == np.arange(train_labels.max() + 1)
    class_sizes = onehot.sum(axis=0)
    counts = present.dot(onehot)  # here
    theta = (counts + a) / np.maximum(class_sizes + 2 * a, 1e-300)  # d x K
    return {"on": safe_log(theta), "off": safe_log(1 - theta), "prior": np.log(class_sizes / class_sizes.sum())}


def naive_bayes_predict(data, model):
    X = data.T.astype(float)
    log_post = X @ model["on"] + (1 - X) @ model["off"] + model["prior"]
    return np.argmax(log_post, axis=1)
