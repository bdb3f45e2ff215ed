"""Your hw1 functions, fitted to the notebooks: each gets its data in a form that it can take.

The corpus is sparse. Code that passes its checks on sparse matrices gets them as they are, and
other code gets a dense copy, which is slower. You need not read or change this file.
"""

import numpy as np
from scipy import sparse

import crossval
import decision_tree
import naive_bayes

from check import ASSIGNMENTS

bernoulli, folds, trees, forms = map(
    ASSIGNMENTS["hw1"].code.get, ("bernoulli", "folds", "trees", "forms")
)
# The first form that works is taken, so those that need the least memory come first.
SMALLEST_FIRST = tuple(
    sorted(forms.FORMS, key=lambda f: (f.container is not sparse.csc_matrix, f.dtype is not bool))
)
WORDS_AT_ONCE = 2000  # A dense copy of every word would take 8 GB.

BAYES = bernoulli.form_of(naive_bayes, SMALLEST_FIRST)
TREE = trees.form_of(decision_tree, SMALLEST_FIRST)
FOLDS = folds.form_of(crossval, SMALLEST_FIRST)
# Twins are equal posts with different labels.
FAILS_ON_TWINS = trees.fails_on_twins(decision_tree)


def naive_bayes_train(data, labels, params):
    """Call your `naive_bayes_train`, with the data in the form that it takes."""
    return naive_bayes.naive_bayes_train(BAYES(data), labels, params)


def naive_bayes_predict(data, model):
    """Call your `naive_bayes_predict`, and return a flat array."""
    return np.asarray(naive_bayes.naive_bayes_predict(BAYES(data), model)).ravel()


def calculate_information_gain(data, labels):
    """Call your `calculate_information_gain` on a block of words at a time."""
    rows = data.tocsr() if sparse.issparse(data) else data
    blocks = (rows[i : i + WORDS_AT_ONCE] for i in range(0, data.shape[0], WORDS_AT_ONCE))
    gains = [decision_tree.calculate_information_gain(TREE(block), labels) for block in blocks]
    return np.concatenate([np.asarray(gain).ravel() for gain in gains])


def decision_tree_train(data, labels, params):
    """Call your `decision_tree_train`, with the data in the form that it takes."""
    if FAILS_ON_TWINS:  # One is then kept of each set of posts that have the same words.
        data = sparse.csc_matrix(data).sorted_indices()
        posts = np.split(data.indices, data.indptr[1:-1])
        kept = sorted({words.tobytes(): i for i, words in enumerate(posts)}.values())
        data = data[:, kept]
        labels = labels[kept]
    return decision_tree.decision_tree_train(TREE(data), labels, params)


def decision_tree_predict(data, model):
    """Call your `decision_tree_predict`, and return a flat array."""
    return np.asarray(decision_tree.decision_tree_predict(TREE(data), model)).ravel()


def cross_validate(trainer, predictor, data, labels, count, params):
    """Call your `cross_validate`, with the data in the form that it takes."""
    result = crossval.cross_validate(trainer, predictor, FOLDS(data), labels, count, params)
    return tuple(result) if isinstance(result, list) else result
