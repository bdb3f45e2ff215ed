"""A wide table is parsed many columns at a time, and must come out as it would one by one."""

import cProfile
import pstats
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from classbook import InputError
from classbook.reading import options
from classbook.reading.examples import read_all, read_new, read_training
from classbook.reading.options import Reading

CELLS = [
    ["1", "2.5", "-3e2", "", "NA", "-999"],
    ["4", "7"],
    ["1,5", "2", "0,25"],
    ["$4", "5", "(6)"],
    ["3 kg", "4 kg"],
    ["red", "blue", "", "007"],
    ["2024-01-05", "2023-11-30", ""],
    ["1", "2", "3", "4", "5", "1e999"],
    [""],
]


def read(source, reading):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            schema, batches = read_training(source, None, reading)
            rows = read_all(batches).rows
            assert_frame_equal(read_all(read_new(source, schema, reading)).rows, rows)
        except InputError as error:
            return pd.DataFrame(), str(error)
    return rows, (schema, [str(each.message) for each in caught])


@given(
    st.lists(st.sampled_from(CELLS), min_size=10, max_size=14),
    st.sampled_from(["file", "strings", "typed"]),
    st.sampled_from([",", ";"]),
    st.integers(0, 99),
)
def test_it_is_read_as_a_narrow_one_is(tmp_path_factory, columns, form, delimiter, seed):
    rng, path = np.random.default_rng(seed), tmp_path_factory.mktemp("wide") / "t.csv"
    table = pd.DataFrame({f"c{j}": rng.choice(cells, 8) for j, cells in enumerate(columns)})
    table.assign(label=["a", "b"] * 4).to_csv(path, index=False, sep=delimiter)
    types = {"dtype": str} if form == "strings" else {}
    source = path if form == "file" else pd.read_csv(path, sep=delimiter, **types)
    reading = Reading(missing=["-999"], columns={"c0": "category"})
    rows, facts = read(source, reading)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(options, "MIN_WIDE_COLUMNS", 1)
        wide_rows, wide_facts = read(source, reading)
    assert wide_facts == facts
    assert_frame_equal(wide_rows, rows)


def test_a_column_that_holds_its_own_name_is_not_checked_row_by_row():
    n = 1500

    def function_calls(cell):
        table = pd.DataFrame({"MDC": cell, "x": np.arange(n) % 7, "label": np.arange(n) % 2})
        with cProfile.Profile() as profile:
            examples = read_all(read_training(table, None, Reading())[1])
        assert len(examples.rows) == n
        return pstats.Stats(profile).total_calls

    # Taking a row out of a DataFrame costs over a hundred calls.
    assert function_calls("MDC") - function_calls("other") < 50 * n
