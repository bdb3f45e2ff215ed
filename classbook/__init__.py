"""Boosting, naive Bayes and decision trees, with the experiments and tools around them."""

from importlib import import_module
from typing import Any

# Each name is imported on first use, so that no command pays for another's libraries.
_HOMES = {
    "BestClassifier": "bestClassifier",
    "BoostedDT": "boostedDT",
    "FastBoostedDT": "classbook.fast.booster",
    "InputError": "classbook.errors",
    "Model": "classbook.models",
    "NaiveBayes": "naiveBayes",
    "OnlineNaiveBayes": "naiveBayes",
    "decide": "classbook.decisions",
    "evaluate": "classbook.evaluation",
    "fit": "classbook.models",
    "load": "classbook.models",
    "on_cluster": "classbook.cluster",
    "predict": "classbook.predictions",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'classbook' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
