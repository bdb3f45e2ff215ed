# Wrong from: priors
import numpy as np


def fit_class(posts, n_total, alpha):
    n_posts = posts.shape[1]
    share = posts.shape[0] / n_total  # here
    with_word = np.count_nonzero(posts, axis=1)
    p_word = (with_word + alpha) / (n_posts + 2 * alpha)
    return {"log_prior": np.log(share), "yes": np.log(p_word), "no": np.log(1 - p_word)}


def naive_bayes_train(train_data, train_labels, params):
    model = {}
    for group in np.unique(train_labels):
        posts = train_data[:, train_labels == group]
        model[group] = fit_class(posts, len(train_labels), params["alpha"])
    return model


def naive_bayes_predict(data, model):
    answers = []
    for post in data.T:
        has = post != 0
        ll = {}
        for group, m in model.items():
            ll[group] = m["log_prior"] + m["yes"][has].sum() + m["no"][~has].sum()
        ranked = sorted(ll.items(), key=lambda pair: pair[1], reverse=True)
        answers.append(ranked[0][0])
    return np.array(answers)
