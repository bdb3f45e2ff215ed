"""Whole files in students' own structures, most with two mistakes: those in `students/`.

A model wrote them without sight of the checks, and listed each file's mistakes on its first line.
So the labels are model-labelled.
"""

import re
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
# For each kind of mistake, a part of the diagnosis that fits it.
DIAGNOSES = {
    "labels-as-indexes": "used as indexes|returns class indexes",
    "returns-indexes": "returns class indexes",
    "k-is-rounds": "number of rounds is used for K",
    "k-is-max-label": "largest label( plus one)? is used for K",
    "no-k-term": r"no ln\(K - 1\)",
    "half-update": "half as strong",
    "double-update": "twice as strong",
    "reversed-update": "sign is reversed",
    "unweighted-error": "error counts rows",
    "weights-not-passed": "never passed",
    "unweighted-vote": "vote is unweighted",
    "early-voters": "only the first trees vote",
    "no-perfect-guard": "error of 0",
    "stops-at-half": "error of 1/2",
    "depth-ignored": "depth limit is ignored",
    "one-tree-object": "one tree object",
    "other": "(?!)",  # a bug of none of these kinds, which no diagnosis fits
    "weights-reset": "start afresh",
    "unnormalised-error": "not divided by the sum",
    "roles-swapped": "Swap them",
    "amounts-cut": "whole numbers",
    "prior-of-counts": "share of the features",
    "blank": "not written yet",
    "categorical": "model is multinomial",
    "one-row": "single 1-D row",
    "logs-normalised": "log scores are normalised",
    "added": "added, not multiplied",
    "wrong-denominator": "denominator|smoothing adds K",
    "no-prior": "prior is left out",
    "raw-prior": "without its own logarithm",
    "not-normalised": "not normalised",
    "overflow": "overflows or underflows",
    "underflow": "underflow to 0",
    "switch-ignored": "=False",
    "nan-at-zero": "count of 0 gives NaN",
    "changes-x": "caller's data",
    "forgets": "forgets the earlier",
    "smooths-again": "smooths again",
    "late-label": "first comes in a later call",
    "absent-ignored": "absent words are ignored",
    "alpha-ignored": "is not used",
    "leaf-index": "leaf returns an index",
    "depth-off-by-one": "depth is off by one",
    "swapped-branches": "are swapped",
    "gain-threshold": "small gain",
    "gini": "Gini",
    "same-fold": "tests the same rows",
    "trains-on-all": "is trained on: every model",
    "drops-remainder": "rows left over",
    "padded": "are padded",
    "sum-not-mean": "never divided",
    "last-fold-only": "only the last fold",
    "error-not-accuracy": "error is returned",
    "empty-fold": "can be empty",
    "labels-misaligned": "not those of its examples",
}
SAMPLE = (
    *("boostedDT_02", "boostedDT_04", "boostedDT_06", "boostedDT_26", "crossval_02", "crossval_05"),
    *("naiveBayes_02", "naiveBayes_06", "naiveBayes_09", "naiveBayes_12", "naiveBayes_13"),
    *("naiveBayes_22", "naive_bayes_02", "decision_tree_01", "decision_tree_24"),
)


class Classmate(NamedTuple):
    path: Path

    @property
    def module(self):
        return self.path.stem.rpartition("_")[0]

    @property
    def kinds(self):
        return re.findall(r"[\w-]+", self.path.read_text().splitlines()[0].partition(":")[2])

    @property
    def tested(self):
        """The tests take one file of each kind that hides, or is hidden by, another."""
        return self.path.stem in SAMPLE

    def named(self, causes):
        """Return the file's mistakes that these causes name."""
        return [kind for kind in self.kinds if re.search(DIAGNOSES[kind], "\n".join(causes))]

    def wrongly_named(self, causes):
        return [cause for cause in causes if not self.named([cause])]


CLASSMATES = [Classmate(path) for path in sorted(HERE.glob("students/*.py"))]
