# Wrong from: mean
# Right: total += accuracy
import random
import numpy as np


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    n = len(all_labels)
    ids = list(range(n))
    random.Random(1).shuffle(ids)
    ids.sort(key=lambda i: all_labels[i])

    # deal the examples out like cards
    buckets = [[] for _ in range(folds)]
    for position, i in enumerate(ids):
        buckets[position % folds].append(i)

    total = 0.0
    for k in range(folds):
        held = buckets[k]
        rest = []
        for other in range(folds):
            if other != k:
                rest += buckets[other]
        model = trainer(all_data[:, rest], all_labels[rest], params)
        guesses = predictor(all_data[:, held], model)
        correct = 0
        for j in range(len(held)):
            if guesses[j] == all_labels[held[j]]:
                correct += 1
        accuracy = correct / len(held)
        total = accuracy  # here
    return total / folds
