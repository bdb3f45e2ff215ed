# Wrong from: scores
# Right: scores[c] = np.log(model["prior"][c]) + evidence
import numpy as np
import scipy.sparse as sp


def to_dense(m):
    return m.toarray() if sp.issparse(m) else np.array(m)


def naive_bayes_train(train_data, train_labels, params):
    x = to_dense(train_data) > 0
    t = np.ravel(train_labels)
    k = params["alpha"]
    topics, n_topic = np.unique(t, return_counts=True)
    rows = [(x[:, t == c].sum(1) + k) / (m + 2 * k) for c, m in zip(topics, n_topic)]
    return {"topics": topics, "prior": n_topic / t.size, "conditional": np.vstack(rows)}


def naive_bayes_predict(data, model):
    x = to_dense(data) > 0
    scores = np.empty((len(model["topics"]), x.shape[1]))
    for c, row in enumerate(model["conditional"]):
        col = row.reshape(-1, 1)
        evidence = np.sum(np.where(x, np.log(col), np.log1p(-col)), axis=0)
        scores[c] = model["prior"][c] * evidence  # here
    return model["topics"][scores.argmax(axis=0)]
