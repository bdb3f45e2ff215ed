"""Each case runs on a flat module, and on its tuned twins.

The twins are imported late and marked, so that `-m "not tuned"` needs only a student's libraries.
"""

from importlib import import_module

import pytest


def layers(flat, *tuned):
    """Return a fixture that gives each of these objects in turn."""
    twins = [pytest.param(f"classbook.{name}", marks=pytest.mark.tuned) for name in tuned]

    @pytest.fixture(params=[flat, *twins], scope="session")
    def fixture(request):
        module, name = request.param.split(".")
        return getattr(import_module(module), name)

    return fixture


booster = layers("boostedDT.BoostedDT", "FastBoostedDT", "ObliqueBoostedDT")
batch = layers("naiveBayes.NaiveBayes", "NaiveBayes")
online = layers("naiveBayes.OnlineNaiveBayes", "OnlineNaiveBayes")
searcher = layers("bestClassifier.BestClassifier", "BestClassifier")
grow = layers("decision_tree.decision_tree_train", "decision_tree_train")
