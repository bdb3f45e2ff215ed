"""Inputs for hw1's naive Bayes, and the labels that right or wrong code would give for them.

A set of mistakes is a dict, `wrong`, from a part of the model to the way in which it is wrong, such
as {"prior": "ignored"}. MISTAKES lists the pairs, and CASES has inputs that expose each part.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

import numpy as np
from sklearn import config_context
from sklearn.naive_bayes import BernoulliNB

from cases import Values, between, classes, winners
from documents import Documents, every_document
from session import seeded

# Log probabilities this close are tied, which leaves room for 32-bit floats and for log(p + tiny).
NEAR_TIE = 1e-3
TINY = 1e-300
CLEAR_LEAD = 0.2  # When the counts are large, no way of smoothing moves a score this far.

# The prior may be added to a sum of probabilities, may multiply it, or may be added as its log.
SUMS = ("sum", "product with sum", "log and sum")
# For each part of the model, the known ways to get it wrong.
MISTAKES = {
    ("absence", "ignored"): "absent words are ignored. Each one adds log(1 - p) to the score.",
    ("absence", "outside"): "an absent word adds 1 - log(p), where it needs log(1 - p).",
    ("prior", "ignored"): "the class prior is left out.",
    ("prior", "raw"): "the prior is added to the log probabilities without its own logarithm.",
    ("alpha", "0"): 'params["alpha"] is not used: there is no smoothing.',
    ("alpha", "1"): 'params["alpha"] is not used: the smoothing always adds 1.',
    ("denominator", "0"): "the denominator has no alpha, where it needs 2 alpha.",
    ("denominator", "1"): "the denominator has alpha where it needs 2 alpha.",
    ("denominator", "K"): "the denominator has K alpha, for the classes, where it needs 2 alpha.",
    ("denominator", "d"): "the denominator has d alpha, for the words, where it needs 2 alpha.",
    ("denominator", "n"): "the denominator counts all the documents, not those of the class.",
    ("logs", "product"): "probabilities are multiplied, and underflow to 0. Add their logs.",
    # "all" stands in place of a part, for a mistake that fails the cases of every part.
    **{("all", how): "probabilities are added, not multiplied. Add their logs." for how in SUMS},
    ("all", "least"): "the least likely class is picked.",
}


@cache
def _fitted(data: Values, labels: Values, alpha: float) -> BernoulliNB:
    return BernoulliNB(alpha=alpha, fit_prior=False).fit(data.array, labels.array)


@dataclass(frozen=True, eq=False)
class Posts(Documents):
    """Documents for naive Bayes. A class within `margin` of the best log score is right too."""

    margin: float = NEAR_TIE

    @property
    def fair(self) -> bool:
        return super().fair and not self.right.all()

    @cached_property
    def right(self) -> np.ndarray:
        return self.allowed({})

    def model(self, alpha: float) -> BernoulliNB:
        """Return scikit-learn's model of these documents."""
        return _fitted(Values(self.data), Values(self.labels), alpha)

    def allowed(self, wrong: dict[str, str]) -> np.ndarray:
        """Return a queries x classes mask of the labels that code with these mistakes may give.

        The code may add 0, 1 or alpha to the prior's counts. With no mistakes, this is `right`.
        """
        key = frozenset(wrong.items())
        if key not in self._allowed:
            with config_context(assume_finite=True, skip_parameter_validation=True):
                self._allowed[key] = self._work_out(wrong)
        return self._allowed[key]

    @cached_property
    def _allowed(self) -> dict[frozenset, np.ndarray]:
        return {}

    def _work_out(self, wrong: dict[str, str]) -> np.ndarray:
        alpha = float(wrong.get("alpha", self.params["alpha"]))
        evidence = self.evidence(wrong, alpha)
        if not np.isfinite(evidence).all():  # What comes of log(0) depends on the code.
            return np.ones(evidence.shape, dtype=bool)
        allowed = np.zeros(evidence.shape, dtype=bool)
        for extra in (0, 1, alpha):
            prior = (np.bincount(self.labels) + extra) / (len(self.labels) + self.K * extra)
            raw = wrong.get("prior") == "raw" or wrong.get("all") == "sum"
            prior = prior if raw else np.log(prior)
            scores = evidence if wrong.get("prior") == "ignored" else evidence + prior
            sign = -1 if wrong.get("all") == "least" else 1
            allowed |= winners(sign * scores, self.margin * self.word_copies)
        if "logs" in wrong:
            # All the products are 0, and the first class wins the tie.
            allowed[~np.exp(evidence).any(axis=1)] = np.arange(self.K) == 0
        if wrong.get("all") in SUMS and wrong.get("absence") == "ignored":
            allowed[~self.long_queries.any(axis=1)] = True  # An empty sum is up to the code.
        return allowed

    def evidence(self, wrong: dict[str, str], alpha: float) -> np.ndarray:
        """Return the scores without the prior, after bending the model by each mistake."""
        model = copy(self.model(alpha))
        long_queries = self.long_queries
        sizes = model.class_count_[:, None]
        how = wrong.get("denominator", "")
        alphas = {"0": 0, "1": 1, "K": self.K, "d": long_queries.shape[1]}.get(how, 2)
        total = (sizes.sum() if how == "n" else sizes) + alphas * alpha
        # This swaps the right denominator, sizes + 2 alpha, for the one that the code may use.
        log_p = model.feature_log_prob_ + np.log((sizes + 2 * alpha) / total)
        model.feature_log_prob_ = log_p.round(12)  # Rounding makes a p of 1 exactly that.
        if wrong.get("all") in SUMS:
            p = np.exp(log_p.T)
            sums = long_queries @ p
            if wrong.get("absence") != "ignored":
                sums += (1 - long_queries) @ (1 - p)
            return np.log(sums + TINY) if wrong["all"] == "product with sum" else sums
        if "absence" in wrong:
            scores = long_queries @ log_p.T
            if wrong["absence"] == "outside":
                scores += (1 - long_queries) @ (1 - log_p.T)
            return scores
        return model.predict_joint_log_proba(long_queries)


def _posts(rng: np.random.Generator, y: np.ndarray, d: int, alpha: float, *, mixed: bool) -> Posts:
    """Draw documents. If `mixed`, each word is in some but not all of each class's documents."""
    X = (rng.random((len(y), d)) < rng.beta(0.7, 0.7, (y.max() + 1, d))[y]).astype(int)
    for k in set(y) if mixed else ():
        first, second = np.flatnonzero(y == k)[:2]
        X[second] = 1 - X[first]
    order = rng.permutation(len(y))
    return Posts(X[order], y[order], every_document(d), "naive_bayes", {"alpha": alpha})


def _even(K: int, each: int) -> np.ndarray:
    return np.tile(np.arange(K), each)


def _uneven(rng: np.random.Generator, K: int, n: int) -> np.ndarray:
    return np.r_[np.arange(K), classes(rng, n - K, K)]


def _telling(draw: Callable[[], Posts], *mistakes: tuple[str, str]) -> list[Posts]:
    """For each mistake, draw until a case tells it from the right model."""
    cases = []
    for part, how in mistakes:
        # A case is useless if, on every query, the mistake may still give a right label.
        while ((case := draw()).allowed({part: how}) & case.right).any(axis=1).all():
            continue
        cases.append(case)
    return cases


def _large_counts(case: Posts) -> Posts:
    """Return a case on which the smoothing hardly matters."""
    return replace(case, params={"alpha": 0.01}, document_copies=3, margin=CLEAR_LEAD)


@seeded
def even_classes(rng: np.random.Generator) -> list[Posts]:
    """Return cases with equal classes, which show whether absent words count."""

    def draw() -> Posts:
        y = _even(between(rng, 2, 4), 8)
        posts = _posts(rng, y, between(rng, 3, 5), 1, mixed=True)
        return _large_counts(posts)

    return _telling(draw, *[("absence", "ignored"), ("all", "sum")] * 3)


@seeded
def uneven_classes(rng: np.random.Generator) -> list[Posts]:
    """Return cases with unequal classes, which show whether the prior counts."""

    def draw() -> Posts:
        y = _uneven(rng, between(rng, 2, 4), 24)
        return _large_counts(_posts(rng, y, between(rng, 2, 5), 1, mixed=True))

    return _telling(draw, *[("prior", "ignored"), ("prior", "raw"), ("all", "sum")] * 2)


@seeded
def many_alphas(rng: np.random.Generator) -> list[Posts]:
    """Return cases whose predictions change if `alpha` is taken to be 1."""

    def draw(alpha: float, mixed: bool) -> Posts:
        return _posts(rng, _even(between(rng, 2, 4), between(rng, 4, 8)), 5, alpha, mixed=mixed)

    cases = _telling(partial(draw, 0, mixed=True), ("alpha", "1"))
    for alpha in (0.01, 0.2, 3, 20):
        cases += _telling(partial(draw, alpha, mixed=True), ("alpha", "1"))
        cases += _telling(partial(draw, alpha, mixed=False), ("alpha", "1"))
    return cases + _telling(partial(draw, 1, mixed=True), ("alpha", "0"), ("all", "sum"))


@seeded
def small_classes(rng: np.random.Generator) -> list[Posts]:
    """Return cases with few posts to a class, where smoothing matters."""

    def draw() -> Posts:
        y = _uneven(rng, between(rng, 2, 4), between(rng, 8, 19))
        return _posts(rng, y, 5, rng.choice([0.5, 1.0, 2.0]).item(), mixed=rng.random() < 0.5)

    y = _uneven(rng, 6, 120)
    d = 80  # As in real posts, most words are rare.
    rates = rng.beta(0.3, 3, (6, d))
    X, queries = ((rng.random((len(k), d)) < rates[k]).astype(int) for k in (y, y[:40]))
    real = Posts(X, y, queries & (rng.random(queries.shape) < 0.5), "naive_bayes", {"alpha": 1.0})
    return [*_telling(draw, *[key for key in MISTAKES if key[0] == "denominator"] * 3), real]


@seeded
def long_posts(rng: np.random.Generator) -> list[Posts]:
    """Return posts so long that a product of their probabilities underflows."""

    def draw() -> Posts:
        case = _posts(rng, _even(2, 6), 4, 1e-6, mixed=True)
        return replace(
            case, queries=rng.permutation(case.queries)[:5], word_copies=500, margin=0.05
        )

    return _telling(draw, ("logs", "product"), ("all", "sum"))


CASES = {
    "absence": even_classes,
    "prior": uneven_classes,
    "alpha": many_alphas,
    "denominator": small_classes,
    "logs": long_posts,
}


def all_cases() -> list[Posts]:
    """Return the cases of every part."""
    return [case for cases in CASES.values() for case in cases()]
