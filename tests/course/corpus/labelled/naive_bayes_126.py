# Wrong from: scores
import numpy as np


def naive_bayes_train(train_data, train_labels, params):
    if not isinstance(train_data, np.ndarray):
        train_data = train_data.toarray()
    alpha = params['alpha']
    model = {'classList': sorted(set(train_labels)), 'logPrior': [], 'logT': [], 'logF': []}
    for currentClass in model['classList']:
        columns = np.flatnonzero(train_labels == currentClass)
        numTrue = (train_data[:, columns] > 0).sum(axis=1)
        numFalse = len(columns) - numTrue
        logTotal = np.log(len(columns) + 2 * alpha)
        model['logPrior'].append(np.log(len(columns)) - np.log(len(train_labels)))
        model['logT'].append(np.log(numTrue + alpha) - logTotal)
        model['logF'].append(np.log(numFalse + alpha) - logTotal)
    return model


def naive_bayes_predict(data, model):
    if not isinstance(data, np.ndarray):
        data = data.toarray()
    allScores = []
    for k in range(len(model['classList'])):
        perWord = np.where(data.T > 0, model['logT'][k], model['logF'][k])
        allScores.append(model['logPrior'][k] * perWord.sum(axis=1))  # here
    bestIndex = np.argmax(allScores, axis=0)
    return np.array(model['classList'])[bestIndex]
