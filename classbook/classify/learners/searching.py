"""The search of `best` and `boost`: choose candidates, race them, and make a blend to save."""

import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.dummy import DummyClassifier

from classbook.classify.learners import FitResult
from classbook.classify.learners.encoding import ColumnEncoder, Encoding
from classbook.classify.metrics.measures import KEYS, positive_class
from classbook.classify.metrics.thresholds import ThresholdObjective
from classbook.errors import InputError
from classbook.fast.thread_pools import one_thread
from classbook.privacy import MIN_HOLDERS
from classbook.privacy.numbers import blurred
from classbook.search import concealing
from classbook.search.arrays.export import weighted_sum
from classbook.search.arrays.steps import Chain, Step
from classbook.search.arrays.trees import Trees
from classbook.search.candidates import MAJORITY, QUADRATIC, as_candidates, booster_pool, table_pool
from classbook.search.engine import SearchResult, search
from classbook.search.fits import Candidate, Inputs, StepLearner
from classbook.search.folds import growing_samples, join_groups, plan_of_part, sample_order
from classbook.search.leaderboard import LeaderboardRow
from classbook.search.plan import MIN_FIT_SECONDS, Plan
from classbook.search.table import TableInputs
from classbook.search.text.candidates import TextInputs
from classbook.search.text.features import TextModel
from classbook.search.text.words import units

# A text's commonest words become columns of the table. Each pair is the most words to take, and the
# least share of the rows that must hold a word. The first is for `boost`, the second for `best`.
WORDS_FOR_TREES = (300, 0.01)
WORDS_BESIDE_TEXT = (30, 0.02)
# With more classes, columns of words would make the table slow. The text model then learns
# the interactions of words with the other columns instead.
MAX_CLASSES_FOR_WORDS = 12
WORD_ROWS = 1000  # A sample of rows is enough to find words that are so common.
TOKENISING_SHARE = 0.3  # This share of a time limit may go to turning texts into features.
PILOT_CHARACTERS = 20_000  # Tokenising is first timed on a sample of this many characters.


Members = list[tuple[Step, float]]  # Each member has its weight in the blend.
Vectors = Callable[[pd.DataFrame], np.ndarray]  # It gives the rows' sentence vectors.


@dataclass
class BlendedMembers:
    """The log probabilities are the bias, plus the table's scores, plus the text's."""

    encoding: Encoding
    table: Step | None  # This maps the encoded columns to the classes' scores.
    text: TextModel | None
    bias: np.ndarray


def search_rows(
    kinds: dict[str, str],
    only_trees: bool,
    vectors: Vectors,
    rows: pd.DataFrame,
    y: np.ndarray,
    plan: Plan,
) -> tuple[BlendedMembers, FitResult]:
    """Race the candidates, and return their blend with what the race measured.

    `only_trees` is true for `boost`, which enters boosters and naive Bayes, and false for `best`.
    """
    started = time.time()
    texts = [name for name in kinds if kinds[name] == "text"]
    is_only_text = texts == list(kinds)
    text = None
    used = np.arange(len(y))
    candidates: list[Candidate] = []
    if is_only_text and not any(units(cell, True) for cell in rows[texts].to_numpy().flat):
        raise InputError("There is nothing to learn from: the rows hold no values or words.")
    if texts:
        text, used = _tokenise_within_limit(kinds, vectors, rows, y, plan.time_limit)
        if len(used) < len(y):
            rows = rows.iloc[used]
            y = y[used]
            plan = plan_of_part(plan, used)
        candidates += text.bayes() if only_trees else text.candidates()
    copies = plan.copies_of(len(y))
    encoding = Encoding([])
    table = None
    if only_trees or not is_only_text:
        encoding = _encoding(kinds, only_trees, rows, int(y.max()) + 1)
        # `codes` holds each number as it is, and each category as an index. Only naive Bayes reads
        # those. The other candidates read `table`, which expands them into numeric features.
        codes = Inputs(encoding.codes(rows, learn=True))
        unrepeated_rows = plan.unrepeated(len(y))
        _blur_sparse_columns(codes.X, encoding.sizes(), unrepeated_rows)
        table = TableInputs(codes.X, encoding.sizes(), y, join_groups(copies, plan.groups))
        candidates += _table_candidates(table, codes, only_trees, unrepeated_rows)
    most_landmarks = concealing.affordable_landmarks(plan.time_limit)
    if plan.time_limit:
        left = (1 - concealing.TIME_SHARE) * plan.time_limit - (time.time() - started)
        plan = replace(plan, time_limit=max(MIN_FIT_SECONDS, left))

    found = search(candidates, y, copies, plan, plan.seed)
    table_step = _table_step(found, codes, table, most_landmarks) if table else None
    text_model = text.model(found, y, most_landmarks) if text else None
    blend = BlendedMembers(encoding, table_step, text_model, found.mix.bias)
    held_out = replace(found.held_out, positions=used[found.held_out.positions])
    return blend, FitResult(held_out, _ranked(found, plan, y))


def _blur_sparse_columns(X: np.ndarray, sizes: list[int], unrepeated_rows: np.ndarray) -> None:
    """Blur, in place, each column of numbers that is one number or blank in all but a few rows.

    Even such a column's mean would give those rows' numbers away. `sizes` is 0 for a column of
    numbers, and `unrepeated_rows` are the rows without the repeats that weights made.
    """
    for j in np.flatnonzero(np.equal(sizes, 0)):
        column = X[unrepeated_rows, j]
        if _has_few_exceptions(column[~np.isnan(column)]):
            X[:, j] = blurred(X[:, j], column)


def _has_few_exceptions(numbers: np.ndarray) -> bool:
    """Say whether fewer than MIN_HOLDERS of these numbers differ from their commonest."""
    # If so, that one is also the commonest of the first few, which are far quicker to count.
    first = numbers[: 2 * MIN_HOLDERS].tolist()
    commonest = max(first, key=first.count, default=0)
    return bool(np.count_nonzero(numbers != commonest) < MIN_HOLDERS)


def _table_step(
    found: SearchResult, codes: Inputs, table: TableInputs, most_landmarks: int
) -> Step | None:
    """Return the sum of the members that read the table, as a function of its codes."""
    parts: Members = found.steps(codes)
    if members := found.steps(table):
        steps, weights = zip(*members, strict=True)
        # The members are worked on side by side, as they were in the race.
        with one_thread():
            jobs = (delayed(_concealed)(step, table, most_landmarks) for step in steps)
            concealed = Parallel(-1, require="sharedmem")(jobs)
        columns = table.step(np.arange(len(table.y)))
        blend = weighted_sum(list(zip(concealed, weights, strict=True)))
        parts.append((Chain([columns, blend]), 1.0))
    return weighted_sum(parts) if parts else None


def _concealed(step: Step, table: TableInputs, most_landmarks: int) -> Step:
    """Return a member that reads the table, as a model file may hold it.

    Trees get rounded cuts. A kernel machine gets landmarks, which are points that stand in for its
    training rows.
    """
    if isinstance(step, Trees):
        return concealing.with_rounded_cuts(step, table.numbers(table.X))
    if concealing.has_kernel(step):
        rows = sample_order(table.y)[: concealing.MAX_ROWS]
        X, _ = table.split(rows, rows[:0])
        return concealing.without_rows(step, X, table.y[rows], most_landmarks)
    return step


def _table_candidates(
    table: TableInputs, codes: Inputs, only_trees: bool, unrepeated_rows: np.ndarray
) -> list[Candidate]:
    n_classes = int(table.y.max()) + 1
    pool = {MAJORITY: DummyClassifier()}
    if table.width and n_classes > 1 and only_trees:
        pool |= booster_pool(n_classes)
    elif table.width and n_classes > 1:
        pool |= table_pool(len(table.y), table.width, n_classes)
    if np.bincount(table.y[unrepeated_rows]).min() < MIN_HOLDERS:
        pool.pop(QUADRATIC, None)  # The mean and the covariance of a few rows give those rows.
    candidates = as_candidates(pool, table)
    if table.rare_columns:
        bayes = StepLearner(table.naive_bayes)
        candidates.append(Candidate("naive Bayes, rare categories", bayes, codes, always_kept=True))
    return candidates


def _ranked(found: SearchResult, plan: Plan, y: np.ndarray) -> list[LeaderboardRow]:
    """Return the leaderboard with the plan's metric in it, and in that metric's order."""
    for row in found.leaderboard:
        row["interval"] = row["interval"] and list(row["interval"])  # A model file holds a list.
    # `alone` has each candidate's own predictions. It is empty if the metric is accuracy, by which
    # the leaderboard is ordered already.
    if not found.alone:
        return found.leaderboard
    key = KEYS[plan.metric]
    sign = 1 if plan.metric == "log_loss" else -1
    objective = ThresholdObjective(plan.metric, positive_class(y, plan.positive))
    losses = {}  # The best candidate has the lowest.
    for row in found.leaderboard:
        score, interval = None, None
        if held := found.alone.get(row["name"]):
            scored = objective.scored_by(held, objective.thresholds(held))
            score, interval = scored.estimate(plan.metric)
        cast(dict, row).update({key: score, f"{key}_interval": interval and list(interval)})
        losses[row["name"]] = np.inf if score is None else sign * score
    return sorted(found.leaderboard, key=lambda row: (-row["folds"], losses[row["name"]]))


def _encoding(kinds: dict[str, str], only_trees: bool, rows: pd.DataFrame, K: int) -> Encoding:
    """Return the table's encoding, in which each text is reduced to its commonest terms.

    The labels have no say in the choice of terms, so the held-out rows stay unseen.
    """
    most, least = WORDS_FOR_TREES if only_trees else WORDS_BESIDE_TEXT
    if not only_trees and K > MAX_CLASSES_FOR_WORDS:
        most = 0
    columns = []
    for name, kind in kinds.items():
        column = ColumnEncoder(name, "value" if kind == "number" else kind, tokeniser="terms")
        if kind == "text":
            sample = rows[name].sample(min(len(rows), WORD_ROWS), random_state=0)
            shares = (column.encode(sample, learn=True) > 0).mean(axis=0)
            commonest = np.argsort(-shares, kind="stable")[:most]
            column = replace(column, keys=column.keys[commonest[shares[commonest] >= least]])
        columns.append(column)
    return Encoding(columns)


def _tokenise_within_limit(
    kinds: dict[str, str],
    vectors: Vectors,
    rows: pd.DataFrame,
    y: np.ndarray,
    seconds: float | None,
) -> tuple[TextInputs, np.ndarray]:
    """Return the texts as the candidates' features, and the positions of the rows that were used.

    Under a time limit, ever larger samples are tokenised, and the last one is returned.
    """
    n = len(y)
    K = int(y.max()) + 1
    order = sample_order(y)
    deadline = time.time() + TOKENISING_SHARE * (seconds or np.inf)
    first = n
    if seconds:
        length = sum(rows[name].str.len().mean() for name in kinds if kinds[name] == "text")
        first = max(2 * K, int(PILOT_CHARACTERS / (1 + length)))
    for size in growing_samples(first, n, deadline, power=1):
        used = np.sort(order[:size])
        sample = rows.iloc[used]
        text = TextInputs(sample, kinds, vectors(sample), K)
    if len(used) < n:
        warnings.warn(f"The time limit left time for {len(used):,} of {n:,} rows.", stacklevel=2)
    return text, used
