"""Boolean arrays only, with a guard inside each logarithm."""
import numpy as np

def naive_bayes_train(train_data, train_labels, params):
    model = {}
    for c in set(train_labels):
        own = train_data[:, train_labels == c]
        yes, no = own.sum(1) + params["alpha"], (~own).sum(1) + params["alpha"]
        model[c] = np.log(own.shape[1]), np.log(yes / (yes + no) + 1e-12), np.log(no / (yes + no) + 1e-12)
    return model

def naive_bayes_predict(data, model):
    return np.array([max(model, key=lambda c: model[c][0] + model[c][1][x].sum() + model[c][2][~x].sum()) for x in data.T])
