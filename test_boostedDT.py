"""BoostedDT against one decision tree, on iris. Run it with python or with pytest."""

import numpy as np
from sklearn.datasets import load_iris
from sklearn.tree import DecisionTreeClassifier

from boostedDT import BoostedDT

COURSE_SEED = 13
OTHER_SEEDS = range(100, 130)


def accuracies(seed):
    """Return the test accuracies of a plain tree and of BoostedDT, on one 50:50 split."""
    X, y = load_iris(return_X_y=True)
    train, test = np.split(np.random.RandomState(seed).permutation(len(y)), 2)
    models = DecisionTreeClassifier(random_state=0), BoostedDT(numBoostingIters=100, maxTreeDepth=2)
    for model in models:
        model.fit(X[train], y[train])
    return [np.mean(model.predict(X[test]) == y[test]) for model in models]


def mean_accuracies():
    return np.mean([accuracies(seed) for seed in OTHER_SEEDS], axis=0)


def test_boosting_is_accurate_on_the_course_split():
    # The handout's 97% is 73 of 75. How ties between equal splits are broken can cost one flower.
    assert accuracies(COURSE_SEED)[1] >= 72 / 75


def test_boosting_keeps_up_with_a_full_tree_over_many_splits():
    tree, boosted = mean_accuracies()
    assert boosted >= tree - 0.01


if __name__ == "__main__":
    names = "Decision tree", "Boosted decision tree"
    for name, one, mean in zip(names, accuracies(COURSE_SEED), mean_accuracies(), strict=True):
        print(
            f"{name} accuracy = {one:.4f} ({round(75 * one)}/75); "
            f"mean over {len(OTHER_SEEDS)} other splits = {mean:.4f}"
        )
