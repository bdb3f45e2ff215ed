# mistakes: absent-ignored, raw-prior
import numpy as np

def naive_bayes_train(train_data, train_labels, params):
    model = dict(labels=np.unique(train_labels), priors=[], log_probs=[])
    for lab in model['labels']:
        sub = train_data[:, np.nonzero(train_labels == lab)[0]]
        m = sub.shape[1]
        numer = np.array(sub.sum(1), dtype=float).flatten() + params['alpha']
        model['log_probs'].append(np.log(np.maximum(numer, 1e-300)) - np.log(m + 2 * params['alpha']))
        model['priors'].append(m / train_data.shape[1])
    return model

def naive_bayes_predict(data, model):
    table = []
    for prior, lp in zip(model['priors'], model['log_probs']):
        table.append(prior + data.T.dot(lp))
    return model['labels'][np.argmax(table, axis=0)]
