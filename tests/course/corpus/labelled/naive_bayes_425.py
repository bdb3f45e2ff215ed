# Wrong from: priors
# Right: log_priors.append(np.log(len(members[0]) / num_examples))
import numpy as np
from scipy import sparse


def naive_bayes_train(train_data, train_labels, params):
    alpha = params['alpha']
    if sparse.issparse(train_data):
        train_data = train_data.toarray()
    has_word = np.array(train_data) > 0
    train_labels = np.array(train_labels)
    num_examples = has_word.shape[1]

    labels = np.unique(train_labels)
    log_priors = []
    word_probs = []
    for label in labels:
        members = np.where(train_labels == label)
        log_priors.append(np.log(len(members) / num_examples))  # here

        class_data = has_word[:, members[0]]
        times_true = np.count_nonzero(class_data, axis=1) + alpha
        times_false = np.count_nonzero(~class_data, axis=1) + alpha
        word_probs.append(times_true / (times_true + times_false))

    return {'labels': labels, 'log_priors': np.array(log_priors), 'word_probs': np.array(word_probs)}


def naive_bayes_predict(data, model):
    if sparse.issparse(data):
        data = data.toarray()
    has_word = np.array(data) > 0

    winners = []
    for column in has_word.T:
        # chance of what we actually saw, for each class and word
        chances = np.where(column, model['word_probs'], 1 - model['word_probs'])
        with np.errstate(divide='ignore'):
            class_scores = model['log_priors'] + np.log(chances).sum(axis=1)
        winners.append(np.argmax(class_scores))
    return model['labels'][winners]
