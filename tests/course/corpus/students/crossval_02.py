# mistakes: same-fold, sum-not-mean
import numpy as np

def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    total = len(all_labels)
    base, extra = divmod(total, folds)
    start = 0
    accuracy = 0.0
    for f in range(folds):
        stop = start + base + (1 if extra > 0 else 0)
        held = list(range(start, stop))
        kept = list(range(start)) + list(range(stop, total))
        m = trainer(all_data[:, kept], all_labels[kept], params)
        preds = predictor(all_data[:, held], m)
        right = sum(1 for p, j in zip(preds, held) if p == all_labels[j])
        accuracy += right / len(held)
    return accuracy
