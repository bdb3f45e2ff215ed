# Wrong from: probabilities
# Right: model['word_probs'][y] = [(k + a) / (doc_count[y] + 2 * a) for k in word_count[y]]
import math
import numpy as np


def lg(p):
    if p <= 0:
        return float('-inf')
    return math.log(p)


def naive_bayes_train(train_data, train_labels, params):
    if hasattr(train_data, 'toarray'):
        train_data = train_data.toarray()
    a = params['alpha']
    num_words, num_docs = train_data.shape
    doc_count = {}
    word_count = {}
    for i in range(num_docs):
        y = train_labels[i]
        if y not in doc_count:
            doc_count[y] = 0
            word_count[y] = [0] * num_words
        doc_count[y] += 1
        for w in range(num_words):
            if train_data[w, i] > 0:
                word_count[y][w] += 1

    model = {'priors': {}, 'word_probs': {}}
    for y in sorted(doc_count):
        model['priors'][y] = doc_count[y] / num_docs
        model['word_probs'][y] = [(k + a) / (doc_count[y] + num_words * a) for k in word_count[y]]  # here
    return model


def naive_bayes_predict(data, model):
    if hasattr(data, 'toarray'):
        data = data.toarray()
    predictions = []
    for i in range(data.shape[1]):
        best_label = None
        best_score = float('-inf')
        for y in model['priors']:
            score = lg(model['priors'][y])
            for w, p in enumerate(model['word_probs'][y]):
                if data[w, i] > 0:
                    score += lg(p)
                else:
                    score += lg(1 - p)
            if best_label is None or score > best_score:
                best_label, best_score = y, score
        predictions.append(best_label)
    return np.array(predictions)
