"""Boosting, naive Bayes and decision trees, with the experiments and tools around them."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"  # tests/test_api.py holds this to pyproject.toml and CHANGELOG.md.

# Each name is imported on first use, so that no command pays for another's libraries.
_HOMES = {
    "BestClassifier": "classbook.search.best",
    "BoostedDT": "boostedDT",
    "CalibratedBoostedDT": "classbook.search.best",
    "Classifier": "classbook.classify.estimator",
    "FastBoostedDT": "classbook.fast.booster",
    "InputError": "classbook.errors",
    "Model": "classbook.classify.model",
    "NaiveBayes": "classbook.fast.bayes",
    "ObliqueBoostedDT": "classbook.fast.oblique",
    "OnlineNaiveBayes": "classbook.fast.bayes",
    "decide": "classbook.decisions",
    "decision_tree_train": "classbook.fast.word_tree",
    "evaluate": "classbook.classify.evaluate",
    "explain": "classbook.classify.explain",
    "fit": "classbook.classify.train",
    "load": "classbook.classify.model",
    "on_cluster": "classbook.cluster",
    "predict": "classbook.classify.predict",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'classbook' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
