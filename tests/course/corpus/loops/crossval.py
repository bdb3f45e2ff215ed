"""Index lists, dealt round; it also scores the training examples, and prints."""
import numpy as np

def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    n, total = all_data.shape[1], 0
    for fold in range(folds):
        test = [i for i in range(n) if i % folds == fold]
        train = [i for i in range(n) if i % folds != fold]
        model = trainer(all_data[:, train], all_labels[train], params)
        print("training accuracy", np.mean(predictor(all_data[:, train], model) == all_labels[train]))
        guesses = predictor(all_data[:, test], model)
        total += sum(guess == all_labels[i] for guess, i in zip(guesses, test)) / len(test)
    return total / folds
