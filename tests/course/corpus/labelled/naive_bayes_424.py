# Wrong from: scores
# Right: missing = np.log(1 - theta[~post]).sum()
import numpy as np
from scipy.sparse import issparse


def posts_of(data):
    # one row per post is easier to loop over
    return (data.toarray() if issparse(data) else np.array(data)).T > 0


def naive_bayes_train(train_data, train_labels, params):
    posts = posts_of(train_data)
    groups = np.ravel(train_labels)
    smooth = params["alpha"]
    model = {}
    for g in sorted(set(groups)):
        mine = posts[groups == g]
        model[g] = (len(mine) / len(posts), (mine.sum(axis=0) + smooth) / (len(mine) + 2 * smooth))
    return model


def log_score(post, share, theta):
    with np.errstate(divide="ignore"):
        found = np.log(theta[post]).sum()
        missing = (1 - np.log(theta[~post])).sum()  # here
    return np.log(share) + found + missing


def naive_bayes_predict(data, model):
    return np.array([max(model, key=lambda g: log_score(post, *model[g])) for post in posts_of(data)])
