"""The parts of hw3's problem set that have a number or a choice for an answer."""

from itertools import product
from math import prod

from numpy.random import Generator

from checking import problem

ACTIONS = ("predict 0", "predict 1", "reject")
BESIDE = "\n\nProblem {} of the write-up has other numbers, and asks for your reasoning. Do both."


def _costs(*rows: tuple[int, int]) -> str:
    lines = [f"  {action:12}{a:>7}{b:>7}" for action, (a, b) in zip(ACTIONS, rows, strict=False)]
    return "\n".join([f"  {'action':12}{'y = 0':>7}{'y = 1':>7}", *lines])


@problem("Decision threshold", points=5)
def threshold(rng: Generator) -> tuple[str, dict, str]:
    """Return a question on the threshold of least loss, its answers, and its worked solution."""
    alarm, miss = rng.choice(range(2, 40), 2, replace=False).tolist()
    question = (
        f"A model gives p = P(y = 1 | x), and decisions cost as follows.\n\n"
        f"{_costs((0, miss), (alarm, 0))}\n\n"
        "The rule of least expected loss predicts 1 from some threshold on p upwards. Find it."
    ) + BESIDE.format(2)
    solution = (
        f"Predicting 0 risks {miss} p, and predicting 1 risks {alarm} (1 - p). "
        f"They are equal at p = {alarm}/{alarm + miss}."
    )
    return question, {"threshold": alarm / (alarm + miss)}, solution


def _error(prior: float, chances: list[tuple[float, float]], votes: list[int]) -> tuple[float, str]:
    """Return the error rate and its terms, if the rule counts each attribute this many times."""
    terms = []
    for values in product((True, False), repeat=len(chances)):
        given = [
            [p[y] if x else 1 - p[y] for p, x in zip(chances, values, strict=True)] for y in (0, 1)
        ]
        true, false = (
            share * prod(map(pow, p, votes))
            for share, p in zip((prior, 1 - prior), given, strict=True)
        )
        if abs(true - false) < 1e-9:
            raise ArithmeticError("a tie leaves the answer open")
        terms.append((1 - prior) * prod(given[1]) if true > false else prior * prod(given[0]))
    return sum(terms), " + ".join(f"{term:.4g}" for term in terms)


@problem("Double counting the evidence", points=12)
def double_counting(rng: Generator) -> tuple[str, dict, str]:
    """Return a question on a feature that naive Bayes counts twice, with answers and solution."""
    while True:  # Numbers are drawn until there is no tie, and the copy does harm.
        prior = rng.integers(8, 13).item() / 20
        first, second = (
            (rng.integers(9, 19).item() / 20, rng.integers(2, 8).item() / 20) for _ in "12"
        )
        try:
            errors = {
                "error_x1": _error(prior, [first], [1]),
                "error_x2": _error(prior, [second], [1]),
                "error_both": _error(prior, [first, second], [1, 1]),
                "error_with_copy": _error(prior, [first, second], [1, 2]),
            }
        except ArithmeticError:
            continue
        if errors["error_with_copy"][0] > 1.03 * errors["error_both"][0]:
            break
    question = (
        f"The label Y is T with probability {prior:g}, and otherwise F. The attributes X1 and X2 "
        "are independent given Y, and each is T with these probabilities.\n\n"
        f"        Y = T  Y = F\n  X1  {first[0]:7.2f}{first[1]:7.2f}\n"
        f"  X2  {second[0]:7.2f}{second[1]:7.2f}\n\n"
        "Find the error rate of naive Bayes when it sees X1 alone, X2 alone, both, and both with "
        "a third attribute that always equals X2."
    ) + BESIDE.format(3)
    solution = (
        "For each value of the attributes, T first, the rule picks the label with the larger "
        "product of prior and likelihoods, and errs with the joint probability of the other label. "
        "The copy squares X2's likelihood in the rule, but changes no joint probability.\n"
    ) + "\n".join(f"{name} = {terms} = {error:.4g}" for name, (error, terms) in errors.items())
    return question, {name: error for name, (error, _) in errors.items()}, solution


@problem("Reject option", points=10, choices={"action_a": ACTIONS, "action_b": ACTIONS})
def reject_option(rng: Generator) -> tuple[str, dict, str]:
    """Return a question on when to reject, its answers, and its worked solution."""
    # Numbers are drawn until rejecting pays somewhere, and neither case lies on a threshold.
    while True:
        alarm, miss = rng.integers(6, 31, 2).tolist()
        reject = rng.integers(2, 8).item()
        low = reject / miss
        high = 1 - reject / alarm
        cases = (rng.choice(range(1, 20), 2, replace=False) / 20).tolist()
        if high - low > 0.15 and all(abs(p - end) > 0.01 for p in cases for end in (low, high)):
            break
    question = (
        "A classifier may reject an example and leave it to a person. With p = P(y = 1 | x), its "
        f"actions cost as follows.\n\n{_costs((0, miss), (alarm, 0), (reject, reject))}\n\n"
        f"Which action has the least expected loss (a) at p = {cases[0]:g}, and (b) at "
        f'p = {cases[1]:g}? Answer "predict 0", "predict 1" or "reject". The best rule rejects '
        "between a lower and an upper threshold on p. Find both."
    ) + BESIDE.format(4)
    a, b = (ACTIONS[0 if p < low else 1 if p > high else 2] for p in cases)
    solution = (
        f"The three risks are {miss} p, {alarm} (1 - p) and {reject}. Predicting 0 is best below "
        f"p = {reject}/{miss}, predicting 1 above p = 1 - {reject}/{alarm}, and rejecting between."
    )
    answers = {"action_a": a, "action_b": b, "lower_threshold": low, "upper_threshold": high}
    return question, answers, solution
