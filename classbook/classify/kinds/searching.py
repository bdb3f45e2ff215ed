"""Which candidates `best` and `boost` enter for some typed rows, and keeping the blend."""

import time
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier

from classbook.classify.kinds.blended import Findings, Search
from classbook.classify.kinds.copies import find_copies
from classbook.classify.kinds.encoding import Column, Encoding
from classbook.classify.scoring.intervals import Scored
from classbook.classify.scoring.metrics import KEYS, choose_classes, positive_class
from classbook.classify.scoring.thresholds import Aim
from classbook.errors import InputError
from classbook.search.arrays.export import weighted_sum
from classbook.search.arrays.steps import Chain, Step
from classbook.search.candidates import MAJORITY, booster_pool, entered, table_pool
from classbook.search.engine import Found, search
from classbook.search.fits import Candidate, Inputs, StepLearner
from classbook.search.folds import join_groups, more_rows, plan_of_part, sample_order
from classbook.search.plan import LEAST_SECONDS, Plan
from classbook.search.table import Table
from classbook.search.text.candidates import Text
from classbook.search.text.words import units

# A text's commonest words join the table, if they are in a large enough share of the rows.
WORDS_FOR_TREES, WORDS_BESIDE_TEXT = (300, 0.01), (30, 0.02)
MOST_CLASSES = 12  # beside a text, words would make the table slow with more, and crosses serve
WORD_ROWS = 1000  # enough to find words that common
CUTTING_SHARE = 0.3  # of a time limit may go to cutting the texts, and to encoding them
FIRST_SAMPLE = 20_000  # characters, on which that is first timed


def search_rows(learner: Search, rows: pd.DataFrame, y: np.ndarray, plan: Plan) -> None:
    """Race the learner's candidates, and give it their blend."""
    kinds, K, started = learner.kinds, int(y.max()) + 1, time.time()
    texts = [name for name in kinds if kinds[name] == "text"]
    text, used, table = None, np.arange(len(y)), None
    candidates: list[Candidate] = []
    if texts:
        if texts == list(kinds) and not any(units(t, True) for t in rows[texts].to_numpy().flat):
            raise InputError("There is nothing to learn from: the rows hold no values or words.")
        text, used = _cut_in_time(learner, rows, y, texts, plan.time_limit)
        if len(used) < len(y):
            rows, y, plan = rows.iloc[used], y[used], plan_of_part(plan, used)
        candidates += text.bayes() if learner.only_trees else text.candidates()
    copies, learner.encoding = find_copies(rows, kinds, y, plan.origins), Encoding([])
    if learner.only_trees or texts != list(kinds):
        learner.encoding = _encoding(learner, rows, K)
        X = learner.encoding.codes(rows, learn=True)
        table = Table(X, learner.encoding.sizes(), y, join_groups(copies, plan.groups))
        codes = Inputs(X)
        pool = {MAJORITY: DummyClassifier()}
        if table.width and K > 1:
            pool |= booster_pool(K) if learner.only_trees else table_pool(len(y), table.width, K)
        candidates += entered(pool, table)
        if table.rare:
            bayes = StepLearner(table.naive_bayes)
            candidates.append(Candidate("naive Bayes, rare categories", bayes, codes, steady=True))
    if plan.time_limit:
        plan = replace(plan, time_limit=max(LEAST_SECONDS, started + plan.time_limit - time.time()))

    found = search(candidates, y, copies, plan, plan.seed)
    parts: list[tuple[Step, float]] = found.steps(codes) if table else []
    if table and (members := found.steps(table)):
        parts.append((Chain([table.step(np.arange(len(y))), weighted_sum(members)]), 1.0))
    learner.table = weighted_sum(parts) if parts else None
    learner.text, learner.bias = text.model(found) if text else None, found.mix.bias
    learner.held_out = replace(found.held_out, positions=used[found.held_out.positions])
    learner.search = Findings(_ranked(found, plan, y), *found.held_out.estimate())


def _ranked(found: Found, plan: Plan, y: np.ndarray) -> list[dict]:
    """Return the leaderboard with the plan's metric in it, and in that metric's order."""
    if not found.alone:
        return found.leaderboard
    key, sign = KEYS[plan.metric], 1 if plan.metric == "log_loss" else -1
    aim = Aim(plan.metric, positive_class(y, plan.positive))
    for row in found.leaderboard:
        held = found.alone.get(row["name"])
        own = held and Scored(
            held, choose_classes(held.probabilities, aim.thresholds(held)), aim.positive
        )
        row[key], interval = own.estimate(plan.metric) if own else (None, None)
        row[f"{key}_interval"] = interval and list(interval)
    return sorted(found.leaderboard, key=lambda row: (-row["folds"], sign * (row[key] or 0)))


def _encoding(learner: Search, rows: pd.DataFrame, K: int) -> Encoding:
    """The labels have no say in the choice of words, so the held-out rows stay unseen."""
    most, least = WORDS_FOR_TREES if learner.only_trees else WORDS_BESIDE_TEXT
    most *= learner.only_trees or K <= MOST_CLASSES
    columns = []
    for name, kind in learner.kinds.items():
        column = Column(name, "value" if kind == "number" else kind, tokeniser="terms")
        if kind == "text":
            sample = rows[name].sample(min(len(rows), WORD_ROWS), random_state=0)
            shares = (column.encode(sample, learn=True) > 0).mean(axis=0)
            commonest = np.argsort(-shares, kind="stable")[:most]
            column = replace(
                column, terms=[column.terms[j] for j in commonest if shares[j] >= least]
            )
        columns.append(column)
    return Encoding(columns)


def _cut_in_time(
    learner: Search, rows: pd.DataFrame, y: np.ndarray, texts: list[str], seconds: float | None
) -> tuple[Text, np.ndarray]:
    """Return the text of all the rows or, under a time limit, of the last of growing samples."""
    n, K, order = len(y), int(y.max()) + 1, sample_order(y)
    deadline, size = time.time() + CUTTING_SHARE * (seconds or np.inf), n
    if seconds:
        length = sum(rows[name].str.len().mean() for name in texts)
        size = min(n, max(2 * K, int(FIRST_SAMPLE / (1 + length))))
    while size:
        start, used = time.time(), np.sort(order[:size])
        sample = rows.iloc[used]
        text = Text(sample, learner.kinds, learner.vectors(sample, keep=True), K)
        size = more_rows(size, n, time.time() - start, deadline, power=1)
    if len(used) < n:
        warnings.warn(f"The time limit left time for {len(used):,} of {n:,} rows.", stacklevel=2)
    return text, used
