"""hw1's experiment: naive Bayes against a decision tree, on the most informative words."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn.metrics import confusion_matrix

from classbook.datasets.newsgroups import Corpus
from classbook.fast.word_tree import cut_to_depth, decision_tree_train
from crossval import assign_folds, cross_validate
from decision_tree import calculate_information_gain, decision_tree_predict
from naive_bayes import naive_bayes_predict, naive_bayes_train
from naiveBayes import NaiveBayes

WORDS, FOLDS = 5000, 5

log = logging.getLogger(__name__)


@dataclass
class Learner:
    """A classifier that selects its own words, so that selection happens inside each fold."""

    trainer: Callable
    predictor: Callable
    setting: str
    default: float
    grid: tuple[float, ...]
    cut: Callable | None = None  # from the model of the grid's last value to that of another

    def train(self, data: Any, labels: np.ndarray, value: float) -> tuple[np.ndarray, dict]:
        words = _select_words(data, labels)
        return words, self.trainer(data[words], labels, {self.setting: value})

    def predict(self, data: Any, model: tuple[np.ndarray, dict]) -> np.ndarray:
        return self.predictor(data[model[0]], model[1])

    def score(self, data: Any, labels: np.ndarray, folds: int, value: float) -> float:
        return float(cross_validate(self.train, self.predict, data, labels, folds, value))

    def score_fold(self, data: Any, labels: np.ndarray, held_out: np.ndarray) -> list[float]:
        """Return one fold's part of `score` for the whole grid, selecting its words only once."""
        train, y = data[:, ~held_out], labels[~held_out]
        words = _select_words(train, y)
        train, test = train[words], data[:, held_out][words]
        if self.cut:
            largest = self.trainer(train, y, {self.setting: self.grid[-1]})
            models = [self.cut(largest, value) for value in self.grid]
        else:
            models = [self.trainer(train, y, {self.setting: value}) for value in self.grid]
        return [np.mean(self.predictor(test, model) == labels[held_out]) for model in models]


ALPHAS, DEPTHS = (1e-6, 1e-5, 1e-4, 0.001, 0.01, 0.1, 1, 10), (2, 4, 8, 16, 32, 64, 128)
BERNOULLI = Learner(naive_bayes_train, naive_bayes_predict, "alpha", 1, ALPHAS)
TREE = Learner(decision_tree_train, decision_tree_predict, "max_depth", 16, DEPTHS, cut_to_depth)


def run_newsgroups(corpus: Corpus) -> dict:
    """Return the results. The test set takes no part in any choice."""
    gain = calculate_information_gain(corpus.train, corpus.train_labels)
    folds = min(FOLDS, len(corpus.train_labels))
    multinomial = NaiveBayes().fit(corpus.train.T, corpus.train_labels)
    return {
        "stand_in": corpus.stand_in,
        "train_documents": len(corpus.train_labels),
        "test_documents": len(corpus.test_labels),
        "vocabulary": len(gain),
        "words_kept": min(WORDS, len(gain)),
        "groups": corpus.groups,
        "folds": folds,
        "top_words": [
            {"word": corpus.words[j], "gain": float(gain[j])} for j in _by_gain(gain)[:20]
        ],
        "bernoulli": _study(BERNOULLI, corpus, folds),
        "tree": _study(TREE, corpus, folds),
        "multinomial": {
            "train_accuracy": multinomial.score(corpus.train.T, corpus.train_labels),
            "test_accuracy": multinomial.score(corpus.test.T, corpus.test_labels),
        },
        "tree_top": _first_levels(corpus, levels=3),
    }


def _by_gain(gain: np.ndarray) -> np.ndarray:
    return np.argsort(-gain, kind="stable")


def _select_words(data: Any, labels: np.ndarray) -> np.ndarray:
    return _by_gain(calculate_information_gain(data, labels))[:WORDS]


def _study(learner: Learner, corpus: Corpus, folds: int) -> dict:
    """Cross-validate the learner's setting, then test both the default and the chosen value."""
    log.info("Cross-validating %s over %s", learner.setting, learner.grid)
    train = corpus.train, corpus.train_labels
    fold_of = assign_folds(corpus.train_labels, folds)
    jobs = [delayed(learner.score_fold)(*train, fold_of == fold) for fold in range(folds)]
    scores = np.mean(Parallel(-1)(jobs), axis=0).tolist()
    study: dict = {"grid": learner.grid, "cv_accuracy": scores}
    for name, value in (("default", learner.default), ("chosen", learner.grid[np.argmax(scores)])):
        model = learner.train(*train, value)
        predicted = learner.predict(corpus.test, model)
        study[name] = {
            "value": value,
            "train_accuracy": float(np.mean(learner.predict(corpus.train, model) == train[1])),
            "test_accuracy": float(np.mean(predicted == corpus.test_labels)),
        }
    labels = range(len(corpus.groups))
    study["confusion"] = confusion_matrix(corpus.test_labels, predicted, labels=labels).tolist()
    return study


def _first_levels(corpus: Corpus, levels: int) -> dict:
    """Return the top of the tree as nested dicts. A greedy tree's top is the same at any depth."""
    words, tree = TREE.train(corpus.train, corpus.train_labels, levels)

    def describe(node: int) -> dict:
        counts, child = tree["counts"][node], tree["child"][node]
        summary = {
            "documents": int(counts.sum()),
            "group": corpus.groups[tree["classes"][counts.argmax()]],
            "share": float(counts.max() / counts.sum()),
        }
        if child < 0:
            return summary
        word = corpus.words[words[tree["word"][node]]]
        return summary | {"word": word, "absent": describe(child), "present": describe(child + 1)}

    return describe(0)
