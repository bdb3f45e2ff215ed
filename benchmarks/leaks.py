"""The default estimate against fresh rows, with leaks planted in real tables. See docs/figures.md.

planted  each kind of leak in each table: the estimate's error, and how often its interval holds
clean    the findings on the tables as they are, over several splits
cut      how often honest tables, cut down to a few columns, are taken for oversampled
"""

import argparse
import warnings
from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd
from suite import MIXED, SUITE, data_file, load

import classbook
from classbook.classify.validation.segments import count_decimals

Pair = tuple[pd.DataFrame, pd.DataFrame]  # the rows to train on, and fresh ones
Generator = np.random.Generator

TABLES = (*MIXED, "spam", "satellite", "vehicle")
TRAINING_ROWS = 1500
VISITS = 4
RUN_DAYS = 5
NARROW_COLUMNS = 6
CUTS_PER_SEED = 20
LEAKS = ("oversampling", "subject", "time", "restated_label", "strong_column", "row_order")


def table(name: str) -> pd.DataFrame:
    if name in SUITE:
        X, y = load(name)
        return pd.DataFrame(X).add_prefix("x").assign(label=y)
    return pd.read_csv(data_file(f"mixed/{name}.csv"))


def drawn(rows: pd.DataFrame, rng: Generator) -> Pair:
    rows = rows.sample(frac=1, random_state=rng).reset_index(drop=True)
    size = min(TRAINING_ROWS, len(rows) // 2)
    return rows[:size], rows[size:]


def measurements(rows: pd.DataFrame) -> list[str]:
    """Return the columns of numbers, those with the most values first."""
    counts = rows.drop(columns="label").select_dtypes("number").nunique()
    return counts[counts > 2].sort_values(ascending=False, kind="stable").index.tolist()


def is_rarest(rows: pd.DataFrame) -> pd.Series:
    return rows.label == rows.label.value_counts().idxmin()


def near_copies(train: pd.DataFrame, fresh: pd.DataFrame, rng: Generator) -> Pair:
    column = measurements(train)[0]
    return pd.concat([train, train.assign(**{column: train[column] + 0.001})]), fresh


def repeated(train: pd.DataFrame, fresh: pd.DataFrame, rng: Generator) -> Pair:
    rare = train[is_rarest(train)]
    more = rare.sample(max(len(rare), len(train) - 2 * len(rare)), replace=True, random_state=rng)
    return pd.concat([train, more]), fresh


def repeated_and_split(train: pd.DataFrame, fresh: pd.DataFrame, rng: Generator) -> Pair:
    rows, _ = repeated(train, fresh, rng)
    return rows.sample(frac=0.75, random_state=rng), fresh


def smote(train: pd.DataFrame, fresh: pd.DataFrame, rng: Generator) -> Pair:
    """Interpolate towards one of a row's five nearest, as Chawla and others (2002) do."""
    columns = measurements(train)
    rare = train[is_rarest(train)].dropna(subset=columns)
    X = rare[columns].to_numpy(float)
    nearest = np.linalg.norm(X[:, None] - X, axis=2).argsort(axis=1)[:, 1:6]
    starts = rng.integers(len(X), size=max(len(X), len(train) - 2 * len(X)))
    ends = nearest[starts, rng.integers(5, size=len(starts))]
    more = rare.iloc[starts].copy()
    more[columns] = X[starts] + rng.random((len(starts), 1)) * (X[ends] - X[starts])
    return pd.concat([train, more]), fresh


def rounded_smote(train: pd.DataFrame, fresh: pd.DataFrame, rng: Generator) -> Pair:
    """Round the made rows as the real ones are, and keep a random three quarters of the file."""
    columns = measurements(train)
    decimals = count_decimals(train[columns].to_numpy(float)).max(axis=0)
    rows, _ = smote(train, fresh, rng)
    rows = rows.round(dict(zip(columns, decimals.tolist(), strict=True)))
    return rows.sample(frac=0.75, random_state=rng), fresh


def narrow_smote(train: pd.DataFrame, fresh: pd.DataFrame, rng: Generator) -> Pair:
    """Do the same with a few columns, one of them a measurement. Few traces are left."""
    first = rng.choice(measurements(train))
    others = rng.permutation(train.columns.drop([first, "label"]))
    columns = [first, *others[: NARROW_COLUMNS - 1], "label"]
    return rounded_smote(train[columns], fresh[columns], rng)


def noisy_copies(train: pd.DataFrame, fresh: pd.DataFrame, rng: Generator) -> Pair:
    """Repeat the rare rows with noise in every measurement, as ROSE does, and shuffle the file."""
    columns = measurements(train)
    rows, _ = repeated(train, fresh, rng)
    more = rows[len(train) :].astype(dict.fromkeys(columns, float))
    more[columns] += rng.normal(0, 0.2 * more[columns].std(), (len(more), len(columns)))
    return pd.concat([train, more]).sample(frac=1, random_state=rng), fresh


def with_visits(rows: pd.DataFrame, columns: list[str], rng: Generator) -> pd.DataFrame:
    """Make each row a subject, whose visits measure these columns again with some error."""
    visits = rows.loc[rows.index.repeat(VISITS)].astype(dict.fromkeys(columns, float))
    visits[columns] += rng.normal(0, 0.5 * rows[columns].std(), (len(visits), len(columns)))
    return visits


def unnamed_subjects(train: pd.DataFrame, fresh: pd.DataFrame, rng: Generator) -> Pair:
    columns = measurements(train)[2:]
    return with_visits(train[: len(train) // 3], columns, rng), with_visits(fresh, columns, rng)


def subjects(train: pd.DataFrame, fresh: pd.DataFrame, rng: Generator) -> Pair:
    train, fresh = unnamed_subjects(train, fresh, rng)
    return train.assign(patient_id=train.index), fresh.assign(patient_id=fresh.index)


def runs_in_time(train: pd.DataFrame, fresh: pd.DataFrame, rng: Generator) -> Pair:
    """Give each row a day, so that each label lasts a few days."""
    runs = train.groupby("label").cumcount() // RUN_DAYS
    numbers = train.groupby([train.label, runs]).ngroup()
    train = train.iloc[np.argsort(rng.permutation(numbers.max() + 1)[numbers], kind="stable")]
    days = pd.date_range("2001", periods=len(train) + len(fresh))
    return train.assign(day=days[: len(train)]), fresh.assign(day=days[len(train) :])


def filled_field(train: pd.DataFrame, fresh: pd.DataFrame, rng: Generator) -> Pair:
    is_filled = is_rarest(train) & (rng.random(len(train)) < 0.9)
    reasons = np.where(is_filled, rng.choice(["late", "price", "other"], len(train)), "")
    return train.assign(reason=reasons), fresh.assign(reason="")


def recoding(train: pd.DataFrame, fresh: pd.DataFrame, rng: Generator) -> Pair:
    return train.assign(status="s" + train.label.astype(str)), fresh.assign(status="")


PLANTS: dict[str, Callable[[pd.DataFrame, pd.DataFrame, Generator], Pair]] = {
    "none": lambda train, fresh, rng: (train, fresh),
    "near copies": near_copies,
    "rare rows repeated": repeated,
    "rare rows repeated and split": repeated_and_split,
    "SMOTE": smote,
    "SMOTE, rounded and split": rounded_smote,
    "the same, in six columns": narrow_smote,
    "noisy copies": noisy_copies,
    "subjects with an ID": subjects,
    "subjects with none": unnamed_subjects,
    "runs in time": runs_in_time,
    "one class's field": filled_field,
    "a recoding": recoding,
}


def trial(train: pd.DataFrame, fresh: pd.DataFrame, model: str) -> dict[str, float]:
    """Compare the estimate that leads, in the metric that leads, with what fresh rows give."""
    fitted = classbook.fit(train, "label", model)
    said = fitted.estimates[0]
    truth = classbook.evaluate(fitted, test=fresh, independent=True)[fitted.metric]
    low, high = said["intervals"][fitted.metric]
    error = 100 * (said[fitted.metric] - truth)
    return {"error": error, "size of error": abs(error), "within": 100 * (low <= truth <= high)}


def planted(args: argparse.Namespace) -> None:
    results = {}
    refusals: Counter[str] = Counter()
    for name in TABLES:
        for seed in range(args.seeds):
            for leak, plant in PLANTS.items():
                rng = np.random.default_rng(seed)
                train, fresh = plant(*drawn(table(name), rng), rng)
                try:
                    results[leak, name, seed] = trial(train, fresh, args.model)
                except classbook.InputError as error:
                    refusals.update([leak, "all"])
                    print(f"Refused: {leak} in {name}, seed {seed}. {str(error)[:60]}")
    frame = pd.DataFrame(results).T
    means = frame.groupby(level=0, sort=False).mean()
    means.loc["all"] = frame.mean()
    means["refused"] = [refusals[leak] for leak in means.index]
    print(f"Estimate minus fresh rows, in points, by {args.model}\n{means.round(1)}")
    print(f"\nOutside the interval\n{frame.error[frame.within == 0].round(1).to_string()}")


def clean(args: argparse.Namespace) -> None:
    names = (*SUITE, *MIXED, "zoning")
    n_false = 0
    for name in names:
        for seed in range(args.seeds):
            train, _ = drawn(table(name), np.random.default_rng(seed))
            findings = classbook.fit(train, model="bayes").findings
            leaks = [(f.kind.value, f.columns) for f in findings if f.kind in LEAKS]
            n_false += bool(leaks)
            if leaks:
                print(f"  {name}, seed {seed}: {leaks}")
    print(f"A leak was found in {n_false} of {len(names) * args.seeds} clean tables.")


def cut_down(rows: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    """Keep 3 to 10 columns. Half the time, make the classes one size, as oversampling would."""
    label = rows.columns[-1]
    columns = rng.permutation(rows.columns.drop(label))[: rng.integers(3, 11)]
    rows = rows.sample(frac=1, random_state=rng)[[*columns, label]]
    if rng.random() < 0.5:
        rows = rows.groupby(label).head(rows[label].value_counts().min())
    return rows.sample(min(len(rows), TRAINING_ROWS), random_state=rng)


def cut(args: argparse.Namespace) -> None:
    outcomes: Counter[str] = Counter()
    for name in (*SUITE, *MIXED, "zoning"):
        rows = table(name)
        for seed in range(CUTS_PER_SEED * args.seeds):
            try:
                model = classbook.fit(cut_down(rows, np.random.default_rng(seed)), model="bayes")
                outcome = "lost rows" if model.true_shares else "kept whole"
            except classbook.InputError as error:
                outcome = f"refused: {str(error)[:40]}"
            outcomes[outcome] += 1
            if outcome != "kept whole":
                print(f"  {name}, seed {seed}: {outcome}")
    print(f"Of {outcomes.total()} honest tables: {dict(outcomes)}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (planted, clean, cut)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["planted", "clean", "cut"])
    parser.add_argument("--model", default="boost", choices=("boost", "best"))
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for chosen in arguments.parts:
        parts[chosen](arguments)
