# Wrong from: accuracies
import numpy as np


def make_folds(n, k):
    buckets = [[] for _ in range(k)]
    for i in range(n):
        buckets[i % k].append(i)
    return buckets


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    n = len(all_labels)
    buckets = make_folds(n, folds)
    models = []
    results = []
    for held_out in buckets:
        rest = [i for i in range(n) if i not in held_out]
        model = trainer(all_data[:, rest], all_labels[rest], params)
        guesses = predictor(all_data[:, held_out], model)
        right = 0
        for j in range(len(held_out)):
            if guesses[j] == all_labels[j]:  # here
                right += 1
        results.append(right / len(held_out))
        models.append(model)
    return sum(results) / len(results), models
