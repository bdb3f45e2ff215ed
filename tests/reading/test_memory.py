"""A schema remembers its data: how the file was read, and what each column held."""

import json
from dataclasses import asdict
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from classbook import InputError
from classbook.reading.schema import Schema
from classbook.reading.spellings import respell


def stored(data):
    """Return the training as a model file would give it back."""
    text = json.dumps(asdict(data.schema), allow_nan=False)
    return SimpleNamespace(**vars(data) | {"schema": Schema(**json.loads(text))})


@pytest.mark.parametrize(
    ("saving", "options"),
    [
        ({"sep": "~"}, {"delimiter": "~"}),
        ({"na_rep": "-99"}, {"missing": ["-99"]}),
        ({"header": False}, {"header": False}),
        ({"header": ["400", "410", "420", "430"]}, {"header": True}),
    ],
)
def test_new_data_is_read_as_the_training_file_was(saving, options, people, tmp_path, train, new):
    people.to_csv(tmp_path / "t.csv", index=False, **saving)
    data = train(tmp_path / "t.csv", **options)
    again = new(tmp_path / "t.csv", stored(data))
    assert (again.said, len(again.rows)) == ("", 60)
    assert_frame_equal(again.rows, data.rows)


def test_a_flag_or_the_file_itself_overrides_the_memory(people, write, train, new):
    content = "Survey\n" + people.to_csv(index=False, sep=";", decimal=",")
    data = train(write("t.csv", content, "cp1252"), encoding="cp1252", skip_rows=1, delimiter=";")
    again = new(write("new.csv", people.to_csv(index=False)), data, encoding="utf-8")
    assert again.rows.to_numpy().tolist()[:5] == data.rows.to_numpy().tolist()[:5]


def test_titles_that_took_a_flag_are_found_by_the_names_below_them(people, write, train, new):
    write("t.csv", "a,b,c,d\ne,f,g,h\n" + people.to_csv(index=False))
    data = train("t.csv", skip_rows=2)
    assert_frame_equal(new("t.csv", data).rows, data.rows)


def test_rows_that_are_skipped_as_in_training_are_named(people, write, train, new):
    write("t.csv", "a,b,c,d\n" + people.to_csv(index=False, header=False))
    assert "row 1: skipped, as in training" in new("t.csv", train("t.csv", skip_rows=1)).said


def test_what_one_row_leaves_open_is_settled_by_training(write, train, new):
    data = train(
        write("t.tsv", "x\tat\tlabel\n1,5\t25/03/2024\ta\n2,5\t01/01/2024\tb\n"),
        columns={"at": "date"},
    )
    rows = new(write("new.tsv", "x\tat\n1,234\t01/02/2024\n"), stored(data)).rows
    assert rows.drop(columns="at").to_numpy().tolist() == [[1.234, "Feb", "Thursday"]]
    with pytest.raises(InputError, match="--date-order"):
        new(write("new.tsv", "x\tat\n1\t02/25/2024\n"), data)


@pytest.mark.parametrize(
    ("known", "spelt"),
    [
        (["Gold", "Basic"], ["GOLD", "basic "]),
        (["São Paulo", "New York"], ["SAO PAULO", "new_york"]),
        ([True, False], [1, 0]),
        ([True, False], ["Yes", "No"]),
        (["yes", "no"], [True, False]),
        (["11", "014"], ["11.0", "14.0"]),
        ([11, 14], [11.0, 14.0]),
    ],
)
def test_another_spelling_of_a_category_is_matched(known, spelt, train, new):
    data = train(pd.DataFrame({"x": known * 2, "label": list("abab")}), columns={"x": "category"})
    again = new(pd.DataFrame({"x": spelt}), stored(data))
    assert (again.rows.x.tolist(), again.said) == (data.rows.x.tolist()[:2], "")


def test_true_and_false_stand_for_a_column_of_ones_and_zeros(write, train, new):
    data = train(pd.DataFrame({"x": [1, 0] * 2, "label": list("abab")}))
    assert new(write("t.csv", "x\nTRUE\nno\n"), data).rows.x.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("value", "known"),
    [("AB", ["ab", "Ab"]), ("A", ["A+", "A-"]), ("0", ["M", "F"]), ("1.5", ["15"]), ("1", ["-1"])],
)
def test_a_spelling_that_fits_two_values_or_none_stays_unknown(value, known):
    assert respell([value], known) == {}


@pytest.mark.parametrize(
    ("classes", "given", "expected"),
    [
        (["<=50K", ">50K"], ["<=50K.", "other"], ["<=50K", "other"]),
        (["0", "1"], [1, 2], ["1", "2"]),
        ([0, 1], ["1.0", "2"], [1, 2]),
        ([False, True], ["1", "0"], [True, False]),
    ],
)
def test_new_labels_take_the_spelling_and_type_of_the_classes(classes, given, expected, train, new):
    data = train(pd.DataFrame({"x": [1, 2], "label": classes}))
    labels = new(pd.DataFrame({"x": [1, 2], "label": given}), stored(data), label=True).labels
    assert repr(labels.tolist()) == repr(expected)


def test_the_type_of_a_frames_label_column_is_reported(write, train, new):
    data = train(write("t.csv", "x,label\n5,0\n7,1\n"))
    assert new(pd.read_csv("t.csv"), data).label_dtype == np.int64
    assert new("t.csv", data).label_dtype is None
