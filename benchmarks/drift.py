"""How often `predict` names a changed column, and an unchanged one. See docs/leaks-and-drift.md.

python benchmarks/drift.py
"""

import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from suite import MIXED
from tabulate import tabulate
from text import SETS, find, load

import classbook
from classbook.reading.messages import counted

SIZES = (1, 5, 50, 500)  # of the new data, in rows
SPLITS, DRAWS = 10, 5  # of each table into training rows and the rest; and of new rows from those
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
TEXTS: dict[str, Change] = {
    "text spelt backwards": lambda rows, name, train: {name: rows[name].str[::-1]},
    "text all alike": lambda rows, name, train: {name: "none"},
}


def named(model: classbook.Model, rows: pd.DataFrame) -> set[str]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model.predict(rows)
    return set(re.findall("column '(.*?)'", " ".join(str(each.message) for each in caught)))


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
    tables += [pd.concat(load(name)) for name in SETS]
    generator, outcomes = np.random.default_rng(0), defaultdict(list)
    for each in tables * SPLITS:
        for what, count, warned in trials(each, generator):
            outcomes[what, count].append(warned)
    lines = [
        [what, len(outcomes[what, 1]), *(f"{np.mean(outcomes[what, n]):.1%}" for n in SIZES)]
        for what in dict.fromkeys(what for what, _ in outcomes)
    ]
    print(tabulate(lines, ["new data", "trials", *(counted(n, "row") for n in SIZES)], "github"))
