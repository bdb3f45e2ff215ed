"""What a model relies on, found by changing its input and watching its probabilities.

Nothing here looks inside a learner, so every kind of model is explained in the same way.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.classify.models import Model
from classbook.progress import progress

PROBE_ROWS, PROBE_CELLS = (100, 1000), 500_000  # the fewest and most rows; fewer if they are wide
MOST_PROBES = 100  # each costs a prediction of those rows
WORDS_PER_CLASS = 8
SURE = 1e-6  # probabilities nearer than this to 0 or 1 are cut off, to keep log odds finite


def column_weights(model: Model) -> dict[str, float]:
    """Return how much probability changes class when a column is shuffled, strongest first.

    Of many columns, bundles are shuffled, and only the strongest quarter are looked into.
    """
    kinds, rng = model.schema.kinds, np.random.default_rng(0)
    rows = model.typical.draw(kinds, int(np.clip(PROBE_CELLS // len(kinds), *PROBE_ROWS)), rng)
    donors, intact = rows.iloc[rng.permutation(len(rows))], model.score_rows(rows)
    features: dict[str, list[str]] = {}  # a date's month and weekday are shuffled together
    for feature in kinds:
        features.setdefault(model.schema.source(feature), []).append(feature)

    def weigh(columns: Sequence[str]) -> float:
        shuffled = rows.copy(deep=False)
        for feature in (feature for column in columns for feature in features[column]):
            shuffled[feature] = donors[feature].array
        return float(np.abs(model.score_rows(shuffled) - intact).sum(axis=1).mean() / 2)

    names = list(features)
    while len(names) > MOST_PROBES:
        bundles = [names[start::MOST_PROBES] for start in range(MOST_PROBES)]
        strongest = np.argsort([-weigh(bundle) for bundle in progress(bundles, "Weighing")])
        names = [name for b in strongest[: MOST_PROBES // 4] for name in bundles[b]]
    weights = {name: weigh([name]) for name in progress(names, "Weighing")}
    return dict(sorted(weights.items(), key=lambda item: -item[1]))


def telling_words(model: Model) -> list[list[str]]:
    """Return, for each class, the words that pull hardest toward it, common ones favoured."""
    tables = [
        pd.DataFrame(
            word_pulls(model, column, list(counts)) * np.log1p(list(counts.values()))[:, None],
            index=list(counts),
        )
        for column, counts in model.typical.words.items()
    ]
    strengths = pd.concat(tables).groupby(level=0).max()
    return [s[s > SURE].nlargest(WORDS_PER_CLASS).index.tolist() for _, s in strengths.items()]


def word_pulls(model: Model, column: str, words: list[str]) -> NDArray:
    """Return words x K: how far each word, alone in a middling row, raises each class's log odds.

    The cost is one very short text per distinct word, however many texts hold it.
    """
    middling = model.typical.draw(model.schema.kinds, 1, np.random.default_rng(0))
    rows = middling.assign(**dict.fromkeys(model.typical.words, "")).iloc[[0] * (1 + len(words))]
    rows[column] = pd.array(["", *words], "str")
    p = model.score_rows(rows.reset_index(drop=True)).clip(SURE, 1 - SURE)
    log_odds = np.log(p / (1 - p))
    return log_odds[1:] - log_odds[0]
