"""Results and explanations in words and text tables, for a terminal or a report."""

from collections.abc import Iterable, Sequence
from textwrap import fill

from tabulate import tabulate

from classbook.classify.findings import ANY_ROW, FindingKind
from classbook.classify.metrics.measures import KEYS, NAMES, format_score
from classbook.classify.results import (
    CaseEstimate,
    Explanation,
    FindingRecord,
    Interval,
    MetricKey,
    ModelFacts,
    Results,
    SelfTraining,
    Target,
)
from classbook.files import printable
from classbook.search.leaderboard import LeaderboardRow

# A terminal gets only this many of each. `--json` has them all.
MAX_COLUMNS = 20
MAX_CLASSES = 12
MAX_CANDIDATES = 8
MAX_SEGMENTS = 20
SEGMENT_METRICS: list[MetricKey] = ["accuracy", "f1", "auc"]  # Two stand beside the chosen one.
LINE_WIDTH = 100
MIN_COMPARED_ROWS = 10  # Fewer cannot show which of two models is better.
UNKNOWN = "cannot tell"
TOP_SHARE = 0.1  # Lift is usually quoted for this share of a ranked list.
NO_BETTER = "This model is no better than the class shares, as far as these rows can show."
COLUMNS_TITLE = "Columns by importance: how far shuffling each one moves a typical probability"
HOLDS_ROWS = (
    "This older model holds training rows, or their values. It should be fitted again before it is "
    "shared."
)


def describe_results(results: Results) -> str:
    """Return what `classbook evaluate` prints."""
    headline = [
        NO_BETTER if results["beats_class_shares"] is False else "",
        f"{describe_lead(results)}: {results['model']}, {describe_method(results)}",
        f"Baseline {results['baseline']:.1%}: always the majority class",
        *describe_choices(results),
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
    leaders = results.get("leaderboard", [])[:MAX_CANDIDATES]
    leaderboard_title = "Leaderboard of the search"
    if results["test"]:
        leaderboard_title += ", scored on the training data and not on the test file"
    return _paragraphs(
        "\n".join(filter(None, headline)),
        _describe_findings(results["findings"]),
        _table("", *metric_rows(results)),
        _table("", ("class", ">precision", ">recall", amount), classes),
        _table(*segment_rows(results)),
        _table("Most confused", (amount, "mistake"), confused),
        _candidates(leaderboard_title, leaders, results["trained_for"]),
    )


def describe_lead(results: Results) -> str:
    """Give the chosen metric, with its interval."""
    key = KEYS[results["metric"]]
    name = _metric_name(key, results)
    interval = results["intervals"][key]
    within = f" (95% interval {_range(key, interval)})" if interval else ""
    figure = f"{format_score(key, results[key])}{within}"
    is_rare = any(finding["kind"] == FindingKind.RARE_CLASS for finding in results["findings"])
    if key == "f1" and "f1_of" in results:
        name += ":"
    if is_rare and key == "f1":
        own = results["per_class"][results["classes"].index(results["positive"])]
        found = f"Precision {_percent(own['precision'])}, recall {_percent(own['recall'])}"
        return f"{found}; {name} {figure}"
    return f"{name[0].upper()}{name[1:]} {figure}"


def describe_fit(facts: Explanation, path: object) -> str:
    """Return what `classbook fit` prints."""
    estimate: CaseEstimate = facts["estimates"][0] if facts["estimates"] else {}
    lines = [NO_BETTER] if estimate.get("beats_class_shares") is False else []
    lines.append(f"Saved to {path}. Model: {facts['model']}, with {len(facts['classes'])} classes")
    if estimate:
        lines += _describe_expected(facts)
    lines += _describe_training(facts, facts["metric"], facts["positive"])
    return _paragraphs("\n".join(lines), _describe_findings(facts["findings"]))


def _describe_expected(facts: Explanation) -> list[str]:
    """Give the estimate that leads, and its baseline. An older model has only an accuracy."""
    estimate = facts["estimates"][0]
    accuracy = describe_estimate(estimate["accuracy"], estimate["intervals"]["accuracy"])
    if "baseline" not in estimate:
        return [] if facts["thresholds"] else [f"Expected accuracy {accuracy}"]
    lines = [
        f"Expected accuracy {accuracy}{_for_case(facts['estimates'])}",
        f"Baseline {estimate['baseline']:.1%}: always the majority class",
    ]
    if facts["thresholds"] and "precision" in estimate and not facts["target"]:
        lead = (
            f"Expected precision {_percent(estimate['precision'])} and recall "
            f"{_percent(estimate['recall'])} for class {facts['positive']!r}, which is "
            f"{estimate['positive_share']:.1%} of the rows"
        )
        return [lead, *lines]
    return lines


def _for_case(estimates: list[CaseEstimate]) -> str:
    """Say which case the leading estimate is for, unless that is simply any new row."""
    is_plain = not estimates or estimates[0]["case"] == ANY_ROW
    return "" if is_plain else f", for {estimates[0]['case']}"


def _describe_findings(findings: list[FindingRecord]) -> str:
    items = [
        fill(
            printable(each["message"]),
            LINE_WIDTH,
            initial_indent="- ",
            subsequent_indent="  ",
            break_on_hyphens=False,
        )
        for each in findings
    ]
    return "\n".join(["Findings", *items]) if items else ""


def describe_choices(results: Results) -> list[str]:
    """Return a sentence for each of the further questions that were asked."""
    lines = _describe_training(results, results["trained_for"], results["decided_for"])
    if "cost" in results:
        taken = ", ".join(f"{a['action']} {a['rows']:,}" for a in results["actions"][:MAX_CLASSES])
        lines.append(
            f"The cost per row is {format_score('cost', results['cost'])} (95% interval "
            f"{_range('cost', results['cost_interval'])}), against {results['constant_cost']:.4g} "
            f"for always {results['constant_action']}. Rows for each action: {taken}."
        )
    if "difference" in results:
        lines.append(_describe_difference(results))
    return lines


def _describe_training(facts: ModelFacts, metric: str, positive: object) -> list[str]:
    """Tell of any thresholds, which were chosen for this metric and class, and of self-training."""
    lines = [describe_decision(facts, metric, positive), describe_unlabelled(facts["unlabelled"])]
    return list(filter(None, lines))


def _describe_difference(results: Results) -> str:
    metric = KEYS[results["metric"]]
    key = "cost" if "cost" in results else metric
    found = results["difference"][key]
    verdict = _verdict(key, results)
    name = key if key == "cost" else _metric_name(metric, results)
    if verdict == UNKNOWN:
        return f"Against {results['against']}, there are too few rows or classes to compare {name}."
    return (
        f"Against {results['against']}, it is {verdict}: the difference in {name}, "
        f"{format_score(key, found['value'], '+')} "
        f"(95% interval {_range(key, found['interval'], '+')}), "
        f"is {'more than' if verdict in ('better', 'worse') else 'within'} noise."
    )


def metric_rows(results: Results) -> tuple[list[str], list[list[str]]]:
    """Return the headers and the rows of the metrics' table, the chosen metric first."""
    headers = ["metric", ">value", "95% interval"]
    rows = []
    for key in dict.fromkeys([KEYS[results["metric"]], *NAMES]):
        rows.append([_metric_name(key, results), format_score(key, results[key])])
        rows[-1].append(_range(key, results["intervals"][key]))
        if found := results.get("difference", {}).get(key):
            rows[-1] += [
                format_score(key, found["value"], "+"),
                _range(key, found["interval"], "+"),
            ]
            rows[-1].append(_verdict(key, results))
    if "difference" in results:
        headers += [">difference", "its interval", "verdict"]
    return headers, rows


def segment_rows(results: Results) -> tuple[str, list[str], list[list[str]]]:
    """Return a title, headers and rows. Of too many segments, those too small give way."""
    key = KEYS[results["metric"]]
    segments = results.get("segments", [])
    shown = sorted(segments, key=lambda each: each["too_small"])[:MAX_SEGMENTS]
    others = [each for each in SEGMENT_METRICS if each != key][:2]
    rows = [
        [
            each["value"],
            _count(each["rows"]),
            format_score(key, each[key]),
            _range(key, each["intervals"][key]),
        ]
        + [format_score(other, each[other]) for other in others]
        + ["too small to judge" if each["too_small"] else ""]
        for each in segments
        if each in shown
    ]
    title = f"By {results.get('by')}, the worst first"
    if len(shown) < len(segments):
        title += f" ({len(shown)} of {len(segments)})"
    headers = ["segment", ">rows", f">{NAMES[key]}", "95% interval"]
    return title, [*headers, *(f">{NAMES[other]}" for other in others), "note"], rows


def _verdict(key: str, results: Results) -> str:
    interval = results["difference"][key]["interval"]
    if interval is None or results["scored"] < MIN_COMPARED_ROWS:
        return UNKNOWN
    if interval[0] <= 0 <= interval[1]:
        return "not clearly different"
    return "better" if (interval[0] > 0) != (key in ("log_loss", "cost")) else "worse"


def _metric_name(key: MetricKey, results: Results) -> str:
    if key != "f1" or "f1_of" not in results:
        return NAMES[key]
    return f"F1 for class '{results['f1_of']}'"


def _range(key: str, interval: Interval, sign: str = "") -> str:
    return " to ".join(format_score(key, end, sign) for end in interval or ()) or "-"


def describe_explanation(found: Explanation) -> str:
    """Return what `classbook explain` prints."""
    classes = ", ".join(map(str, found["classes"][:MAX_CLASSES]))
    if len(found["classes"]) > MAX_CLASSES:
        classes += f" and {len(found['classes']) - MAX_CLASSES} more"
    model = found["model"]
    if len(members := found.get("members", [])) > 1:
        model += f" (a blend of {len(members)})"
    summary = [f"Model: {model}", f"It predicts {found['label']}: {classes}"]
    case = _for_case(found["estimates"])
    if found["estimates"]:
        summary += _describe_expected(found)
    if found["holds_rows"]:
        summary.append(HOLDS_ROWS)
    if found["encoder"]:
        summary.append(f"Sentence encoder: {found['encoder']['name']}")
    if found["left_out"]:
        summary.append("Left out: " + ", ".join(f"{n} ({y})" for n, y in found["left_out"].items()))
    columns = [(f"{c['weight']:.3f}", c["name"]) for c in found["columns"][:MAX_COLUMNS]]
    if len(columns) == 1:  # One column has nothing to be compared with.
        columns = []
    words = [
        (entry["class"], ", ".join(entry["words"]))
        for entry in found.get("words", [])
        if entry["words"]
    ]
    rules = [
        (r["rows"], _percent(r["share"]), r["class"], " and ".join(r["tests"]) or "always")
        for r in found.get("rules", [])
    ]
    summary += _describe_training(found, found["metric"], found["positive"])
    return _paragraphs(
        "\n".join(summary),
        _describe_findings(found["findings"]),
        _candidates(f"The blend{case}", members, found["metric"]),
        _table(COLUMNS_TITLE, (">weight", "column"), columns),
        _table("The words that pull hardest toward each class", ("class", "words"), words),
        _table(
            f"The rules that cover the most training rows{case}",
            (">rows", ">right", "then", "if"),
            rules,
        ),
    )


def describe_estimate(accuracy: float, interval: Interval) -> str:
    """Give an accuracy with its interval."""
    return f"{accuracy:.1%} (95% interval {_range('accuracy', interval)})"


def describe_method(results: Results) -> str:
    """Say which rows were scored."""
    weighted = f", weighted by {results['weight']}" if results["weight"] else ""
    if results["test"]:
        seen = ""
        if results["scored"] < results["rows"]:
            seen = f" ({results['scored']:,} unseen rows of {results['rows']:,})"
        elif results["overlap"]:
            seen = f" ({results['overlap']:,} of its rows repeat training's)"
        subjects = f", resampling each {results['group']} whole" if results["group"] else ""
        return f"tested on {results['test']}{seen}{subjects}{weighted}"
    method = f"{results['folds']}-fold cross-validation"
    if results["time"] is not None:
        method = f"{results['folds']}-fold validation by {results['time']}, training on the past"
    if results["group"] is not None:
        method += f", each {results['group']} in one fold"
    method += _for_case(results["estimates"])
    if results["scored"] < results["rows"]:
        method += f" ({results['scored']:,} of {results['rows']:,} rows scored)"
    return method + weighted


def describe_decision(facts: ModelFacts, metric: str, positive: object) -> str:
    """Say how a model picks its class, unless that is simply the most probable one."""
    target = facts["target"]
    thresholds = facts["thresholds"]
    if not thresholds:
        return describe_target(target) if target and not target["reached"] else ""
    aim = f"the best {NAMES[KEYS[metric]]}"
    if len(thresholds) > 2:
        return f"For {aim}, each class has its own threshold."
    aim = f"a {target['name']} of {target['wanted'] * 100:g}%" if target else aim
    k = (
        int(thresholds[1] <= thresholds[0])
        if positive is None
        else facts["classes"].index(positive)
    )
    rule = f"'{facts['classes'][k]}' is predicted above a probability of {thresholds[k]:.3g}"
    return f"For {aim}, {rule}." + (f" {describe_target(target)}" if target else "")


def describe_target(target: Target) -> str:
    """Say what came of --precision or --recall."""
    gives = f"a precision of {target['precision']:.1%} with a recall of {target['recall']:.1%}"
    if target["weighted"]:
        gives += ", by weight"
    if target["reached"]:
        return f"On the held-out rows, that cut gave {gives}."
    return (
        f"A {target['name']} of {target['wanted'] * 100:g}% cannot be reached: the most that "
        f"held-out rows show is {gives}. So no cut is stored, and the likeliest class is predicted."
    )


def describe_unlabelled(facts: SelfTraining | None) -> str:
    """Say what came of --unlabelled, if it was asked for."""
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
        f"{format_score(key, facts['with'])} with them and "
        f"{format_score(key, facts['without'])} without."
    )


def _describe_top(results: Results) -> str:
    if "ranking" not in results:
        return ""
    whole = "the weight" if results["weight"] else "rows"
    top = min(results["ranking"], key=lambda point: abs(point["share"] - TOP_SHARE))
    return (
        f"The {top['share']:.0%} of {whole} likeliest to be '{results['positive']}' hold "
        f"{top['recall']:.0%} of that class: a lift of {top['lift']:.1f}"
    )


def _candidates(title: str, leaderboard: list[LeaderboardRow], metric: str) -> str:
    key = leaderboard_key(leaderboard, metric)
    rows = [
        (format_score(key, row[key]), f"{row['weight']:.2f}", _noted(row["name"], row["note"]))
        for row in leaderboard
    ]
    return _table(title, (f">{NAMES[key]}", ">weight", "candidate"), rows)


def leaderboard_key(leaderboard: list[LeaderboardRow], metric: str) -> MetricKey:
    """An older model's leaderboard has only the accuracy."""
    return KEYS[metric] if all(KEYS[metric] in row for row in leaderboard) else "accuracy"


def _table(title: str, headers: Sequence[str], rows: Iterable[Sequence]) -> str:
    """Return "" for no rows. A header that starts with ">" aligns its column to the right."""
    if not (cells := [[printable(str(cell)) for cell in row] for row in rows]):
        return ""
    names = [header.removeprefix(">") for header in headers]
    sides = ["right" if header.startswith(">") else "left" for header in headers]
    # A cell such as "01" is not the number 1.
    table = tabulate(cells, names, colalign=sides, disable_numparse=True)
    return f"{title}\n{table}" if title else table


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def _noted(name: str, note: str) -> str:
    return f"{name} ({note})" if note else name


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def _count(rows: float) -> str:
    return f"{rows:.0f}" if rows >= 100 else f"{rows:.3g}"
