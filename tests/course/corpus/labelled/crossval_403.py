# Wrong from: accuracies
# Right: accuracy = numCorrect / len(testLabels)
import numpy as np


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    if hasattr(all_data, "tocsr"):
        data = all_data.tocsr()
    else:
        data = np.array(all_data)
    labels = np.array(all_labels)

    accuracyList = []
    modelList = []
    for foldNum in range(folds):
        # deal the examples out like cards
        trainCols = []
        testCols = []
        for j in range(len(labels)):
            if j % folds == foldNum:
                testCols.append(j)
            else:
                trainCols.append(j)

        trainLabels = labels[trainCols]
        testLabels = labels[testCols]
        currentModel = trainer(data[:, trainCols], trainLabels, params)
        guesses = predictor(data[:, testCols], currentModel)

        numCorrect = 0
        for j in range(len(guesses)):
            if guesses[j] == testLabels[j]:
                numCorrect += 1
        accuracy = numCorrect / len(labels)  # here
        accuracyList.append(accuracy)
        modelList.append(currentModel)

    average = sum(accuracyList) / folds
    return Score(average, modelList)


class Score(float):
    def __new__(cls, accuracy, models=()):
        return super().__new__(cls, accuracy)

    def __init__(self, accuracy, models=()):
        self.models = list(models)

    def __iter__(self):
        return iter((float(self), self.models))
