"""Results and explanations in words and text tables, for a terminal or a report."""

from collections.abc import Iterable, Sequence

from tabulate import tabulate

from classbook.files import printable

MOST_COLUMNS, MOST_CLASSES, MOST_CANDIDATES = 20, 12, 8  # named on a terminal; --json has them all
TOP_SHARE = 0.1  # of a ranked list, as lift is usually quoted
METRIC_NAMES = {"balanced": "balanced accuracy", "f1": "F1", "auc": "AUC", "log_loss": "log loss"}


def describe_results(results: dict) -> str:
    """Return what `classbook evaluate` prints."""
    summary = [
        f"Accuracy {describe_estimate(results['accuracy'], results['interval'])}: "
        f"{results['model']}, {describe_method(results)}",
        f"Baseline {results['baseline']:.1%}: always the majority class",
        f"Balanced accuracy {results['balanced_accuracy']:.1%}, F1 {_number(results['f1'])}, "
        f"AUC {_number(results['auc'])}, log loss {results['log_loss']:.3f}",
        describe_decision(results),
        _describe_top(results),
    ]
    classes = [
        (row["class"], _percent(row["precision"]), _percent(row["recall"]), row["rows"])
        for row in results["per_class"]
    ]
    confused = [
        (pair["rows"], f"{pair['true']} taken for {pair['predicted']}")
        for pair in results["most_confused"]
    ]
    return _paragraphs(
        "\n".join(filter(None, summary)),
        _table("", ("class", ">precision", ">recall", ">rows"), classes),
        _table("Most confused", (">rows", "mistake"), confused),
        _candidates("Leaderboard of the search", results.get("leaderboard", [])[:MOST_CANDIDATES]),
    )


def describe_explanation(found: dict) -> str:
    """Return what `classbook explain` prints."""
    classes = ", ".join(map(str, found["classes"][:MOST_CLASSES]))
    if len(found["classes"]) > MOST_CLASSES:
        classes += f" and {len(found['classes']) - MOST_CLASSES} more"
    summary = [f"A {found['model']} model that predicts {found['label']}: {classes}"]
    if "expected_accuracy" in found and not found["thresholds"]:
        estimate = describe_estimate(found["expected_accuracy"], found["expected_interval"])
        summary.append(f"Expected accuracy {estimate}")
    if found["encoder"]:
        summary.append(f"Sentence encoder: {found['encoder']['name']}")
    if found["left_out"]:
        summary.append("Left out: " + ", ".join(f"{n} ({y})" for n, y in found["left_out"].items()))
    columns = [(f"{c['weight']:.3f}", c["name"]) for c in found["columns"][:MOST_COLUMNS]]
    columns = columns if len(columns) > 1 else []  # one column has nothing to be compared with
    words = [(entry["class"], ", ".join(entry["words"])) for entry in found.get("words", [])]
    rules = [
        (r["rows"], _percent(r["share"]), r["class"], " and ".join(r["tests"]) or "always")
        for r in found.get("rules", [])
    ]
    return _paragraphs(
        "\n".join(filter(None, [*summary, describe_decision(found)])),
        _candidates("The blend", found.get("members", [])),
        _table(
            "The probability that moves when a column is shuffled", (">weight", "column"), columns
        ),
        _table("The words that pull hardest toward each class", ("class", "words"), words),
        _table(
            "The rules that cover the most training rows", (">rows", ">right", "then", "if"), rules
        ),
    )


def describe_estimate(accuracy: float, interval: Sequence[float]) -> str:
    return f"{accuracy:.1%} (95% interval {interval[0]:.1%} to {interval[1]:.1%})"


def describe_method(results: dict) -> str:
    """Say which rows were scored."""
    if results.get("test"):
        seen = (
            f" ({results['overlap']:,} of its rows repeat training's)"
            if results.get("overlap")
            else ""
        )
        return f"tested on {results['test']}{seen}"
    method = f"{results['folds']}-fold cross-validation"
    if results.get("time") is not None:
        method = f"{results['folds']}-fold validation by {results['time']}, training on the past"
    if results.get("group") is not None:
        method += f", each {results['group']} in one fold"
    if results.get("scored", results["rows"]) < results["rows"]:
        method += f" ({results['scored']:,} of {results['rows']:,} rows scored)"
    return method


def describe_decision(facts: dict) -> str:
    """Say how a model picks its class, unless that is simply the most probable one."""
    if not (thresholds := facts.get("thresholds")):
        return ""
    aim = f"For the best {METRIC_NAMES[facts['metric']]}"
    if len(thresholds) > 2:
        return f"{aim}, each class has its own threshold."
    k = int(thresholds[1] <= thresholds[0])
    return f"{aim}, {facts['classes'][k]} is predicted above a probability of {thresholds[k]:.3g}."


def _describe_top(results: dict) -> str:
    if "ranking" not in results:
        return ""
    top = min(results["ranking"], key=lambda point: abs(point["share"] - TOP_SHARE))
    return (
        f"The {top['share']:.0%} of rows likeliest to be {results['rarer_class']} hold "
        f"{top['recall']:.0%} of that class: a lift of {top['lift']:.1f}"
    )


def _candidates(title: str, leaderboard: list[dict]) -> str:
    rows = [
        (_percent(row["accuracy"]), f"{row['weight']:.2f}", _noted(row["name"], row["note"]))
        for row in leaderboard
    ]
    return _table(title, (">accuracy", ">weight", "candidate"), rows)


def _table(title: str, headers: Sequence[str], rows: Iterable[Sequence]) -> str:
    """Return "" for no rows. A header that starts with ">" aligns its column to the right."""
    if not (cells := [[printable(str(cell)) for cell in row] for row in rows]):
        return ""
    names = [header.removeprefix(">") for header in headers]
    sides = ["right" if header.startswith(">") else "left" for header in headers]
    table = tabulate(cells, names, colalign=sides, disable_numparse=True)  # "01" is not 1
    return f"{title}\n{table}" if title else table


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def _noted(name: str, note: str) -> str:
    return f"{name} ({note})" if note else name


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"
