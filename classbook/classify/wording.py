"""Results and explanations in words and text tables, for a terminal or a report."""

from collections.abc import Iterable, Sequence

from tabulate import tabulate

from classbook.classify.scoring.metrics import KEYS
from classbook.files import printable

MOST_COLUMNS, MOST_CLASSES, MOST_CANDIDATES = 20, 12, 8  # named on a terminal; --json has them all
MOST_SEGMENTS = 20
FEWEST_COMPARED, UNKNOWN = 10, "cannot tell"  # rows
TOP_SHARE = 0.1  # of a ranked list, as lift is usually quoted
NAMES = {key: key.replace("_", " ") for key in KEYS.values()} | {"f1": "F1", "auc": "AUC"}
NO_BETTER = "This model is no better than the class shares, as far as these rows can show."


def describe_results(results: dict) -> str:
    """Return what `classbook evaluate` prints."""
    headline = [
        NO_BETTER * (results["beats_class_shares"] is False),
        f"{describe_lead(results)}: {results['model']}, {describe_method(results)}",
        f"Baseline {results['baseline']:.1%}: always the majority class",
        *describe_findings(results),
        _describe_top(results),
    ]
    classes = [
        (row["class"], _percent(row["precision"]), _percent(row["recall"]), _count(row["rows"]))
        for row in results["per_class"]
    ]
    confused = [
        (_count(pair["rows"]), f"{pair['true']} taken for {pair['predicted']}")
        for pair in results["most_confused"]
    ]
    amount = ">weight" if results["weight"] else ">rows"
    leaders = results.get("leaderboard", [])[:MOST_CANDIDATES]
    return _paragraphs(
        "\n".join(filter(None, headline)),
        _table("", *metric_rows(results)),
        _table("", ("class", ">precision", ">recall", amount), classes),
        _table(*segment_rows(results)),
        _table("Most confused", (amount, "mistake"), confused),
        _candidates("Leaderboard of the search", leaders, results["trained_for"]),
    )


def describe_lead(results: dict) -> str:
    """Give the chosen metric, with its interval."""
    key = KEYS[results["metric"]]
    name, interval = _metric_name(key, results), results["intervals"][key]
    within = f" (95% interval {_range(key, interval)})" if interval else ""
    return f"{name[0].upper()}{name[1:]} {_score(key, results[key])}{within}"


def describe_findings(results: dict) -> list[str]:
    """Return a sentence for each of the further questions that were asked."""
    lines = [describe_decision(results), describe_unlabelled(results["unlabelled"])]
    if "cost" in results:
        taken = ", ".join(f"{a['action']} {a['rows']:,}" for a in results["actions"][:MOST_CLASSES])
        lines.append(
            f"The cost per row is {_score('cost', results['cost'])} (95% interval "
            f"{_range('cost', results['cost_interval'])}), against {results['constant_cost']:.4g} "
            f"for always {results['constant_action']}. Rows for each action: {taken}."
        )
    if "difference" in results:
        lines.append(_describe_difference(results))
    return list(filter(None, lines))


def _describe_difference(results: dict) -> str:
    key = "cost" if "cost" in results else KEYS[results["metric"]]
    found, verdict = results["difference"][key], _verdict(key, results)
    name = key if key == "cost" else _metric_name(key, results)
    if verdict == UNKNOWN:
        return f"Against {results['against']}, there are too few rows or classes to compare {name}."
    return (
        f"Against {results['against']}, it is {verdict}: the difference in {name}, "
        f"{_score(key, found['value'], '+')} (95% interval {_range(key, found['interval'], '+')}), "
        f"is {'more than' if verdict in ('better', 'worse') else 'within'} noise."
    )


def metric_rows(results: dict) -> tuple[list[str], list[list[str]]]:
    """Return the headers and the rows of the metrics' table, the chosen metric first."""
    headers = ["metric", ">value", "95% interval"]
    rows = []
    for key in dict.fromkeys([KEYS[results["metric"]], *NAMES]):
        rows.append([_metric_name(key, results), _score(key, results[key])])
        rows[-1].append(_range(key, results["intervals"][key]))
        if found := results.get("difference", {}).get(key):
            rows[-1] += [_score(key, found["value"], "+"), _range(key, found["interval"], "+")]
            rows[-1].append(_verdict(key, results))
    return headers + [">difference", "its interval", "verdict"] * ("difference" in results), rows


def segment_rows(results: dict) -> tuple[str, list[str], list[list[str]]]:
    """Return a title, headers and rows. Of too many segments, those too small give way."""
    key, segments = KEYS[results["metric"]], results.get("segments", [])
    shown = sorted(segments, key=lambda each: each["too_small"])[:MOST_SEGMENTS]
    others = [each for each in ("accuracy", "f1", "auc") if each != key][:2]
    rows = [
        [
            each["value"],
            _count(each["rows"]),
            _score(key, each[key]),
            _range(key, each["intervals"][key]),
        ]
        + [_score(other, each[other]) for other in others]
        + ["too small to judge" * each["too_small"]]
        for each in segments
        if each in shown
    ]
    title = f"By {results.get('by')}, the worst first"
    title += f" ({len(shown)} of {len(segments)})" * (len(shown) < len(segments))
    headers = ["segment", ">rows", f">{NAMES[key]}", "95% interval"]
    return title, [*headers, *(f">{NAMES[other]}" for other in others), "note"], rows


def _verdict(key: str, results: dict) -> str:
    interval = results["difference"][key]["interval"]
    if interval is None or results["scored"] < FEWEST_COMPARED:
        return UNKNOWN
    if interval[0] <= 0 <= interval[1]:
        return "not clearly different"
    return "better" if (interval[0] > 0) != (key in ("log_loss", "cost")) else "worse"


def _metric_name(key: str, results: dict) -> str:
    return f"F1 of {results['f1_of']}" if key == "f1" and "f1_of" in results else NAMES[key]


def _score(key: str, value: float | None, sign: str = "") -> str:
    form = "z.1%" if "accuracy" in key else "z.4g" if key == "cost" else "z.3f"
    return "-" if value is None else format(value, sign + form)


def _range(key: str, interval: Sequence[float] | None, sign: str = "") -> str:
    return " to ".join(_score(key, end, sign) for end in interval or ()) or "-"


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
        "\n".join([*summary, *describe_findings(found)]),
        _candidates("The blend", found.get("members", []), found["metric"]),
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
    weighted = f", weighted by {results['weight']}" if results["weight"] else ""
    if results["test"]:
        seen = (
            f" ({results['overlap']:,} of its rows repeat training's)" if results["overlap"] else ""
        )
        subjects = f", resampling each {results['group']} whole" if results["group"] else ""
        return f"tested on {results['test']}{seen}{subjects}{weighted}"
    method = f"{results['folds']}-fold cross-validation"
    if results["time"] is not None:
        method = f"{results['folds']}-fold validation by {results['time']}, training on the past"
    if results["group"] is not None:
        method += f", each {results['group']} in one fold"
    if results["scored"] < results["rows"]:
        method += f" ({results['scored']:,} of {results['rows']:,} rows scored)"
    return method + weighted


def describe_decision(facts: dict) -> str:
    """Say how a model picks its class, unless that is simply the most probable one."""
    target, thresholds = facts.get("target"), facts.get("thresholds")
    if not thresholds:
        return describe_target(target) if target and not target["reached"] else ""
    aim = f"the best {NAMES[KEYS[facts.get('trained_for', facts['metric'])]]}"
    if len(thresholds) > 2:
        return f"For {aim}, each class has its own threshold."
    aim = f"a {target['name']} of {target['wanted'] * 100:g}%" if target else aim
    own = facts.get("decided_for", facts.get("positive"))
    k = int(thresholds[1] <= thresholds[0]) if own is None else facts["classes"].index(own)
    rule = f"{facts['classes'][k]} is predicted above a probability of {thresholds[k]:.3g}"
    return f"For {aim}, {rule}." + (f" {describe_target(target)}" if target else "")


def describe_target(target: dict) -> str:
    gives = f"a precision of {target['precision']:.1%} with a recall of {target['recall']:.1%}"
    gives += ", by weight" * target["weighted"]
    if target["reached"]:
        return f"On the held-out rows, that cut gave {gives}."
    return (
        f"A {target['name']} of {target['wanted'] * 100:g}% cannot be reached: the most that "
        f"held-out rows show is {gives}. So no cut is stored, and the likeliest class is predicted."
    )


def describe_unlabelled(facts: dict | None) -> str:
    if not facts:
        return ""
    key = KEYS[facts["metric"]]
    fate = (
        "helped, and were learned from"
        if facts["kept"]
        else "did not clearly help, and are not used"
    )
    return (
        f"The {facts['rows']:,} unlabelled rows {fate}: on held-out labelled rows, {NAMES[key]} is "
        f"{_score(key, facts['with'])} with them and {_score(key, facts['without'])} without."
    )


def _describe_top(results: dict) -> str:
    if "ranking" not in results:
        return ""
    whole = "the weight" if results["weight"] else "rows"
    top = min(results["ranking"], key=lambda point: abs(point["share"] - TOP_SHARE))
    return (
        f"The {top['share']:.0%} of {whole} likeliest to be {results['positive']} hold "
        f"{top['recall']:.0%} of that class: a lift of {top['lift']:.1f}"
    )


def _candidates(title: str, leaderboard: list[dict], metric: str) -> str:
    key = leaderboard_key(leaderboard, metric)
    rows = [
        (_score(key, row[key]), f"{row['weight']:.2f}", _noted(row["name"], row["note"]))
        for row in leaderboard
    ]
    return _table(title, (f">{NAMES[key]}", ">weight", "candidate"), rows)


def leaderboard_key(leaderboard: list[dict], metric: str) -> str:
    """An older model's leaderboard has only the accuracy."""
    return KEYS[metric] if all(KEYS[metric] in row for row in leaderboard) else "accuracy"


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


def _count(rows: float) -> str:
    return f"{rows:.0f}" if rows >= 100 else f"{rows:.3g}"
