"""The columns that a model relies on, found by changing its input and watching its probabilities.

Nothing here looks inside a learner, so every kind of model is explained in the same way.
"""

from collections.abc import Collection, Sequence

import numpy as np

from classbook.classify.fitted import FittedModel
from classbook.progress import progress

PROBE_ROWS = (100, 1000)  # These are the fewest and the most made-up rows that are tried.
PROBE_CELLS = 500_000  # A wide table gets fewer of them, to stay within this many cells.
MAX_PROBES = 100  # Each costs a prediction of those rows.


def column_weights(model: FittedModel, among: Collection[str] | None = None) -> dict[str, float]:
    """Return how much probability changes class when a column is shuffled, strongest first.

    Of many columns, bundles are shuffled, and only the strongest quarter are looked into.
    """
    kinds = model.schema.kinds
    rng = np.random.default_rng(0)
    rows = model.typical.draw(kinds, int(np.clip(PROBE_CELLS // len(kinds), *PROBE_ROWS)), rng)
    donors = rows.iloc[rng.permutation(len(rows))]
    intact = model.score_rows(rows)
    features: dict[str, list[str]] = {}  # A date's parts and gaps are shuffled with it.
    for feature in kinds:
        for column in model.schema.sources(feature):
            features.setdefault(column, []).append(feature)

    def weigh(columns: Sequence[str]) -> float:
        shuffled = rows.copy(deep=False)
        for feature in (feature for column in columns for feature in features[column]):
            shuffled[feature] = donors[feature].array
        return float(np.abs(model.score_rows(shuffled) - intact).sum(axis=1).mean() / 2)

    names = [name for name in features if among is None or name in among]
    while len(names) > MAX_PROBES:
        bundles = [names[start::MAX_PROBES] for start in range(MAX_PROBES)]
        strongest = np.argsort([-weigh(bundle) for bundle in progress(bundles, "Weighing")])
        names = [name for b in strongest[: MAX_PROBES // 4] for name in bundles[b]]
    weights = {name: weigh([name]) for name in progress(names, "Weighing")}
    return dict(sorted(weights.items(), key=lambda item: -item[1]))
