# mistakes: added, absent-ignored
import numpy as np

def naive_bayes_train(train_data, train_labels, params):
    model = []
    for c in sorted(set(train_labels)):
        posts = train_data.T[train_labels == c]
        p_word = (posts.sum(axis=0) + params["alpha"]) / (len(posts) + 2.0 * params["alpha"])
        model.append((c, len(posts) / len(train_labels), p_word))
    return model

def naive_bayes_predict(data, model):
    guesses = []
    for post in data.T:
        words = np.flatnonzero(post)
        best, best_val = None, None
        for c, p_class, p_word in model:
            val = np.log(p_class) + np.log(np.sum(p_word[words]) + 1e-300)
            if best is None or val > best_val:
                best, best_val = c, val
        guesses.append(best)
    return np.array(guesses)
