"""How often the 95% intervals cover the truth: `python benchmarks/intervals.py`.

Two fixed models score many simulated test sets. The truth is their score on a very large one.
"""

from collections import Counter

import numpy as np
from scipy.special import softmax

from classbook.classify.metrics.intervals import Scored
from classbook.classify.metrics.measures import KEYS, choose_classes
from classbook.search.estimates import HeldOut

# The classes' shares, the subjects, each one's rows, and the spread of the log of the weights.
SETTINGS = {
    "even, 100 rows": ([0.5, 0.5], 100, 1, 0.0),
    "2% rare, 1,000 rows": ([0.98, 0.02], 1000, 1, 0.0),
    "10 classes, 300 rows": ([0.1] * 10, 300, 1, 0.0),
    "40 subjects of 10 rows": ([0.7, 0.3], 40, 10, 0.0),
    "uneven weights, 400 rows": ([0.8, 0.2], 400, 1, 1.0),
}
TRUE_ROWS = 300_000


def answers(setting: str, subjects: int, rng: np.random.Generator) -> list[Scored]:
    """Return a model's answers, and a noisier one's. A subject has one class, and its own luck."""
    shares, _, rows, spread = SETTINGS[setting]
    K = len(shares)
    cases = np.arange(subjects).repeat(rows)
    y = rng.choice(K, subjects, p=shares)[cases]
    n = len(cases)
    noise = (rng.normal(size=(subjects, K))[cases] + rng.normal(size=(n, K))) / np.sqrt(2)
    scores = 1.5 * np.eye(K)[y] + noise
    weights = np.exp(spread * rng.normal(size=n))
    found = []
    for own in (scores, scores + rng.normal(0, 0.5, (n, K))):
        p = softmax(1.5 * own + np.log(shares), axis=1)
        held = HeldOut(np.arange(n), y, p, cases, weights=weights)
        found.append(Scored(held, choose_classes(p, np.sqrt(shares)), 1 if K == 2 else None))
    return found


def coverage(setting: str, runs: int) -> dict[str, float]:
    rng = np.random.default_rng(0)
    hits = Counter[str]()
    whole, other = answers(setting, TRUE_ROWS // SETTINGS[setting][2], rng)
    truths = {metric: (whole.measure(metric)[0], other.measure(metric)[0]) for metric in KEYS}
    for _ in range(runs):
        new, old = answers(setting, SETTINGS[setting][1], rng)
        for metric, (ours, theirs) in truths.items():
            for name, truth, (_, ends) in (
                (metric, ours, new.estimate(metric)),
                (f"{metric} difference", ours - theirs, new.minus(old, metric)),
            ):
                hits[name] += bool(ends and ends[0] <= truth <= ends[1])
    return {name: count / runs for name, count in hits.items()}


if __name__ == "__main__":
    for setting in SETTINGS:
        found = coverage(setting, runs=2000)
        print(setting, {name: f"{share:.1%}" for name, share in found.items()})
