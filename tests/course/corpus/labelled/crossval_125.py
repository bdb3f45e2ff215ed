# Wrong from: accuracies
import numpy as np
from sklearn.model_selection import KFold


def runFold(trainer, predictor, trainSet, testSet, params):
    trainData, trainLabels = trainSet
    testData, testLabels = testSet
    model = trainer(trainData, trainLabels, params)
    output = predictor(testData, model)
    numCorrect = np.count_nonzero(output == testLabels)
    return numCorrect / testData.shape[0], model  # here


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    splitter = KFold(n_splits=folds, shuffle=True, random_state=0)
    accuracyList = []
    modelList = []
    for trainIndex, testIndex in splitter.split(all_labels):
        trainSet = (all_data[:, trainIndex], all_labels[trainIndex])
        testSet = (all_data[:, testIndex], all_labels[testIndex])
        foldAccuracy, model = runFold(trainer, predictor, trainSet, testSet, params)
        accuracyList.append(foldAccuracy)
        modelList.append(model)
    averageAccuracy = np.average(accuracyList)
    return averageAccuracy, modelList
