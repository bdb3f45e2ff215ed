"""Each classic mistake loses points, and the first failed check names it."""

import runpy
from types import ModuleType

import pytest

from classbook.course.checks import CHECKS
from classbook.course.checks.core import Mistake

BOOSTER = """
from sklearn.ensemble import AdaBoostClassifier
def BoostedDT(numBoostingIters, maxTreeDepth):
    base = tree.DecisionTreeClassifier(max_depth=maxTreeDepth)
    return AdaBoostClassifier(base, n_estimators=numBoostingIters)
"""
ONLINE = "        self.add(np.atleast_2d(X), np.atleast_1d(y))\n"
SMOOTH_AGAIN = (
    "        self.sums = {label: sums + 1 for label, sums in self.sums.items()}\n" + ONLINE
)
SPLIT = "np.array_split(everything, folds)"
PRODUCT = "prior * np.where(x > 0, p, 1 - p).prod()"

# module -> (the plain solution's text, what replaces it, the diagnosis)
MISTAKES = {
    "boostedDT": [
        (" + np.log2(K - 1)", "", "no ln(K - 1)"),
        ("np.log2(K - 1)", "np.log2(K)", "ln K where"),
        (", sample_weight=w", "", "never passed to the tree"),
        ("votes += say *", "votes += 1 *", "vote is unweighted"),
        ("max_depth=self.depth", "", "depth limit is ignored"),
        ("", BOOSTER, "scikit-learn's own AdaBoostClassifier"),
        ("(say * wrong)", "(-say * wrong)", "sign is reversed"),
        ("(say * wrong)", "(say * wrong / 2)", "half as strong"),
        ("w[wrong].sum()", "wrong.mean()", "counts rows"),
        ("w /= w.sum()", "w /= w.sum()\n            if error >= 0.5: break", "error of 1/2"),
        ("self.labels[votes.argmax(axis=1)]", "votes.argmax(axis=1)", "0..K-1"),
    ],
    "bestClassifier": [(".fit(X, y)", ".fit(X, y - 1)", "0..K-1")],
    "naiveBayes": [
        ("len(counts))", "len(self.sums))", "adds K"),
        (" + self.extra * len(counts)", "", "adds nothing to the denominator"),
        (" + np.log(prior)", "", "prior is left out"),
        (" - z.max(axis=1, keepdims=True)", "", "softmax overflows"),
        ("np.array(sorted(self.sums))", "np.arange(len(self.sums))", "0..K-1"),
        (" / odds.sum(axis=1, keepdims=True)", "", "not normalised"),
        ("1 if useLaplaceSmoothing else 0", "1", "useLaplaceSmoothing=False is ignored"),
        ("0) + row", "0) + row.astype(int)", "whole numbers"),
        (ONLINE, "        self.sums, self.seen = {}, {}\n" + ONLINE, "forgets the earlier"),
        (ONLINE, SMOOTH_AGAIN, "smooths again at every call. Keep"),
        (ONLINE, "        self.add(X, y)\n", "1-D row"),
    ],
    "naive_bayes": [
        ("p, 1 - p)", "p, 1)", "absent words are ignored"),
        ("2 * alpha", "alpha", "alpha where it needs 2 alpha"),
        ("2 * alpha", "len(own) * alpha", "d alpha"),
        ("np.log10(prior) + ", "", "prior is left out"),
        ('params["alpha"]', "1", "is not used"),
        ("np.log10(prior) + np.log10(np.where(x > 0, p, 1 - p)).sum()", PRODUCT, "underflow"),
    ],
    "decision_tree": [
        ("depth >= max_depth", "depth > max_depth", "a level too many"),
        ("depth >= max_depth", "depth + 1 >= max_depth", "a level early"),
        ("depth >= max_depth or ", "", "depth limit is ignored"),
        ("yes, no = ", "no, yes = ", "swapped"),
        ("gain[::-1].argmax()", "gain[::-1].argmin()", "highest gain"),
        ("has.all() or not has.any()", "False", "one side empty"),
    ],
    "crossval": [
        ("np.setdiff1d(everything, test)", "everything", "held-out fold is trained on"),
        (SPLIT, "everything[: len(everything) // folds * folds].reshape(folds, -1)", "last rows"),
        ("np.mean(scores)", "np.sum(scores)", "never divided"),
        ("all_labels[train]", "all_labels[: len(train)][::-1]", "labels are not selected"),
    ],
}


def failures(path):
    module = ModuleType(path.stem)
    vars(module).update(runpy.run_path(str(path)))
    for check in CHECKS.values():
        try:
            if check.module == path.stem:
                check.run(module)
        except Mistake as mistake:
            yield str(mistake)


@pytest.mark.parametrize(
    ("module", "old", "new", "diagnosis"),
    [pytest.param(m, *row, id=f"{m}: {row[2]}") for m, rows in MISTAKES.items() for row in rows],
)
def test_a_mistake_is_named(module, old, new, diagnosis, plain):
    likely, given, expected, actual = next(
        failures(plain(module, old, new) / f"{module}.py")
    ).splitlines()
    assert diagnosis in likely
    assert [given[:6], expected[:9], actual[:7]] == ["Input:", "Expected:", "Actual:"]


@pytest.mark.parametrize(
    ("module", "old", "new"),
    [
        ("crossval", "np.mean(scores), models", "np.mean(scores)"),
        ("crossval", SPLIT, "np.array_split(np.random.permutation(everything), folds)"),
        ("boostedDT", "(say * wrong)", "(say * (wrong - 0.5))"),
        ("boostedDT", "max_depth=self.depth", "max_depth=self.depth, criterion='entropy'"),
        ("boostedDT", "votes.argmax(axis=1)", "-1 - votes[:, ::-1].argmax(axis=1)"),
        ("naive_bayes", "own.sum(axis=1)", "own.toarray().sum(axis=1)"),
        ("naiveBayes", "self.sums.get(label, 0) + row", "row + self.sums.get(label, 0.0)"),
    ],
)
def test_another_right_way_loses_nothing(module, old, new, plain):
    path = plain(module, old, new) / f"{module}.py"
    if "toarray" in new:  # a solution for sparse matrices alone
        path.write_text(path.read_text().replace("in data.T", "in data.toarray().T"))
    assert list(failures(path)) == []
