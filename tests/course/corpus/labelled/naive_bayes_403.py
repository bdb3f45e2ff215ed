# Wrong from: probabilities
# Right: timesSeen = np.sum(classDocs[w] > 0)
import numpy as np
import scipy.sparse as sps


def naive_bayes_train(train_data, train_labels, params):
    if sps.issparse(train_data):
        train_data = train_data.toarray()
    train_data = np.array(train_data)
    train_labels = np.array(train_labels)
    numWords, numDocs = train_data.shape
    alpha = params["alpha"]

    model = {}
    for label in np.unique(train_labels):
        classDocs = train_data[:, train_labels == label]
        numInClass = classDocs.shape[1]
        probs = []
        for w in range(numWords):
            timesSeen = np.sum(classDocs[w])  # here
            probs.append((timesSeen + alpha) / (numInClass + 2.0 * alpha))
        model[label] = (np.log(numInClass / numDocs), np.array(probs))
    return model


def naive_bayes_predict(data, model):
    if sps.issparse(data):
        data = data.toarray()
    data = np.array(data)

    predictions = []
    for j in range(data.shape[1]):
        hasWord = data[:, j] > 0
        bestLabel = None
        bestScore = None
        for label in model:
            logPrior, probs = model[label]
            total = logPrior
            total += np.sum(np.log(probs[hasWord]))
            total += np.sum(np.log(1 - probs[~hasWord]))
            if bestScore is None or total > bestScore:
                bestScore = total
                bestLabel = label
        predictions.append(bestLabel)
    return np.array(predictions)
