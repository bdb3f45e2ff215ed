# mistakes: alpha-ignored, raw-prior, absent-ignored
from math import log
import numpy as np
import scipy.sparse

def words_in(data):
    m = scipy.sparse.csc_matrix(data)
    return [m[:, i].nonzero()[0] for i in range(m.shape[1])]

def naive_bayes_train(train_data, train_labels, params):
    alpha = params.get('Alpha', 1.0)
    posts = {}
    freq = {}
    for ws, lab in zip(words_in(train_data), train_labels):
        posts[lab] = posts.get(lab, 0) + 1
        for w in ws:
            freq[(lab, w)] = freq.get((lab, w), 0) + 1
    return {'posts': posts, 'freq': freq, 'alpha': alpha, 'n': len(train_labels)}

def naive_bayes_predict(data, model):
    al = model['alpha']
    result = np.zeros(data.shape[1], dtype=int)
    for i, ws in enumerate(words_in(data)):
        scores = []
        for lab, m in sorted(model['posts'].items()):
            s = m / model['n']
            for w in ws:
                pw = (model['freq'].get((lab, w), 0) + al) / (m + 2 * al)
                s = s + (log(pw) if pw > 0 else float('-inf'))
            scores.append((-s, lab))
        result[i] = min(scores)[1]
    return result
