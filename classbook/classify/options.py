"""The options that say how to train. Each is a flag, a keyword and a parameter of `Classifier`."""

from collections.abc import Mapping, Sized
from dataclasses import KW_ONLY, dataclass, field, fields
from numbers import Integral, Real
from typing import Any

from classbook.errors import InputError
from classbook.search.plan import METRICS

MODELS = ("best", "boost", "bayes", "bernoulli", "tree")
ONLINE = ("bayes", "bernoulli")  # These learn a batch at a time, and can be updated.
# For these metrics, the likeliest class is not the best choice.
THRESHOLD_METRICS = ("balanced", "f1")

# These are the headings under which --help lists the flags.
ROWS = "what is it learned from?"
GOAL = "what matters?"
CASES = "what counts as a new case?"
EFFORT = "which model, and for how long?"


def _flag(heading: str, help: str, default: Any = None, **settings: Any) -> Any:
    """Declare an option. The `settings` are those of argparse's `add_argument`."""
    if default is False:
        settings["action"] = "store_true"
    return field(default=default, metadata={"heading": heading, "help": help, **settings})


@dataclass(eq=False, repr=False)
class TrainOptions:
    """What a user asks of a fit. `group`, `time` and `weight` each name a column."""

    model: str = _flag(EFFORT, "the kind of model (best)", "best", choices=MODELS)
    _: KW_ONLY
    weight: str | None = _flag(
        ROWS, "how much each row counts, in learning and in scores", metavar="COLUMN"
    )
    unlabelled: bool = _flag(ROWS, "also learn from blank labels' rows, if it helps", False)
    positive: object = _flag(GOAL, "the class to find (the rarer in training)", metavar="CLASS")
    metric: str | None = _flag(
        GOAL, "what to aim for (accuracy, or f1 if that would hide a rare class)", choices=METRICS
    )
    precision: float | None = _flag(
        GOAL, "find as many as this precision allows", type=float, metavar="P"
    )
    recall: float | None = _flag(
        GOAL, "find this share, as precisely as possible", type=float, metavar="R"
    )
    group: str | None = _flag(CASES, "a subject's ID: its rows stay together", metavar="COLUMN")
    time: str | None = _flag(
        CASES, "a date or number: each fold trains on its past", metavar="COLUMN"
    )
    independent: bool = _flag(CASES, "every row is a case of its own: use plain folds", False)
    seed: int = _flag(CASES, "for other folds (0)", 0, type=int, metavar="N")
    encoder: str | None = _flag(
        EFFORT, "a sentence encoder for text, on a hub or in a folder", metavar="NAME"
    )
    time_limit: float | None = _flag(
        EFFORT, "settle for the best model by then", type=float, metavar="SECONDS"
    )


OPTION_NAMES = [option.name for option in fields(TrainOptions)]


def take_options(model: str, keywords: Mapping[str, Any]) -> tuple[TrainOptions, dict[str, Any]]:
    """Return the checked options among a function's keywords, and the keywords that are left."""
    given = {name: keywords[name] for name in OPTION_NAMES if keywords.get(name) is not None}
    options = TrainOptions(model, **given)
    _check(options)
    return options, {name: value for name, value in keywords.items() if name not in OPTION_NAMES}


def has_target(options: TrainOptions) -> bool:
    """Say whether a precision or a recall is asked for."""
    return options.precision is not None or options.recall is not None


def needs_scores(options: TrainOptions) -> bool:
    """Say whether the user has asked for something that is settled on held-out rows."""
    return options.metric in THRESHOLD_METRICS or has_target(options) or options.unlabelled


def require_no_refit(options: TrainOptions, model: str) -> None:
    """Refuse options that ask a trained model of this kind to be another one."""
    if options.model not in (TrainOptions.model, model):
        raise InputError(f"This is a {model} model, not {options.model}.")
    if has_target(options) or options.unlabelled:
        raise InputError("--precision, --recall and --unlabelled are for fitting a new model.")


def _check(options: TrainOptions) -> None:
    if options.model not in MODELS:
        raise InputError(f"The model can be {', '.join(MODELS)}, but not {options.model!r}.")
    if options.metric not in (None, *METRICS):
        raise InputError(f"--metric can be {', '.join(METRICS)}, but not {options.metric!r}.")
    if options.time_limit is not None and not options.time_limit > 0:
        raise InputError(f"--time-limit must be above 0 seconds, not {options.time_limit}.")
    if not (isinstance(options.seed, Integral) and 0 <= options.seed < 2**31):
        raise InputError(
            f"--seed must be a whole number from 0 to {2**31 - 1}, not {options.seed}."
        )
    _check_cases(options)
    _check_target(options)


def _check_cases(options: TrainOptions) -> None:
    for column in (options.group, options.time, options.weight):
        if isinstance(column, Sized) and not isinstance(column, str):
            raise InputError(
                "`group`, `time` and `weight` each name a column: put them in the table."
            )
    if options.group is not None and options.time is not None:
        raise InputError("Pass --group or --time, not both: each makes the folds its own way.")
    if options.independent and (options.group is not None or options.time is not None):
        raise InputError("--independent gives plain folds, so it takes no --group or --time.")


def _check_target(options: TrainOptions) -> None:
    if options.precision is not None and options.recall is not None:
        raise InputError("Pass --precision or --recall, not both: one cut settles the other.")
    for flag, share in (("--precision", options.precision), ("--recall", options.recall)):
        if share is not None and not (isinstance(share, Real) and 0 < float(share) <= 1):
            raise InputError(f"{flag} is a share above 0 and up to 1, such as 0.9, not {share!r}.")
