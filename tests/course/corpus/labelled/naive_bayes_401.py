# Wrong from: probabilities
# Right: word_probs[i] = (word_counts + alpha) / (class_size + 2 * alpha)
import numpy as np
from scipy import sparse


def binarize(data):
    if sparse.issparse(data):
        data = data.toarray()
    return np.asarray(data) > 0


def naive_bayes_train(train_data, train_labels, params):
    alpha = params['alpha']
    data = binarize(train_data)
    train_labels = np.ravel(train_labels)
    labels = np.unique(train_labels)
    d, n = data.shape
    num_classes = labels.size

    priors = np.zeros(num_classes)
    word_probs = np.zeros((num_classes, d))
    for i, c in enumerate(labels):
        class_size = np.sum(train_labels == c)
        word_counts = data[:, train_labels == c].sum(axis=1)
        priors[i] = class_size / n
        word_probs[i] = (word_counts + alpha) / (class_size + alpha)  # here

    model = dict()
    model['labels'] = labels
    model['log_priors'] = np.log(priors)
    model['log_present'] = np.log(word_probs)
    model['log_absent'] = np.log(1 - word_probs)
    return model


def naive_bayes_predict(data, model):
    data = binarize(data)
    scores = np.zeros((len(model['labels']), data.shape[1]))
    for i in range(len(model['labels'])):
        per_word = np.where(data.T, model['log_present'][i], model['log_absent'][i])
        scores[i] = model['log_priors'][i] + per_word.sum(axis=1)
    return model['labels'][np.argmax(scores, axis=0)]
