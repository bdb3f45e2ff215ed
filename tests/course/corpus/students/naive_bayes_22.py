# mistakes: added
import math
import numpy as np

def naive_bayes_train(train_data, train_labels, params):
    al = params['alpha']
    classCount = np.bincount(train_labels)
    wordCount = np.zeros((len(classCount), train_data.shape[0]))
    for w, doc in zip(*train_data.nonzero()):
        wordCount[train_labels[doc], w] += 1
    return [classCount / len(train_labels), (wordCount + al) / (classCount.reshape(-1, 1) + al + al)]

def logPosterior(x, prior, probs):
    if prior == 0:
        return -math.inf
    likelihood = 0.0
    for w in range(len(probs)):
        likelihood += probs[w] if x[w] else 1 - probs[w]
    return math.log(prior) + np.log(likelihood)

def naive_bayes_predict(data, model):
    if not isinstance(data, np.ndarray):
        data = data.toarray()
    result = []
    for i in range(data.shape[1]):
        result.append(np.argmax([logPosterior(data[:, i], pr, ps) for pr, ps in zip(*model)]))
    return np.array(result)
