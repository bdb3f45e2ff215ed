"""The whole words that pull a model toward a class, whatever features it makes of them.

A word's pull is the rise in the class's log odds when the word is put in.
"""

import re
from collections import Counter

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.classify.model import Model
from classbook.search.text.words import readable_words

WORDS_PER_CLASS = 8
# This many words of each text are taken out in turn, which costs a prediction each.
WORDS_TRIED = 5
# A word that pulls less than this share of the strongest is not worth naming.
MIN_RELATIVE_PULL = 0.25
MIN_PROBABILITY = 1e-6  # Probabilities stay this far from 0 and 1, to keep their log odds finite.


def words_of_classes(model: Model) -> list[list[str]]:
    """Return, for each class, the words that pull hardest toward it, common ones favoured."""
    tables = []
    for column, words in model.typical.words.items():
        counts = words.common()
        pulls = _pulls_alone(model, column, list(counts))
        tables.append(pd.DataFrame(pulls * np.log1p([*counts.values()])[:, None], list(counts)))
    strengths = pd.concat(tables).groupby(level=0).max()
    return [list(_strong(s.nlargest(WORDS_PER_CLASS).to_dict())) for _, s in strengths.items()]


def words_of_rows(
    model: Model, rows: pd.DataFrame, column: str, classes: NDArray
) -> list[dict[str, float]]:
    """Return, for each row, the words of its text that pull toward its class, with their pulls.

    A pull is the mean of the word's alone and in its place. The first finds a word that another
    could stand in for; the second finds one that counts only beside others.
    """
    texts = rows[column].tolist()
    words = readable_words(texts)
    vocabulary = list(dict.fromkeys(word for own in words for word in own))
    alone = dict(zip(vocabulary, _pulls_alone(model, column, vocabulary), strict=True))
    pulls = [Counter({w: alone[w][k] for w in own}) for own, k in zip(words, classes, strict=True)]
    tried = [(i, word) for i, own in enumerate(pulls) for word, _ in own.most_common(WORDS_TRIED)]

    cut = rows.iloc[[i for i, _ in tried]].copy()
    cut[column] = pd.array([_without(texts[i], word) for i, word in tried], "str")
    whole, after = np.split(_log_odds(model, pd.concat([rows, cut])), [len(rows)])
    found: list[dict[str, float]] = [{} for _ in texts]
    for (i, word), rest in zip(tried, after, strict=True):
        found[i][word] = (pulls[i][word] + whole[i, classes[i]] - rest[classes[i]]) / 2
    return list(map(_strong, found))


def _strong(pulls: dict[str, float]) -> dict[str, float]:
    least = MIN_RELATIVE_PULL * max([MIN_PROBABILITY, *pulls.values()])
    return {word: pull for word, pull in pulls.items() if pull > least}


def _pulls_alone(model: Model, column: str, words: list[str]) -> NDArray:
    """Return words x K: each word's pull as the whole text of a middling row."""
    middling = model.typical.draw(model.schema.kinds, 1, np.random.default_rng(0))
    rows = middling.assign(**dict.fromkeys(model.typical.words, "")).iloc[[0] * (1 + len(words))]
    rows[column] = pd.array(["", *words], "str")
    log_odds = _log_odds(model, rows)
    return log_odds[1:] - log_odds[0]


def _log_odds(model: Model, rows: pd.DataFrame) -> NDArray:
    p = model.score_rows(rows.reset_index(drop=True)).clip(MIN_PROBABILITY, 1 - MIN_PROBABILITY)
    return np.log(p / (1 - p))


def _without(text: str, word: str) -> str:
    """Take a word out where it stands apart or else, as in Thai or Chinese, wherever it is."""
    rest, count = re.subn(rf"(?i)(?<![^\W_]){re.escape(word)}(?![^\W_])", "", text)
    return rest if count else text.replace(word, "")
