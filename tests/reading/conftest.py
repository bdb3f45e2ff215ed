import warnings
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import pytest

from classbook.classify.validation.dates import without_leaking_dates
from classbook.reading.examples import read_all, read_new, read_training
from classbook.reading.options import Reading


@contextmanager
def _collecting():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield (result := SimpleNamespace())
    assert all(issubclass(warning.category, UserWarning) for warning in caught), caught[0].message
    result.said = "\n".join(str(warning.message) for warning in caught)


@pytest.fixture(scope="session")
def train():
    """Return a function that reads training data: its examples, `schema`, and what was `said`."""

    def read(source, label=None, group=None, time=None, keep=(), stream=False, **options):
        with _collecting() as result:
            reading = Reading(**options)
            result.schema, batches = read_training(
                source, label, reading, group, time, keep, stream
            )
            vars(result).update(vars(read_all(batches)))
            y = np.unique(result.labels, return_inverse=True)[1]
            dates = result.rows, y, result.times, result.insisted
            result.schema, findings = without_leaking_dates(result.schema, *dates)
            result.rows = result.schema.select(result.rows)
            for finding in findings:
                finding.warn()
        return result

    return read


@pytest.fixture(scope="session")
def new():
    """Return a function that reads further data for what `train` gave."""

    def read(source, trained, label=None, keep=(), **options):
        rows, kinds = trained.rows, trained.schema.kinds
        categories = {name: set(rows[name]) for name in kinds if kinds[name] == "category"}
        known = list(dict.fromkeys(trained.labels.tolist())), categories
        with _collecting() as result:
            batches = read_new(source, trained.schema, Reading(**options), label, keep, *known)
            vars(result).update(vars(read_all(batches)))
            for doubt in result.doubts:
                warnings.warn(doubt.message, stacklevel=1)
        return result

    return read


@pytest.fixture(scope="session")
def read(train):
    """Return a function that gives training data's typed rows and labels as one DataFrame."""

    def as_frame(*arguments, **options):
        data = train(*arguments, **options)
        return data.rows.reset_index(drop=True).assign(**{data.schema.label: data.labels.tolist()})

    return as_frame
