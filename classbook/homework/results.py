"""The output folder's results.json: a format number, and a section per experiment."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NotRequired, TypedDict

from classbook.errors import InputError
from classbook.files import write_whole
from classbook.search.leaderboard import LeaderboardRow

FORMAT = 1
NAME = "results.json"
NO_NETID = "writeup"  # This stands in the files' names, but is no author.


class Estimated(TypedDict):
    """What is expected of one of the challenge's two models."""

    expected_accuracy: float
    expected_interval: Sequence[float]
    test_accuracy: NotRequired[float]  # Only the stand-in has the test labels.


class BoostingResults(Estimated):
    """The tuning of BoostedDT, and the setting that won."""

    cuts: str
    depth: int
    rounds: int
    settings_tried: int
    winning_accuracy: float
    error_by_depth: dict[str, list[float]]  # Each depth has its out-of-fold error by round.
    confusion: list[list[int]]


class SearchResults(Estimated):
    """BestClassifier's estimate, and its candidates."""

    leaderboard: list[LeaderboardRow]


class ChallengeResults(TypedDict):
    """The section "challenge"."""

    stand_in: bool
    train_rows: int
    test_rows: int
    features: int
    classes: list
    folds: int
    BoostedDT: BoostingResults
    BestClassifier: SearchResults
    agreement: float  # The two models agree on this share of the test rows.
    scripts: NotRequired[dict[str, list[dict[str, str]]]]  # hw3's test scripts printed these.


class Accuracies(TypedDict):
    """One model's accuracy on the training and the test documents."""

    value: NotRequired[float]  # This is its setting, if it has one.
    train_accuracy: float
    test_accuracy: float


class Study(TypedDict):
    """One of hw1's classifiers: its validation curve, and its results at two settings."""

    grid: Sequence[float]
    cv_accuracy: list[float]
    default: Accuracies
    chosen: Accuracies
    confusion: list[list[int]]


class TopWord(TypedDict):
    """A word, and its information gain."""

    word: str
    gain: float


class TreeNode(TypedDict):
    """A node near the top of the tree. A leaf has no word and no children."""

    documents: int
    group: str  # This is the commonest group there.
    share: float
    word: NotRequired[str]
    absent: NotRequired["TreeNode"]
    present: NotRequired["TreeNode"]


class NewsgroupsResults(TypedDict):
    """The section "newsgroups"."""

    stand_in: bool
    train_documents: int
    test_documents: int
    vocabulary: int
    words_kept: int
    groups: list[str]
    folds: int
    top_words: list[TopWord]
    bernoulli: Study
    tree: Study
    multinomial: Accuracies
    tree_top: TreeNode


def read_results(folder: Path) -> dict:
    """Return the folder's results, which have no sections if nothing has run yet."""
    path = folder / NAME
    if not path.exists():
        return {"format": FORMAT}
    try:
        results = json.loads(path.read_bytes())
        is_newer = results["format"] > FORMAT
    except (ValueError, KeyError, TypeError):
        raise InputError(
            f"{path} is damaged or not classbook's: move it, or change --out."
        ) from None
    if is_newer:
        raise InputError(f"{path} has format {results['format']}, which needs a newer classbook.")
    return results


def save_section(
    folder: Path,
    name: Literal["challenge", "newsgroups"],
    section: ChallengeResults | NewsgroupsResults,
) -> None:
    """Replace one experiment's results, and keep the other's."""
    results = read_results(folder) | {name: section}
    write_whole(folder / NAME, json.dumps(results, indent=1, allow_nan=False) + "\n")
