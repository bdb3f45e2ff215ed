"""How often `predict` names or refuses a changed column, and an unchanged one.

See docs/leaks-and-drift.md. Run python benchmarks/drift.py.
"""

import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pandas as pd
from suite import MIXED
from tabulate import tabulate
from text import SETS, find, load

import classbook
from classbook.reading.messages import counted

SIZES = (1, 5, 50, 500)  # of the new data, in rows
SPLITS = 10  # Each table is split so many times into training rows and the rest.
DRAWS = 5  # New rows are drawn so many times from each such rest.
REFUSED_SIZES = (20, 50, 500)
REFUSAL_DRAWS = 15
WEIGHTIEST = 3  # columns of numbers, which are changed in turn

Change = Callable[[pd.DataFrame, str, pd.DataFrame], dict]  # new rows, a column, training rows


def swapped(rows: pd.DataFrame, name: str, train: pd.DataFrame) -> dict:
    numbers = list(train.drop(columns="label").select_dtypes("number"))
    other = numbers[numbers.index(name) - 1]
    return {name: rows[other], other: rows[name]}


NUMBERS: dict[str, Change] = {
    "all 0": lambda rows, name, train: {name: 0},
    "times 1,000": lambda rows, name, train: {name: rows[name] * 1000},
    "plus 6 deviations": lambda rows, name, train: {name: rows[name] + 6 * train[name].std()},
    "plus 1 deviation": lambda rows, name, train: {name: rows[name] + train[name].std()},
    "-999 in a third": lambda rows, name, train: {name: rows[name].mask(rows.index % 3 == 0, -999)},
    "swapped with its neighbour": swapped,
    "blank": lambda rows, name, train: {name: np.nan},
}
GROSS = {case: NUMBERS[case] for case in ("all 0", "times 1,000", "-999 in a third", "blank")}
GROSS["times 12"] = lambda rows, name, train: {name: rows[name] * 12}
GROSS["over 100"] = lambda rows, name, train: {name: rows[name] / 100}
TEXTS: dict[str, Change] = {
    "text spelt backwards": lambda rows, name, train: {name: rows[name].str[::-1]},
    "text all alike": lambda rows, name, train: {name: "none"},
}


def named(model: classbook.Model, rows: pd.DataFrame) -> set[str]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model.predict(rows)
    return set(re.findall("column '(.*?)'", " ".join(str(each.message) for each in caught)))


def is_refused(model: classbook.Model, rows: pd.DataFrame) -> bool:
    with warnings.catch_warnings(action="ignore"):
        findings = model.predict_proba(rows).attrs["findings"]
    return any(finding["kind"] == "gross_change" for finding in findings)


def refusals(table: pd.DataFrame, rng: np.random.Generator) -> Iterator[tuple[str, int, bool]]:
    """Yield a case, a size, and whether `predict` would refuse it."""
    n_known = rng.choice([100, len(table) // 2])
    train, rest = np.split(rng.permutation(len(table)), [n_known])
    known = table.iloc[train]
    with warnings.catch_warnings(action="ignore"):
        model = classbook.fit(known, model="bayes")
    kinds = model.schema.kinds
    ranked = [column["name"] for column in classbook.explain(model)["columns"]]
    measured = [name for name in ranked if kinds[name] == "number" and known[name].nunique() > 12]
    categories = [name for name in ranked if kinds[name] == "category"]
    others = table.iloc[rest].reset_index(drop=True)
    for size in REFUSED_SIZES:
        for _ in range(REFUSAL_DRAWS):
            rows = others.sample(size, random_state=rng).reset_index(drop=True)
            yield "unchanged", size, is_refused(model, rows)
        for name in categories[:WEIGHTIEST]:
            segment = others[others[name] == others[name].dropna().sample(random_state=rng).iloc[0]]
            yield "one category's rows", size, is_refused(model, segment[:size])
        for name in measured[:1]:
            for case, change in GROSS.items():
                yield case, size, is_refused(model, rows.assign(**change(rows, name, known)))


def show(outcomes: Iterable[tuple[str, int, bool]], sizes: tuple[int, ...]) -> None:
    by_case = defaultdict(list)
    for case, size, outcome in outcomes:
        by_case[case, size].append(outcome)
    lines = [
        [case, len(by_case[case, sizes[0]]), *(f"{np.mean(by_case[case, n]):.2%}" for n in sizes)]
        for case in dict.fromkeys(case for case, _ in by_case)
    ]
    print(tabulate(lines, ["new data", "trials", *(counted(n, "row") for n in sizes)], "github"))


def trials(table: pd.DataFrame, rng: np.random.Generator) -> Iterator[tuple[str, int, bool]]:
    """Yield a case, a size, and whether a warning came: any, or one for the changed column."""
    train, rest = np.split(rng.permutation(len(table)), [len(table) // 2])
    known = table.iloc[train]
    with warnings.catch_warnings(action="ignore"):
        model = classbook.fit(known, model="bayes")
    kinds = model.schema.kinds
    ranked = [column["name"] for column in classbook.explain(model)["columns"]]
    changes = TEXTS if "text" in kinds.values() else NUMBERS
    changed = [name for name in ranked if kinds[name] != "category"][:WEIGHTIEST]
    for size in SIZES:
        for _ in range(DRAWS):
            rows = table.iloc[rng.permutation(rest)[:size]].reset_index(drop=True)
            yield (
                f"unchanged {'text' if changes is TEXTS else 'table'}",
                size,
                bool(named(model, rows)),
            )
        for case, change in changes.items():
            for name in changed:
                yield case, size, name in named(model, rows.assign(**change(rows, name, known)))


if __name__ == "__main__":
    tables = [pd.read_csv(find(f"mixed/{name}.csv")) for name in MIXED]
    texts = [pd.concat(load(name)) for name in SETS]
    rng = np.random.default_rng(0)
    show((each for table in (tables + texts) * SPLITS for each in trials(table, rng)), SIZES)
    show((each for table in tables * SPLITS for each in refusals(table, rng)), REFUSED_SIZES)
