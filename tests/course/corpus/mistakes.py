"""Wrong solutions, each an edit of a right one, with the checks that it must fail and no others.

`cause` is part of the diagnosis that fits. Where it is empty, no diagnosis fits, and any that is
given is wrong. The labels are model-labelled. Checks go by their functions' names, and one
with a question mark fails on some seeds' inputs only.
"""

from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent


class Wrong(NamedTuple):
    file: str
    old: str
    new: str
    fails: str
    cause: str = ""

    @property
    def source(self):
        text = (HERE / self.file).read_text()
        if not self.old:
            return text + self.new
        assert text.count(self.old) == 1, self
        return text.replace(self.old, self.new)

    @property
    def tested(self):
        """The tests take those of cross_validate, which are quick, and a sample of the rest."""
        return "crossval" in self.file or self.new in SAMPLE

    def allows(self, failed):
        """Say whether these are the checks that it should fail."""
        names = self.fails.split()
        certain = {name for name in names if not name.endswith("?")}
        return certain <= set(failed) <= {name.rstrip("?") for name in names}

    def explains(self, diagnosis):
        return bool(self.cause) and any(part in diagnosis for part in self.cause.split("|"))


READY_MADE = """
from sklearn.ensemble import AdaBoostClassifier
def BoostedDT(numBoostingIters=100, maxTreeDepth=3):
    base = tree.DecisionTreeClassifier(max_depth=maxTreeDepth)
    return AdaBoostClassifier(base, n_estimators=numBoostingIters)
"""
NEIGHBOURS = """
from sklearn.neighbors import KNeighborsClassifier
def BoostedDT(numBoostingIters=100, maxTreeDepth=3):
    return KNeighborsClassifier(1)
"""
BOOSTER = "rounds perfect_tree depth weighted update vote combines labels"
UPDATE = "w = w * np.exp(np.where(wrong, beta, -beta))"
BETA = "beta = 0.5 * (np.log((1 - error) / error) + np.log(K - 1))"
STEPS = f"{BETA}\n            {UPDATE}"
NEW_TREE = "h = tree.DecisionTreeClassifier(max_depth=self.depth)"
ONE_TREE = (
    "h = self.voters[0][0] if self.voters else tree.DecisionTreeClassifier(max_depth=self.depth)"
)
ONLINE = "        self.add(np.atleast_2d(X), np.atleast_1d(y))\n"
FORGET = "        self.sums, self.seen = {}, {}\n"
SMOOTH_AGAIN = "        self.sums = {k: sums + self.extra for k, sums in self.sums.items()}\n"
KNOWN_ONLY = """        X, y = np.atleast_2d(X), np.atleast_1d(y)
        known = np.isin(y, list(self.sums) or y)
        self.add(X[known], y[known])
"""
MULTINOMIAL = (
    "predicts smoothed unsmoothed long_documents labels real_valued digits "
    "online single_rows new_labels"
)
SPLIT = "np.array_split(everything, folds)"
SCORE = "np.log10(prior) + np.log10(np.where(x > 0, p, 1 - p)).sum()"
BERNOULLI = "absence prior smoothing denominator log_space"
TREE = "branches best_word depth_limit majority inseparable"
LEAF = "max(sorted(set(labels), reverse=True), key=list(labels).count)"

FIRST_ROW = "        self.add(np.atleast_2d(X)[:1], np.atleast_1d(y)[:1])\n"
GIVES_UP = "if error >= 0.5: break\n            say = np"
ALWAYS_SMOOTH = "        self.extra = 1\n" + ONLINE
SAMPLE = (
    *(GIVES_UP, ALWAYS_SMOOTH, "in self.voters[:20]:", "self.add(X, y); X += 1\n"),
    *("gain.max() < 0.05 or has.all() or", "K = y.max() + 1"),
    *("beta = 1", "beta = 1; w = w * (1 + wrong)", "0 if h[i]", "w[wrong].sum()"),
    *("votes.argmax(axis=1)", "X @ np.log(p)", "len(self.sums))", "z.max()", FIRST_ROW, KNOWN_ONLY),
    *("p, 1)", "alpha", "x @ np.log(p)", "prior + np.where(x > 0, p, 1 - p).sum()"),
    *("depth > max_depth", "1 - (p * p).sum()", "max(range(len(labels)), key=list(labels).count)"),
)

BY_FILE = {
    "plain/boostedDT.py": [
        (" + np.log2(K - 1)", "", "update", "no ln(K - 1)"),
        ("np.log2(K - 1)", "np.log2(K)", "update", "ln K where"),
        ("np.log2(K - 1)", "2 * np.log2(K - 1)", "update", "only the first"),
        ("np.log2(K - 1)", "np.log2(8)", "update"),
        ("(1 - error) / error", "1 / error", "update"),
        (", sample_weight=w", "", "weighted", "never passed to the tree"),
        ("votes += say *", "votes += 1 *", "vote", "vote is unweighted"),
        ("votes += say *", "votes += 2**say *", "vote"),
        ("votes += say *", "votes = say *", "vote combines"),
        ("(h.predict(X)[:, None] == self.labels)", "h.predict_proba(X)", "vote"),
        ("in self.voters:", "in self.voters[:20]:", "vote", "only the first trees"),
        (
            "        self.voters = []",
            "        self.voters = []; X, old = X.copy(), X; old *= 0",
            "rounds",
            "caller's data",
        ),
        ("votes.argmax", "votes.argmin", "vote combines", "smallest vote"),
        ("max_depth=self.depth", "", "depth", "depth limit is ignored"),
        ("max_depth=self.depth", "max_depth=3", "depth", "depth limit is ignored"),
        ("max_depth=self.depth", "max_depth=self.depth + 1", "depth"),
        ("maxTreeDepth=3", "maxTreeDepth=2", "depth", "default of maxTreeDepth"),
        ("range(self.T)", "range(self.T + 1)", "rounds"),
        ("range(self.T)", "range(1, self.T)", "rounds"),
        (NEW_TREE, ONE_TREE, "rounds combines", "one tree object"),
        ("", READY_MADE, BOOSTER, "scikit-learn's own AdaBoostClassifier"),
        ("", NEIGHBOURS, "rounds perfect_tree depth weighted update vote"),
        ("(say * wrong)", "(-say * wrong)", "update combines", "sign is reversed"),
        ("(say * wrong)", "(say * wrong / 2)", "update", "half as strong"),
        ("(say * wrong)", "(say * (2 * wrong - 1))", "update", "twice as strong"),
        ("w = w * 2 **", "w = 2 **", "update combines", "start afresh"),
        ("w[wrong].sum()", "wrong.mean()", "update", "counts rows"),
        ("w /= w.sum()", "w /= w.sum()\n            if error >= 0.5: break", "rounds", "of 1/2"),
        ("say = np", GIVES_UP, "rounds", "of 1/2"),
        ("max(w[wrong].sum(), 1e-10)", "w[wrong].sum()", "perfect_tree", "error of 0"),
        (
            "error = max(",
            "if not wrong.any(): break\n            error = max(",
            "perfect_tree",
            "error of 0",
        ),
        ("self.labels[votes.argmax(axis=1)]", "votes.argmax(axis=1)", "labels", "class indexes"),
        ("K = len(self.labels)", "K = y.max() + 1", "labels", "largest label plus one"),
        (
            "self.labels = np.unique(y)",
            "self.labels = np.arange(len(set(y))) + 1",
            "labels",
            "as indexes",
        ),
        (
            "votes = np.zeros(",
            "raise NotImplementedError; np.zeros(",
            "vote combines labels",
            "not written",
        ),
    ],
    "loops/boostedDT.py": [
        ("-beta if h[i]", "0 if h[i]", "update", "half as strong"),
        ("w = [v / total for v in w]", "pass", "update", "not divided by the sum"),
    ],
    "resampling/boostedDT.py": [
        (STEPS, "beta = 1", "weighted update vote combines?", "bagging|vote is unweighted"),
        (STEPS, "beta = 1; w = w * (1 + wrong)", "update vote", "vote is unweighted"),
        ("wrong, beta, -beta", "wrong, beta, 0", "update", "half as strong"),
        (" + np.log(K - 1)", "", "update", "no ln(K - 1)"),
        ("] += beta", "] += 1", "vote", "vote is unweighted"),
    ],
    "plain/bestClassifier.py": [
        (".fit(X, y)", ".fit(X, y - 1)", "best_runs", "class indexes"),
        ("C=10", "C=10, gamma=1e4", "best_runs best_accuracy"),
    ],
    "plain/naiveBayes.py": [
        ("len(counts))", "len(self.sums))", "smoothed", "adds K"),
        (" * len(counts)", "", "smoothed", "adds 1 to the denominator"),
        (" + self.extra * len(counts)", "", "smoothed", "adds nothing to the denominator"),
        ("counts.sum() +", "self.seen[label] +", "smoothed unsmoothed digits?", "class's rows"),
        (" + np.log(prior)", "", "smoothed", "prior is left out"),
        ("np.log(prior)", "prior", "smoothed", "its own logarithm"),
        (
            "prior = self.seen[label]",
            "prior = (self.seen[label] + 1)",
            "smoothed",
            "prior is smoothed",
        ),
        (
            "xlogy(X, p)",
            "xlogy(X > 0, p)",
            "smoothed long_documents digits unsmoothed?",
            "present or absent",
        ),
        ("xlogy(X, p).sum(axis=1)", "X @ np.log(p)", "unsmoothed", "gives NaN"),
        (" - z.max(axis=1, keepdims=True)", "", "long_documents digits", "softmax overflows"),
        ("z.max(axis=1, keepdims=True)", "z.max()", "long_documents", "softmax overflows"),
        ("np.array(sorted(self.sums))", "np.arange(len(self.sums))", "labels", "class indexes"),
        ("for label in sorted(self.sums):", "for label in self.sums:", "labels digits"),
        (" / odds.sum(axis=1, keepdims=True)", "", "smoothed", "not normalised"),
        (
            "odds / odds.sum(axis=1, keepdims=True)",
            "np.log(odds / odds.sum(1)[:, None])",
            "smoothed",
            "log prob",
        ),
        ("1 if useLaplaceSmoothing else 0", "1", "unsmoothed", "=False is ignored"),
        (
            "useLaplaceSmoothing=True",
            "useLaplaceSmoothing=False",
            "smoothed predicts? real_valued? online? single_rows? new_labels? digits?",
            "no smoothing",
        ),
        ("0) + row", "0) + row.astype(int)", "real_valued", "whole numbers"),
        ("self.add(X, y)\n", "self.add(X, y); X += 1\n", "smoothed", "caller's data"),
        (".argmax(axis=1)", ".argmin(axis=1)", "predicts digits", "least likely"),
        (FORGET + "        self.add", "        self.add", "predicts"),
        (ONLINE, FORGET + ONLINE, "online single_rows new_labels", "forgets the earlier"),
        (ONLINE, SMOOTH_AGAIN + ONLINE, "online single_rows new_labels", "smooths again"),
        (ONLINE, "        self.add(X, y)\n", "single_rows", "1-D row"),
        (ONLINE, FIRST_ROW, "online"),
        (ONLINE, ALWAYS_SMOOTH, "online", "OnlineNaiveBayes ignores"),
        (ONLINE, KNOWN_ONLY, "new_labels", "in a later call"),
        (
            "self.sums.get(label, 0) + row",
            "self.sums.get(label, 0) + row.iteritems()",
            MULTINOMIAL,
            "Python 2",
        ),
    ],
    "literal/naiveBayes.py": [
        (
            "argmax(X @ self.log_p.T + self.log_prior",
            "argmax(X @ self.log_p.T",
            "predicts",
            "prior is left out",
        ),
        (
            "        z = X @",
            "        raise NotImplementedError\n        z = X @",
            "smoothed",
            "not written",
        ),
    ],
    "plain/naive_bayes.py": [
        ("p, 1 - p)", "p, 1)", "absence", "absent words are ignored"),
        ("2 * alpha", "alpha", "denominator", "has alpha where"),
        (" + 2 * alpha", "", "denominator", "has no alpha"),
        ("2 * alpha", "len(own) * alpha", "denominator", "d alpha"),
        ("2 * alpha", "len(set(train_labels)) * alpha", "denominator", "K alpha"),
        ("2 * alpha", "3 * alpha", "smoothing denominator"),
        ("(own.shape[1] + 2", "(len(train_labels) + 2", "denominator", "all the documents"),
        ("np.log10(prior) + ", "", "prior", "prior is left out"),
        ('params["alpha"]', "1", "smoothing", "always adds 1"),
        ('params["alpha"]', "0", "smoothing", "no smoothing"),
        (SCORE, "prior + np.log(np.where(x > 0, p, 1 - p)).sum()", "prior", "without its own log"),
        (SCORE, "prior * np.where(x > 0, p, 1 - p).prod()", "log_space", "underflow"),
        (SCORE, "prior + np.where(x > 0, p, 1 - p).sum()", BERNOULLI, "added, not multiplied"),
        (SCORE, "prior * (x @ p)", BERNOULLI, "added, not multiplied|absent words"),
        (SCORE, "x @ np.log(p)", "absence prior", "absent words are ignored|prior is left out"),
        ("[max(model", "[min(model", BERNOULLI, "least likely"),
    ],
    "plain/decision_tree.py": [
        ("depth >= max_depth", "depth > max_depth", "depth_limit", "a level too many"),
        ("depth >= max_depth", "depth + 1 >= max_depth", "depth_limit", "a level early"),
        ("depth >= max_depth or ", "", "depth_limit", "depth limit is ignored"),
        ("depth >= max_depth", "depth >= min(max_depth, 10)", "depth_limit"),
        (
            "yes, no = ",
            "no, yes = ",
            "branches best_word majority depth_limit? inseparable?",
            "swapped",
        ),
        ("gain[::-1].argmax()", "np.where(gain > 1e-9, gain, 9)[::-1].argmin()", "best_word"),
        ("-(p * np.log2(p)).sum()", "1 - (p * p).sum()", "best_word", "Gini"),
        ("side.mean() * ", "0.5 * ", "best_word depth_limit? inseparable?"),
        ("has.all() or", "gain.max() < 0.05 or has.all() or", "best_word", "small gain"),
        (LEAF, "labels[0]", "majority"),
        (LEAF, "max(range(len(labels)), key=list(labels).count)", "majority"),
        (
            "has.any():\n        return leaf",
            "has.any():\n        return {'label': 0}",
            "inseparable",
        ),
        ("has.any():\n        return leaf", "has.any():\n        return None", "inseparable"),
    ],
    "plain/crossval.py": [
        ("np.setdiff1d(everything, test)", "everything", "held_out", "is trained on"),
        ("np.setdiff1d(everything, test)", "np.setdiff1d(everything, test)[1:]", "the_rest"),
        (
            SPLIT,
            "everything[: len(everything) // folds * folds].reshape(folds, -1)",
            "coverage",
            "left over",
        ),
        (SPLIT, "np.array_split(everything, 2)", "coverage"),
        (SPLIT, f"{SPLIT}[:1] * folds", "coverage", "the same rows"),
        (
            "train = np.setdiff1d(everything, test)",
            "train, test = test, np.setdiff1d(everything, test)",
            "coverage",
            "Swap",
        ),
        ("np.mean(scores)", "np.sum(scores)", "mean", "never divided"),
        ("np.mean(scores)", "100 * np.mean(scores)", "mean", "percentage"),
        ("np.mean(scores)", "scores[-1]", "mean", "last fold"),
        ("np.mean(scores)", "np.median(scores)", "mean"),
        (" == all_labels[test]", " != all_labels[test]", "mean", "error is returned"),
        ("all_labels[train]", "all_labels[: len(train)]", "aligned", "not those of its examples"),
        ("all_labels[train], params", "all_labels[train], {'alpha': 1}", "aligned"),
    ],
    "literal/crossval.py": [("        test = test[test >= 0]\n", "", "coverage", "padded")],
}
MISTAKES = [Wrong(file, *row) for file, rows in BY_FILE.items() for row in rows]
