"""Accuracy against AdaBoost and FLAML, on the same splits. See docs/figures.md.

Usage: python benchmarks/accuracy.py [boosting] [textbook] [best] [challenge] [flaml]
"""

import argparse
import time
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import AdaBoostClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.tree import DecisionTreeClassifier
from suite import SUITE, Split, load, split

import bestClassifier
import classbook
from boostedDT import BoostedDT
from classbook.homework.results import read_results
from classbook.resources import project_file


class Flaml:
    """FLAML with 30 seconds, behind the few methods that `measure` calls."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> None:
        from flaml import AutoML

        self.classes_, y = np.unique(y, return_inverse=True)
        self.search = AutoML(time_budget=30, metric="accuracy", seed=0, verbose=0)
        self.search.fit(X, y, task="classification")

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.search.predict_proba(X)


def measure(model: Any, data: Split) -> dict[str, float]:
    X, y, X_test, y_test = data
    start = time.perf_counter()
    model.fit(X, y)
    seconds = time.perf_counter() - start
    p = model.predict_proba(X_test)
    of_truth = (p * (y_test[:, None] == model.classes_)).sum(axis=1)
    return {
        "accuracy": 100 * np.mean(model.classes_[p.argmax(axis=1)] == y_test),
        "log loss": -np.log(np.maximum(of_truth, 1e-15)).mean(),
        "seconds": seconds,
    }


def show(title: str, rows: list[dict]) -> None:
    frame = pd.DataFrame(rows)
    by_table = frame.drop(columns="seed").groupby(["table", "model"]).mean().unstack()
    by_table.loc["mean"] = by_table.mean()
    by_seed = frame.pivot_table("accuracy", "seed", "model")
    print(f"\n{title}\n{by_table.round(3).to_string()}\n{by_seed.round(2)}", flush=True)


def boosting(args: argparse.Namespace) -> None:
    for depth in (3, 10):
        tree = DecisionTreeClassifier(max_depth=depth)
        models = {
            "BoostedDT": BoostedDT(100, depth),
            "Oblique": classbook.ObliqueBoostedDT(100, depth),
            "Fast": classbook.FastBoostedDT(100, depth),
            "AdaBoost": AdaBoostClassifier(tree, n_estimators=100, random_state=0),
        }
        rows = [
            {"table": table, "seed": seed, "model": name, **measure(model, split(table, seed))}
            for table in SUITE
            for seed in args.seeds
            for name, model in models.items()
        ]
        show(f"100 rounds of depth {depth}", rows)


def best(args: argparse.Namespace) -> None:
    _search("classbook.BestClassifier", classbook.BestClassifier, args)


def textbook(args: argparse.Namespace) -> None:
    _search("bestClassifier.BestClassifier", bestClassifier.BestClassifier, args)


def flaml(args: argparse.Namespace) -> None:
    rows = [
        {"table": table, "seed": seed, "model": "FLAML", **measure(Flaml(), split(table, seed))}
        for table in SUITE
        for seed in args.seeds
    ]
    show("FLAML, 30 seconds a table", rows)


def _search(title: str, new_search: type, args: argparse.Namespace) -> None:
    rows = []
    errors = []
    covered = []
    for table in SUITE:
        for seed in args.seeds:
            data = split(table, seed)
            search = new_search()
            key = {"table": table, "seed": seed}
            result = measure(search, data)
            rows.append(key | {"model": "BestClassifier"} | result)
            tested = result["accuracy"] / 100
            expected = search.expected_accuracy_
            errors.append(100 * (expected - tested))
            # The test accuracy is an estimate too: its margin joins ours in quadrature.
            noise = 1.96 * np.sqrt(expected * (1 - expected) / len(data[3]))
            margin = search.expected_interval_[int(tested > expected)] - expected
            covered.append(abs(tested - expected) <= np.hypot(margin, noise))
    show(title, rows)
    print(
        f"Expected minus test accuracy: {np.mean(errors):+.2f} points, standard error "
        f"{np.std(errors) / np.sqrt(len(errors)):.2f}. Covered {sum(covered)} of {len(covered)}."
    )


def challenge(args: argparse.Namespace) -> None:
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    chosen = read_results(project_file("results"))["challenge"]["BoostedDT"]
    booster = BoostedDT(chosen["rounds"], chosen["depth"])
    for model in (booster, bestClassifier.BestClassifier(), classbook.BestClassifier()):
        accuracy = cross_val_score(model, *load("challenge"), cv=folds).mean()
        print(f"Challenge, outer 10 folds: {type(model).__module__} {accuracy:.2%}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (boosting, textbook, best, challenge, flaml)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=" ".join(parts))
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    arguments = parser.parse_args()
    for chosen in arguments.parts:
        parts[chosen](arguments)
