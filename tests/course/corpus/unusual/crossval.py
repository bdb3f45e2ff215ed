from collections import deque
from fractions import Fraction
import numpy as np


def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    labels = np.asarray(all_labels)
    # deal the examples out like cards, one class after another
    hands = deque([] for _ in range(folds))
    for i in sorted(range(len(labels)), key=lambda i: labels[i]):
        hands[0].append(i)
        hands.rotate(-1)

    lost = Fraction(0)
    for _ in range(folds):
        out = hands.popleft()
        others = sum(hands, [])
        model = trainer(all_data[:, others], labels[others], params)
        said = np.ravel(predictor(all_data[:, out], model))
        lost += Fraction(int((said != labels[out]).sum()), len(out))
        hands.append(out)
    return float(1 - lost / folds)
