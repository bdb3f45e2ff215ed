"""hw1's experiment: naive Bayes against a decision tree, on the most informative words."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed
from scipy import sparse
from sklearn.metrics import confusion_matrix

from classbook.datasets.newsgroups import Corpus
from classbook.fast.word_tree import cut_to_depth, decision_tree_train, find_leaves
from classbook.homework.results import Accuracies, NewsgroupsResults, Study, TreeNode
from crossval import assign_folds
from decision_tree import LEAF, calculate_information_gain
from naive_bayes import naive_bayes_predict, naive_bayes_train
from naiveBayes import NaiveBayes

# The classifiers see this many words, as they do in hw1's notebooks.
WORDS = 5000
FOLDS = 5
# The write-up has room for this many of the best words, and of the tree's levels.
WORDS_SHOWN = 20
LEVELS_SHOWN = 3

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class WordSplit:
    """Training and test documents (d x n), reduced to the `words` that the training ones chose."""

    words: np.ndarray
    train: sparse.csc_matrix
    train_labels: np.ndarray
    test: sparse.csc_matrix
    test_labels: np.ndarray


@dataclass(frozen=True)
class TunableClassifier:
    """A classifier with one setting to tune. `train_each` returns a model for each value given."""

    train_each: Callable[[WordSplit, Sequence[float]], list[dict]]
    predict: Callable[[sparse.csc_matrix, dict], np.ndarray]
    default: float
    grid: tuple[float, ...]

    def accuracy(self, model: dict, data: sparse.csc_matrix, labels: np.ndarray) -> float:
        return float(np.mean(self.predict(data, model) == labels))


def _train_bernoulli(split: WordSplit, alphas: Sequence[float]) -> list[dict]:
    return [naive_bayes_train(split.train, split.train_labels, {"alpha": a}) for a in alphas]


def _train_trees(split: WordSplit, depths: Sequence[float]) -> list[dict]:
    """A greedy tree's top is the same at any depth, so only the deepest tree is grown."""
    deepest = decision_tree_train(split.train, split.train_labels, {"max_depth": max(depths)})
    return [cut_to_depth(deepest, depth) for depth in depths]


def _predict_by_tree(data: sparse.csc_matrix, tree: dict) -> np.ndarray:
    """Return what `decision_tree_predict` does, without a Python call for every test."""
    return tree["prediction"][find_leaves(data, tree)]


ALPHAS = (1e-6, 1e-5, 1e-4, 0.001, 0.01, 0.1, 1, 10)
DEPTHS = (2, 4, 8, 16, 32, 64, 128)
LEARNERS = {
    "bernoulli": TunableClassifier(_train_bernoulli, naive_bayes_predict, default=1, grid=ALPHAS),
    "tree": TunableClassifier(_train_trees, _predict_by_tree, default=16, grid=DEPTHS),
}


def run_newsgroups(corpus: Corpus) -> NewsgroupsResults:
    """Return the results. The test set takes no part in any choice."""
    folds = min(FOLDS, len(corpus.train_labels))
    log.info("Cross-validating naive Bayes's alpha and the tree's depth")
    curves = cross_validate_grids(corpus.train, corpus.train_labels, folds)

    split = select_words(corpus.train, corpus.train_labels, corpus.test, corpus.test_labels)
    studies = {
        name: _study(learner, curves[name], split, len(corpus.groups))
        for name, learner in LEARNERS.items()
    }
    top_words = split.words[:WORDS_SHOWN]
    top_gains = calculate_information_gain(split.train[:WORDS_SHOWN], split.train_labels)
    multinomial = NaiveBayes().fit(corpus.train.T, corpus.train_labels)
    return {
        "stand_in": corpus.stand_in,
        "train_documents": len(corpus.train_labels),
        "test_documents": len(corpus.test_labels),
        "vocabulary": len(corpus.words),
        "words_kept": len(split.words),
        "groups": corpus.groups,
        "folds": folds,
        "top_words": [
            {"word": corpus.words[j], "gain": float(gain)}
            for j, gain in zip(top_words, top_gains, strict=True)
        ],
        "bernoulli": studies["bernoulli"],
        "tree": studies["tree"],
        "multinomial": {
            "train_accuracy": multinomial.score(corpus.train.T, corpus.train_labels),
            "test_accuracy": multinomial.score(corpus.test.T, corpus.test_labels),
        },
        "tree_top": _first_levels(corpus, split),
    }


def select_words(
    train: sparse.csc_matrix,
    train_labels: np.ndarray,
    test: sparse.csc_matrix,
    test_labels: np.ndarray,
) -> WordSplit:
    """Keep the words of highest gain in the training documents, the best first."""
    gain = calculate_information_gain(train, train_labels)
    words = np.argsort(-gain, kind="stable")[:WORDS]
    # Taking the rows by way of CSR leaves each column sorted. Else every fit would sort a copy.
    train = train.tocsr()[words].tocsc()
    test = test.tocsr()[words].tocsc()
    return WordSplit(words, train, train_labels, test, test_labels)


def cross_validate_grids(
    data: sparse.csc_matrix, labels: np.ndarray, folds: int
) -> dict[str, list[float]]:
    """Return, for each learner, what `crossval.cross_validate` gives at each value of its grid.

    Each fold selects its own words, once for all the learners and values.
    """
    fold_of = assign_folds(labels, folds)
    by_fold = Parallel(-1)(
        delayed(_score_fold)(LEARNERS, data, labels, fold_of == fold) for fold in range(folds)
    )
    return {name: np.mean([each[name] for each in by_fold], axis=0).tolist() for name in LEARNERS}


def _score_fold(
    learners: dict[str, TunableClassifier],
    data: sparse.csc_matrix,
    labels: np.ndarray,
    held_out: np.ndarray,
) -> dict[str, list[float]]:
    """Return each learner's accuracy on the held-out documents, at each value of its grid."""
    split = select_words(data[:, ~held_out], labels[~held_out], data[:, held_out], labels[held_out])
    scores = {}
    for name, learner in learners.items():
        models = learner.train_each(split, learner.grid)
        scores[name] = [learner.accuracy(model, split.test, split.test_labels) for model in models]
    return scores


def _study(
    learner: TunableClassifier, cv_accuracy: list[float], split: WordSplit, n_groups: int
) -> Study:
    """Test the learner with its default setting, and with the one that cross-validation chose."""
    chosen_value = learner.grid[np.argmax(cv_accuracy)]
    default_model, chosen_model = learner.train_each(split, [learner.default, chosen_value])

    def accuracies(value: float, model: dict) -> Accuracies:
        return {
            "value": value,
            "train_accuracy": learner.accuracy(model, split.train, split.train_labels),
            "test_accuracy": learner.accuracy(model, split.test, split.test_labels),
        }

    predicted = learner.predict(split.test, chosen_model)
    confusion = confusion_matrix(split.test_labels, predicted, labels=range(n_groups))
    return {
        "grid": learner.grid,
        "cv_accuracy": cv_accuracy,
        "default": accuracies(learner.default, default_model),
        "chosen": accuracies(chosen_value, chosen_model),
        "confusion": confusion.tolist(),
    }


def _first_levels(corpus: Corpus, split: WordSplit) -> TreeNode:
    """Return the top of the tree as nested dicts, with its words and groups by name."""
    [tree] = _train_trees(split, [LEVELS_SHOWN])

    def describe(node: int) -> TreeNode:
        counts = tree["counts"][node]
        summary: TreeNode = {
            "documents": int(counts.sum()),
            "group": corpus.groups[tree["prediction"][node]],
            "share": float(counts.max() / counts.sum()),
        }
        if tree["word"][node] == LEAF:
            return summary
        word = corpus.words[split.words[tree["word"][node]]]
        child = tree["child"][node]
        return summary | {"word": word, "absent": describe(child), "present": describe(child + 1)}

    return describe(0)
