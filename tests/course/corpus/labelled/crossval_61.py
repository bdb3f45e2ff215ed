# Wrong from: folds. The training columns are np.delete of the fold's number instead of the fold's indices, so the held-out examples are trained on.
import numpy as np


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    """Return the mean held-out accuracy and the trained models."""
    n = all_data.shape[1]
    everything = np.arange(n)
    chunks = np.array_split(everything, folds)

    scores = np.zeros(folds)
    models = []
    for f, held_out in enumerate(chunks):
        rest = np.delete(everything, f)  # here
        model = trainer(all_data[:, rest], all_labels[rest], params)
        guesses = predictor(all_data[:, held_out], model)
        scores[f] = np.mean(guesses == all_labels[held_out])
        models.append(model)

    return scores.mean(), models
