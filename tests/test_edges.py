"""Every cap, sample and chunk size has edges: a row or two from it, or from a multiple of it.

Real edges lie at up to millions of rows. So each large whole-number constant that a table passes
on its way is found, and brought down to twenty or fewer. A new cap is covered at once.
"""

import pkgutil
from contextlib import contextmanager
from functools import cache
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import classbook
from classbook.classify.options import MODELS, ONLINE
from classbook.reading import options

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

ROOMS = ("reading", "fast", "search", "classify")
LARGE = 100
# Facts of a format or a calendar, what is compiled into a kernel, and limits that refuse stay.
NO_SIZES = ("SHEET_", "CELL_", "HOUR", "DAY", "GRID", "MAX_PAIRED_LENGTH", "MISSING", "LEHMER")
REFUSING = {name for name in vars(options) if name.startswith("MAX_")}
REFUSING |= {"MAX_WIDE_CELLS", "MAX_SPARSE_CELLS", "MAX_LENGTH", "MAX_ZONED_SECONDS"}
WRITERS = {
    "csv": lambda table, path: table.to_csv(path, index=False),
    "jsonl": lambda table, path: table.to_json(path, orient="records", lines=True),
    "parquet": lambda table, path: table.to_parquet(path),
}


@pytest.fixture(scope="module")
def sizes():
    rooms = [import_module(f"classbook.{room}") for room in ROOMS]
    found = [
        each.name for r in rooms for each in pkgutil.walk_packages(r.__path__, f"{r.__name__}.")
    ]
    return [
        f"{module.__name__}.{name}"
        for module in map(import_module, set(found) - {"classbook.fast.tree"})
        for name, value in vars(module).items()
        if type(value) is int and value >= LARGE and not name.startswith(NO_SIZES)
        if name not in REFUSING
    ]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("edges")


@contextmanager
def shrunk(sizes, size):
    with pytest.MonkeyPatch.context() as patch:
        for name in sizes:
            patch.setattr(name, size)
        yield


def orders(n, text):
    """Return n rows, whose label follows from the amount and from a word of the message."""
    rng, late = np.random.default_rng(n), np.arange(n) % 3 == 1
    words = rng.choice(["box", "van", "door", "road", "note", "call", "day", "desk"], (n, 6))
    table = pd.DataFrame(
        {
            "amount": (10 * late + rng.random(n)).round(3),
            "depot": rng.choice(["north", "south", "west"], n),
            "message": [" ".join(row) for row in np.c_[words, np.where(late, "sorry", "thanks")]],
            "label": np.where(late, "late", "fine"),
        }
    )
    return table if text else table.drop(columns="message")


def test_the_sizes_are_found(sizes):
    names = {name.rpartition(".")[2] for name in sizes}
    assert {"WATCHED_ROWS", "CHUNK_ROWS", "BLOCK_ROWS", "BATCH_ROWS"} <= names
    assert {"MAX_MIX_CELLS", "MAX_KERNEL_ROWS", "MAX_ROWS"} <= names


def rows_near(size, most):
    """A multiple of the size, give or take two."""
    return st.builds(lambda k, beyond: k * size + beyond, st.integers(1, most), st.integers(-2, 2))


def saved(table, ending, folder):
    WRITERS[ending](table, path := folder / f"orders.{ending}")
    return path


@cache
def trained(kind):
    return classbook.fit(orders(30, text=True), model=kind)


@given(st.sampled_from(MODELS), st.integers(4, 9), st.sampled_from(list(WRITERS)), st.data())
@settings(max_examples=20)
def test_rows_get_the_same_answers_at_every_edge(sizes, folder, kind, size, ending, data):
    model, table = trained(kind), orders(data.draw(rows_near(size, most=size + 2)), text=True)
    whole, path = model.predict_proba(table), saved(table, ending, folder)
    with shrunk(sizes, size):
        assert_allclose(model.predict_proba(path), whole, atol=1e-6)
        assert_allclose(model.predict_proba(table), whole, atol=1e-6)


@given(st.sampled_from(MODELS), st.booleans(), st.integers(12, 20), st.data())
@settings(max_examples=10)
def test_every_command_works_at_every_edge(sizes, folder, kind, text, size, data):
    old, new = (orders(data.draw(rows_near(size, most)), text) for most in (4, 2))
    with shrunk(sizes, size):
        model = classbook.fit(saved(old, "csv", folder), model=kind)
        predicted = classbook.predict(model, new, why=True).prediction
        assert classbook.evaluate(model, test=new)["accuracy"] == np.mean(predicted == new.label)
        assert np.mean(model.predict(old) == old.label) > 0.6
        if kind in ONLINE:
            assert model.update(new).predictor.learner.class_counts.sum() == len(old) + len(new)


@pytest.mark.parametrize("n", [599, 898, 1199, 100_000])
def test_a_text_model_takes_any_number_of_rows(n):
    model, rows = classbook.fit(orders(60, text=True), model="bayes"), orders(n, text=True)
    assert classbook.evaluate(model, test=rows)["scored"] == len(model.predict(rows)) == n
    assert model.update(rows).predictor.learner.class_counts.sum() == 60 + n
