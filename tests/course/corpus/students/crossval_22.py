# mistakes: same-fold, labels-misaligned
import numpy as np

def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    numExamples = all_data.shape[1]
    cut = int(round(numExamples / folds))
    avg = 0
    allModels = []
    for _ in range(folds):
        np.random.seed(0)
        perm = np.random.permutation(numExamples)
        shuffled = all_data[:, perm]
        testX, trainX = shuffled[:, :cut], shuffled[:, cut:]
        testY, trainY = all_labels[:cut], all_labels[cut:]
        allModels.append(trainer(trainX, trainY, params))
        avg += np.sum(predictor(testX, allModels[-1]) == testY) / cut / folds
    return avg, allModels
