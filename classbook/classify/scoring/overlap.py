"""How many test rows a model has already learnt from."""

import numpy as np
import pandas as pd

from classbook.classify.fingerprints import BLANK, fingerprints, text_keys
from classbook.classify.kinds.copies import as_codes
from classbook.classify.models import Model
from classbook.classify.profile import MOST_KEYS
from classbook.datasets.leaks import STOCK_TEXT
from classbook.reading.messages import warn
from classbook.search.folds import log_chance


def count_overlap(model: Model, rows: pd.DataFrame, source: str) -> int | None:
    """Count and name the rows that, dates aside, are training rows or share a text with one.

    Not counted are stock phrases, and rows that a few discrete columns would repeat by chance.
    """
    profile, kinds = model.typical, model.schema.undated or model.schema.kinds
    if not len(profile.keys):  # the model is older than fingerprints
        return None
    texts = text_keys(rows, kinds)
    keys = fingerprints(rows, kinds, texts)
    places = np.searchsorted(profile.keys, keys).clip(max=len(profile.keys) - 1)
    known = profile.keys[places] == keys
    known[:, 1:] &= (profile.key_counts[places[:, 1:]] < STOCK_TEXT) & (keys[:, 1:] != BLANK)
    known[:, 0] &= log_chance(as_codes(rows, kinds, texts)) < -np.log(profile.rows)
    whole = len(profile.keys) < MOST_KEYS  # or else they are the lowest keys, a fair sample
    found = (
        known.any(axis=1).sum() if whole else known.sum(axis=0).max() * 2.0**64 / profile.keys[-1]
    )
    if count := min(len(rows), round(found)):
        shared = ", or share a text with it" * (len(kinds) > 1 and bool(texts))
        warn(
            f"{'' if whole else 'About '}{count:,} of the {len(rows):,} rows in {source} are also "
            f"in the training data{shared}. Such rows flatter the scores."
        )
    return count
