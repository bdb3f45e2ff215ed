# mistakes: underflow
import numpy as np

def naive_bayes_train(train_data, train_labels, params):
    nWords, nDocs = train_data.shape
    model = {}
    for i in range(nDocs):
        entry = model.setdefault(train_labels[i], {'n': 0, 'count': np.zeros(nWords)})
        entry['n'] += 1
        entry['count'] += train_data[:, i]
    for entry in model.values():
        entry['prior'] = entry['n'] / float(nDocs)
        entry['p'] = (entry['count'] + params['alpha']) / (entry['n'] + 2 * params['alpha'])
    return model

def naive_bayes_predict(data, model):
    keys = sorted(model)
    labels = np.zeros(data.shape[1], dtype=int)
    for i in range(data.shape[1]):
        joint = [model[k]['prior'] * np.where(data[:, i], model[k]['p'], 1 - model[k]['p']).prod()
                 for k in keys]
        labels[i] = keys[joint.index(max(joint))]
    return labels
