# Wrong from: mean
import random

import numpy as np


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    ids = list(range(len(all_labels)))
    random.Random(2017).shuffle(ids)
    groups = [ids[k::folds] for k in range(folds)]

    models = []
    score = None
    for k, group in enumerate(groups):
        others = []
        for j in range(folds):
            if j != k:
                others.extend(groups[j])

        models.append(trainer(all_data[:, others], all_labels[others], params))
        got = predictor(all_data[:, group], models[-1])
        this_fold = np.mean(got == all_labels[group])

        if score is None:
            score = this_fold
        else:
            score = (score + this_fold) / 2  # here

    return score, models
