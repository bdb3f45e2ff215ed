# Wrong from: probabilities
# Right: denominator = doc_count[t] + 2 * smoothing
import math

import numpy as np
import scipy.sparse


def safe_log(value):
    return math.log(value) if value > 0 else -math.inf


def word_sets(data):
    """Each document as the set of the words that it holds."""
    grid = data.toarray() if scipy.sparse.issparse(data) else np.array(data)
    return [set(np.flatnonzero(column > 0).tolist()) for column in grid.T], grid.shape[0]


def naive_bayes_train(train_data, train_labels, params):
    documents, vocab_size = word_sets(train_data)
    smoothing = params["alpha"]
    topics = sorted(set(train_labels))
    doc_count = {t: 0 for t in topics}
    word_count = {t: [0] * vocab_size for t in topics}
    for words, topic in zip(documents, train_labels):
        doc_count[topic] += 1
        for w in words:
            word_count[topic][w] += 1

    log_priors, chances = {}, {}
    for t in topics:
        log_priors[t] = math.log(doc_count[t] / len(documents))
        denominator = sum(word_count[t]) + 2 * smoothing  # here
        chances[t] = [(k + smoothing) / denominator for k in word_count[t]]
    return {"topics": topics, "log_priors": log_priors, "chances": chances}


def naive_bayes_predict(data, model):
    documents, vocab_size = word_sets(data)
    predictions = []
    for words in documents:
        best_topic, best_score = model["topics"][0], -math.inf
        for t in model["topics"]:
            score = model["log_priors"][t]
            for w in range(vocab_size):
                chance = model["chances"][t][w]
                if w in words:
                    score += safe_log(chance)
                else:
                    score += safe_log(1 - chance)
            if score > best_score:
                best_topic, best_score = t, score
        predictions.append(best_topic)
    return np.array(predictions)
