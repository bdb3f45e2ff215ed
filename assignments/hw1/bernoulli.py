"""Checks of hw1's naive Bayes, against scikit-learn's.

The checks see only the code's predictions, and one mistake changes some in nearly every check.
So they first look for known mistakes that explain every prediction, and then only those mistakes'
checks fail. Each check is for one part of the model, as `posts.py` names them.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from types import ModuleType

import numpy as np

from cases import (
    Wrong,
    agreed,
    are_allowed,
    best_of,
    expect_labels,
    explain,
    holds_on_all,
    require_explained,
)
from checking import Mistake
from documents import (
    SMALL,
    Documents,
    changes_data,
    predictions,
    run_example,
    with_script,
)
from forms import FORMS, Form
from posts import CASES, MISTAKES, Posts, all_cases, long_posts, many_alphas
from probing import Checks, Given, collector, diagnosed, mistake_from, raise_if_found, with_causes
from session import remembered, resumed

CHECKS = Checks()


def _judge(module: ModuleType, case: Posts, form: Form) -> None:
    expect_labels(case, predictions(module, case, form), case.right)


@remembered
def form_of(module: ModuleType, forms: Sequence[Form] = FORMS) -> Form:
    """Return the form of matrix, such as dense or sparse, that the module works best with."""
    small = [case for case in all_cases() if case.size <= SMALL]
    return best_of(forms, small[::2], partial(_judge, module))


def _acts(module: ModuleType, wrong: dict[str, str], case: Posts) -> bool:
    """Say whether the module predicts on this case as code with these mistakes may."""
    allowed = case.allowed(wrong)
    return bool(allowed.all()) or are_allowed(predictions(module, case, form_of(module)), allowed)


@remembered
def _failing(module: ModuleType, part: str) -> list[Posts]:
    cases = all_cases() if part == "all" else CASES[part]()
    return [case for case in cases if mistake_from(_judge, module, case, form_of(module))]


@remembered
def _explanations(module: ModuleType) -> list[Wrong]:
    """Return the fewest known mistakes that explain every prediction."""
    failing = _failing(module, "all")

    def fits(wrong: Wrong) -> bool:
        # A mistake explains nothing unless the cases of its own part fail.
        shown = all(_failing(module, part) for part in wrong)
        if not shown or not holds_on_all(partial(_acts, module, wrong), failing + all_cases()):
            return False
        # Two mistakes may meet in log(0) so often that they would excuse anything.
        free = sum(bool(case.allowed(wrong).all()) for case in failing)
        return len(wrong) == 1 or free < len(failing) / 2

    return explain(MISTAKES, fits)


def _underflows(module: ModuleType) -> Mistake | None:
    """With even classes, more copies of each word change no prediction, until a product is 0."""

    def labels(case: Posts) -> int:
        return len(set(predictions(module, case, form_of(module)).tolist()))

    long = long_posts()[0]
    if labels(long) > 1 or labels(replace(long, word_copies=50)) == 1:
        return None
    failure = mistake_from(_judge, module, long, form_of(module))
    return failure and with_causes(failure, MISTAKES["logs", "product"])


def _require(module: ModuleType, part: str) -> None:
    """Raise a Mistake if this part's cases fail, unless mistakes in other parts explain that.

    It names the causes, in this part or in "all", on which every fitting explanation agrees.
    """
    found = _explanations(module) if _failing(module, part) else []
    causes = agreed(MISTAKES, found)
    own = {each: cause for each, cause in causes.items() if each in ("all", part)}
    # If mistakes in other parts explain every failure, this check passes: each costs once.
    if any({"all", part} & wrong.keys() for wrong in found) or not found:
        judge = partial(_judge, module, form=form_of(module))
        acts = partial(_acts, module)
        probes = [_underflows] if part == "logs" and not causes else []
        with diagnosed(module, *probes):
            require_explained(CASES[part](), judge, own, (found or [{}])[0], acts)


def _example(module: ModuleType, rng: np.random.Generator, word_copies: int = 1) -> Given:
    """There are 7 documents, 4 words, 3 classes and 2 queries, so a swapped axis shows."""
    y = np.repeat(rng.permutation(3), [1, 2, 4])
    queries = np.array([rng.permutation([0, 0, 0, 1]), rng.permutation([0, 1, 1, 1])])
    params = {"alpha": rng.choice([0.2, 0.3, 0.7]).item()}
    case = Documents(rng.integers(0, 2, (7, 4)), y, queries, "naive_bayes", params, word_copies)
    with resumed():
        return run_example(module, case, form_of(module))


def short_post(module: ModuleType, rng: np.random.Generator) -> Given:
    """Run the worked example."""
    return _example(module, rng)


def long_post(module: ModuleType, rng: np.random.Generator) -> Given:
    """A product of this many probabilities rounds to 0."""
    return _example(module, rng, word_copies=400)


# `@check` takes a title, the points, and then the names of any checks to mend first.
check = collector(CHECKS, "naive_bayes", as_given=partial(with_script, form_of))


@check("counts absent words as evidence", 1, examples=[short_post])
def absence(module: ModuleType) -> None:
    _require(module, "absence")


@check("uses the class prior", 1, examples=[short_post])
def prior(module: ModuleType) -> None:
    _require(module, "prior")


@check("smooths by alpha", 1, examples=[short_post])
def smoothing(module: ModuleType) -> None:
    changed = partial(changes_data, case=many_alphas()[0], form=form_of(module))
    with diagnosed(module, changed):
        _require(module, "alpha")
        raise_if_found(changed(module))


@check("adds 2 alpha to the denominator", 1, "absence", "prior", "smoothing", examples=[short_post])
def denominator(module: ModuleType) -> None:
    _require(module, "denominator")


@check("works in log space", 1, "absence", examples=[long_post])
def log_space(module: ModuleType) -> None:
    _require(module, "logs")
