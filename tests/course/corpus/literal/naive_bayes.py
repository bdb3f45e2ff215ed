"""Dense matrices only, because of `1 - data`."""
import numpy as np

def naive_bayes_train(train_data, train_labels, params):
    member = np.eye(train_labels.max() + 1)[train_labels]
    p = (train_data @ member + params["alpha"]) / (member.sum(0) + 2 * params["alpha"])
    return {"p": p, "prior": member.mean(0)}

def naive_bayes_predict(data, model):
    p = model["p"]
    return np.argmax(data.T @ np.log(p) + (1 - data).T @ np.log(1 - p) + np.log(model["prior"]), axis=1)
