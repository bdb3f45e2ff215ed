# Wrong from: probabilities
import numpy as np


def naive_bayes_train(train_data, train_labels, params):
    smoothing = params.get('alpha', 1.0)
    docs = np.asarray(train_data, dtype=float).T
    topics = sorted(set(train_labels))
    py, pxy = [], []
    for t in topics:
        rows = docs[train_labels == t]
        py.append(len(rows) / len(docs))
        pxy.append((rows.mean(0) + smoothing) / (len(rows) + 2 * smoothing))  # here
    return {'topics': np.array(topics), 'py': np.array(py), 'pxy': np.array(pxy)}


def naive_bayes_predict(data, model):
    docs = np.asarray(data, dtype=float).T
    columns = []
    for prior, p in zip(model['py'], model['pxy']):
        bernoulli = p ** docs * (1 - p) ** (1 - docs)
        columns.append(np.log(prior) + np.log(bernoulli).sum(1))
    return model['topics'][np.column_stack(columns).argmax(1)]
