"""The whole words that pull a model toward a class, whatever features it makes of them.

A word's pull is the rise in the class's log odds when the word is put in.
"""

import re
from collections import Counter

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.classify.model import Model
from classbook.search.text.words import in_readable_spelling, readable_words

WORDS_PER_CLASS = 8
# This many words of each text are taken out in turn, which costs a prediction each.
WORDS_TRIED = 5
# A word that pulls less than this share of the strongest is not worth naming.
MIN_RELATIVE_PULL = 0.25
MIN_STRONGEST_PULL = 1e-6  # A smaller change in the log odds is only rounding.
MIN_PROBABILITY = 1e-6  # Probabilities stay this far from 0 and 1, to keep their log odds finite.


def words_of_classes(model: Model) -> list[list[str]]:
    """Return, for each class, the words that pull hardest toward it, common ones favoured."""
    tables = []
    for column, words in model.typical.words.items():
        counts = words.common()
        pulls = _pulls_alone(model, column, list(counts))
        commonness = np.log1p(list(counts.values()))
        tables.append(pd.DataFrame(pulls * commonness[:, None], index=list(counts)))
    # This is words x classes. A word of several text columns counts where it is strongest.
    strengths = pd.concat(tables).groupby(level=0).max()
    strongest = [of_class.nlargest(WORDS_PER_CLASS) for _, of_class in strengths.items()]
    return [list(_strong(each.to_dict())) for each in strongest]


def words_of_rows(
    model: Model, rows: pd.DataFrame, column: str, classes: NDArray
) -> list[dict[str, float]]:
    """Return, for each row, the words of its text that pull toward its class, with their pulls.

    A pull is the mean of two changes in log odds: from adding the word to an empty text, and from
    adding it back to the row's own text. The first finds a word that another could stand in for.
    The second finds one that counts only beside others.
    """
    texts = rows[column].tolist()
    words = readable_words(texts)
    vocabulary = list(dict.fromkeys(word for own in words for word in own))
    alone = dict(zip(vocabulary, _pulls_alone(model, column, vocabulary), strict=True))
    tried: list[tuple[int, str]] = []  # Each is a row, and one of the words that pull most alone.
    for row, own_words in enumerate(words):
        own_pulls = Counter({word: alone[word][classes[row]] for word in own_words})
        tried += [(row, word) for word, _ in own_pulls.most_common(WORDS_TRIED)]

    shortened = rows.iloc[[row for row, _ in tried]].copy()
    shortened[column] = pd.array([_without(texts[row], word) for row, word in tried], "str")
    log_odds = _log_odds(model, pd.concat([rows, shortened]))
    of_whole, of_shortened = np.split(log_odds, [len(rows)])
    pulls: list[dict[str, float]] = [{} for _ in texts]
    for (row, word), without_word in zip(tried, of_shortened, strict=True):
        own_class = classes[row]
        in_place = of_whole[row, own_class] - without_word[own_class]
        pulls[row][word] = (alone[word][own_class] + in_place) / 2
    return list(map(_strong, pulls))


def _strong(pulls: dict[str, float]) -> dict[str, float]:
    """Return the words that pull the right way, and not much less than the strongest does."""
    least = MIN_RELATIVE_PULL * max([MIN_STRONGEST_PULL, *pulls.values()])
    return {word: pull for word, pull in pulls.items() if pull > least}


def _pulls_alone(model: Model, column: str, words: list[str]) -> NDArray:
    """Return words x K: each word's pull as the whole text of a middling row."""
    middling = model.typical.draw(model.schema.kinds, 1, np.random.default_rng(0))
    with_no_text = middling.assign(**dict.fromkeys(model.typical.words, ""))
    # The first row stays empty, for the others to be compared with.
    rows = with_no_text.iloc[[0] * (1 + len(words))]
    rows[column] = pd.array(["", *words], "str")
    log_odds = _log_odds(model, rows)
    return log_odds[1:] - log_odds[0]


def _log_odds(model: Model, rows: pd.DataFrame) -> NDArray:
    p = model.score_rows(rows.reset_index(drop=True)).clip(MIN_PROBABILITY, 1 - MIN_PROBABILITY)
    return np.log(p / (1 - p))


def _without(text: str, word: str) -> str:
    """Take a word out where it stands apart or else, as in Thai or Chinese, wherever it is."""
    text = in_readable_spelling(text)
    rest, count = re.subn(rf"(?i)(?<![^\W_]){re.escape(word)}(?![^\W_])", "", text)
    return rest if count else re.sub(f"(?i){re.escape(word)}", "", text)
