# Wrong from: probabilities
import numpy as np


def naive_bayes_train(train_data, train_labels, params):
    x = train_data.toarray() if hasattr(train_data, 'toarray') else train_data
    alpha = params['alpha']
    d, n = x.shape
    ys = list(np.unique(train_labels))
    sizes = [0 for _ in ys]
    hits = [np.zeros(d)] * len(ys)  # here
    # count
    for i in range(n):
        k = ys.index(train_labels[i])
        sizes[k] += 1
        hits[k] += x[:, i] > 0
    # turn counts into probabilities
    p_y = [s / n for s in sizes]
    p_xy = [(h + alpha) / (s + 2 * alpha) for h, s in zip(hits, sizes)]
    return {'ys': ys, 'p_y': p_y, 'p_xy': p_xy}


def naive_bayes_predict(data, model):
    x = data.toarray() if hasattr(data, 'toarray') else data
    x = (x > 0).astype(int)
    ll = np.zeros((len(model['ys']), x.shape[1]))
    for k, p in enumerate(model['p_xy']):
        ll[k] = np.log(model['p_y'][k])
        ll[k] += np.log(np.clip(p, 1e-300, 1)).dot(x)
        ll[k] += np.log(np.clip(1 - p, 1e-300, 1)).dot(1 - x)
    return np.array([model['ys'][k] for k in ll.argmax(0)])
