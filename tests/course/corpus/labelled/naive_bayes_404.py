# Wrong from: scores
# Right: s += safe_log(1 - p)
import math
import numpy as np


def safe_log(v):
    return math.log(v) if v > 0 else float("-inf")


def word_sets(data):
    m = data.toarray() if hasattr(data, "toarray") else np.array(data)
    return [set(np.flatnonzero(col > 0)) for col in m.T], m.shape[0]


def naive_bayes_train(train_data, train_labels, params):
    posts, vocab = word_sets(train_data)
    n_posts = {}
    n_with = {}
    for post, group in zip(posts, train_labels):
        if group not in n_posts:
            n_posts[group] = 0
            n_with[group] = [0] * vocab
        n_posts[group] += 1
        for word in post:
            n_with[group][word] += 1
    # only the counts are stored, logs get taken when predicting
    return {"n_posts": n_posts, "n_with": n_with, "n": len(posts), "alpha": params["alpha"]}


def naive_bayes_predict(data, model):
    posts, vocab = word_sets(data)
    groups = sorted(model["n_posts"])
    a = model["alpha"]
    out = []
    for post in posts:
        results = []
        for g in groups:
            s = math.log(model["n_posts"][g] / model["n"])
            for word in range(vocab):
                p = (model["n_with"][g][word] + a) / (model["n_posts"][g] + 2 * a)
                if word in post:
                    s += safe_log(p)
                else:
                    s += 1 - safe_log(p)  # here
            results.append(s)
        out.append(groups[results.index(max(results))])
    return np.array(out)
