"""Pictures of hw1's code. A model's form is free, so they are made of its predictions alone."""

from types import ModuleType
from typing import Any

import numpy as np
from numpy.random import Generator

import bernoulli
import trees
from checking import picture
from documents import Documents, every_document, predictions
from folds import held_out_rows
from session import resumed
from tree_cases import forced_documents, gains_of

WORDS = ("goal", "orbit", "price", "engine", "church")
TOPICS = ("sport", "space", "sales", "cars", "faith", "health")
POST = ("launch", "the", "team", "rocket", "season", "orbit", "wins")
# How often each of those words is in a post about sport, and in one about space.
RATES = [[0.1, 0.8, 0.6, 0.1, 0.7, 0.2, 0.5], [0.6, 0.8, 0.4, 0.7, 0.3, 0.6, 0.3]]
# These are places in Matplotlib's palette tab10.
FOLD_COLOURS = {"neither": 7, "trained on": 0, "held out": 1, "both": 3}

# A tree is a label, or a word with the trees for its absence and its presence.
Tree = int | tuple[int, "Tree", "Tree"]


def _size(tree: Tree) -> int:
    return _size(tree[1]) + _size(tree[2]) if isinstance(tree, tuple) else 1


def _smallest_tree(documents: np.ndarray, labels: np.ndarray, words: list[int]) -> Tree:
    """Return the tree with the fewest leaves that gives these labels. Earlier words win a tie."""
    if len(set(labels)) == 1:
        return int(labels[0])
    options = []
    for word in words:
        has = documents[:, word] == 1
        if (labels[has] != labels[~has]).any():
            rest = [each for each in words if each != word]
            without, within = (_smallest_tree(documents[s], labels[s], rest) for s in (~has, has))
            options.append((word, without, within))
    return min(options, key=_size)


def _draw_tree(axes: Any, tree: Tree, left: int, depth: int) -> float:
    """Draw a tree whose leaves start at `left`, and return where its root is."""
    if not isinstance(tree, tuple):
        name = TOPICS[tree] if 0 <= tree < len(TOPICS) else str(tree)
        box = {"boxstyle": "round", "facecolor": f"C{tree % 10}", "alpha": 0.4}
        axes.text(left, -depth, name, ha="center", va="top", bbox=box)
        return left
    word, without, within = tree
    ends = [
        _draw_tree(axes, without, left, depth + 1),
        _draw_tree(axes, within, left + _size(without), depth + 1),
    ]
    middle = sum(ends) / 2
    axes.plot([ends[0], middle, ends[1]], [-depth - 1, -depth, -depth - 1], color="grey")
    for end, answer in zip(ends, ("no", "yes"), strict=True):
        box = {"color": "white", "pad": 1}
        axes.text((middle + end) / 2, -depth - 0.5, answer, ha="center", bbox=box)
    box = {"boxstyle": "round", "facecolor": "white"}
    axes.text(middle, -depth, f"{WORDS[word]}?", ha="center", va="center", bbox=box)
    return middle


@picture("decision_tree", "The smallest tree that gives the code's predictions, at a depth of 2")
def tree(module: ModuleType, rng: Generator, axes: Any) -> None:
    X, y = forced_documents(rng, 2)
    every = every_document(len(WORDS))
    case = Documents(X, y, every, "decision_tree", {"max_depth": 2})
    with resumed():
        labels = predictions(module, case, trees.form_of(module)).astype(int)
    by_gain = np.argsort(-gains_of(X, y, "entropy")).tolist()
    found = _smallest_tree(every, labels, by_gain)
    _draw_tree(axes, found, 0, 0)
    axes.set_xlim(-0.6, _size(found) - 0.4)
    axes.margins(y=0.15)
    axes.set_axis_off()


@picture("naive_bayes", "A post, with how often each word turns a prediction to space or to sport")
def post(module: ModuleType, rng: Generator, axes: Any) -> None:
    y = np.repeat([0, 1], 12)
    X = (rng.random((len(y), len(POST))) < np.array(RATES)[y]).astype(int)
    every = every_document(len(POST))
    case = Documents(X, y, every, "naive_bayes", {"alpha": 1.0})
    with resumed():
        is_space = predictions(module, case, bernoulli.form_of(module)) == 1
    for place, (word, has) in enumerate(zip(POST, every.T == 1, strict=True)):
        evidence = float(is_space[has].mean() - is_space[~has].mean())
        topic = "space" if evidence > 0 else "sport"
        colour = "C1" if evidence > 0 else "C0"
        box = {"boxstyle": "round", "facecolor": colour, "alpha": min(1, 1.6 * abs(evidence))}
        across = (place % 4) / 4 + 0.07
        down = 0.75 - 0.45 * (place // 4)
        axes.text(across, down, word, ha="center", size=13, bbox=box)
        words = f"{abs(evidence):.0%} {topic}" if evidence else "never"
        axes.text(across, down - 0.14, words, ha="center")
    axes.set_axis_off()


@picture("crossval", "Which of 14 examples each of 4 folds holds out. Any even deal is right.")
def folds(module: ModuleType, _: Generator, axes: Any) -> None:
    examples = np.arange(1, 15)
    seen = held_out_rows(module, len(examples), 4)[:8]
    roles = np.array([np.isin(examples, f.trained) + 2 * np.isin(examples, f.tested) for f in seen])
    colours = np.array(list(FOLD_COLOURS.values()))[roles]
    axes.imshow(colours, cmap="tab10", vmin=-0.5, vmax=9.5, aspect="auto")
    axes.hlines(np.arange(len(seen) + 1) - 0.5, -0.5, 13.5, color="white")
    axes.vlines(examples - 0.5, -0.5, len(seen) - 0.5, color="white")
    for row in range(len(seen)):
        axes.text(-0.7, row, f"fold {row + 1}", ha="right", va="center")
    for place, (role, colour) in enumerate(FOLD_COLOURS.items()):
        axes.text(place / 4, 1.03, f"■ {role}", color=f"C{colour}", transform=axes.transAxes)
    axes.text(0.5, -0.08, "examples 1 to 14", ha="center", transform=axes.transAxes)
    axes.set_axis_off()
