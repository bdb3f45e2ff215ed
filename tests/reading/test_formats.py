"""JSON, Parquet, ARFF and workbooks are read as their own documentation describes them."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal
from pyarrow import parquet

from classbook import InputError


@pytest.mark.parametrize("orient", ["columns", "index", "records", "split", "table"])
@pytest.mark.parametrize("indent", [0, 2])
def test_each_json_that_pandas_writes(orient, indent, people, write, read):
    index = {"index": False} if orient == "table" else {}
    assert_frame_equal(
        read(write("t.json", people.to_json(orient=orient, indent=indent, **index))), people
    )


def test_json_by_column_may_have_any_index_or_none(people, write, read, train, new):
    named = people.set_axis([f"p{i}" for i in range(60)])
    lists = json.dumps(people.replace(np.nan, None).to_dict("list"))
    wrapped = f'{{"count": 60, "page": {{"results": {people.to_json(orient="records")}}}}}'
    for content in (named.to_json(), named.to_json(orient="index"), lists, wrapped):
        assert_frame_equal(read(write("t.json", content)), people)
    assert len(new(write("t.json", people[:2].to_json()), train(people)).rows) == 2
    assert len(new(write("t.json", people.iloc[0].to_json(indent=1)), train(people)).rows) == 1


@pytest.mark.parametrize("name", ["t.json", "t.jsonl"])
def test_one_record_of_lists_or_objects_is_no_grid(name, write, train, new):
    for record in ({"v": [1, 2, 3]}, {"a": {"x": 1, "y": 2}, "b": {"x": 3, "y": 4}}):
        data = train([record | {"label": label} for label in "pq"])
        assert len(new(write(name, json.dumps(record)), data).rows) == 1


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def test_the_label_of_json_does_not_follow_the_order_of_keys(write, train):
    rows = [{"size": i % 3, "spam": i % 2} for i in range(20)]
    turned = [dict(reversed(row.items())) for row in rows[:10]] + rows[10:]
    assert train(write("t.jsonl", json_lines(rows))).schema.label == "spam"
    for doubtful in (turned, [*rows, rows[0] | {"note": "late"}]):
        with pytest.raises(InputError, match=r"--label.*'spam'"):
            train(write("t.jsonl", json_lines(doubtful)))
    assert (
        train(write("t.jsonl", json_lines({"label": 1} | r for r in turned))).schema.label
        == "label"
    )
    in_order = json_lines({"age": 3, "churn": 1} | row for row in rows)
    with pytest.raises(InputError, match="'spam' may be last by chance"):
        train(write("t.jsonl", in_order))


@pytest.mark.parametrize("partition", ["town", "label"])
def test_a_folder_of_parquet_is_one_table(partition, people, write, read):
    people.to_parquet("parts", partition_cols=[partition])
    write("parts/_SUCCESS", "")
    expected = people.sort_values(partition, kind="stable", ignore_index=True)
    assert_frame_equal(read("parts"), expected)
    write("parts/_delta_log/0.json", "{}")
    with pytest.raises(InputError, match="Delta Lake"):
        read("parts")


def test_parquet_parts_may_differ_in_their_columns(write, read):
    write("parts/year=1/.keep", ""), write("parts/year=2/.keep", "")
    parquet.write_table(pa.table({"x": [1, 2], "y": ["a", "b"]}), "parts/year=1/0.parquet")
    parquet.write_table(pa.table({"x": [0.5], "z": [7], "y": ["a"]}), "parts/year=2/0.parquet")
    rows = read("parts", "y").fillna(0)
    assert rows.to_dict("list") == {
        "year": [1, 1, 2],
        "x": [1, 2, 0.5],
        "z": [0, 0, 7],
        "y": list("aba"),
    }


def test_a_struct_gives_a_column_for_each_field(people, write, read, train, new):
    users = [{"age": row.age, "home": {"town": row.town}} for row in people.itertuples()]
    nested = pd.DataFrame({"user": users, "height": people.height, "label": people.label})
    nested.to_parquet("t.parquet")
    expected = people.rename(columns={"age": "user.age", "town": "user.home.town"})
    for source in ("t.parquet", nested, pl.read_parquet("t.parquet"), nested.to_dict("records")):
        assert_frame_equal(read(source), expected, check_like=True)
    whole = train(nested.astype({"user": "str"}), columns={"user": "text"})
    assert new(nested, whole).rows.user.tolist() == whole.rows.user.tolist()


def test_arff_with_tabs_integers_and_a_pattern_for_dates(write, train):
    write(
        "t.arff",
        "@relation\tr\n@attribute\tn\tINTEGER\n@attribute 'seen on'\tdate\t\"dd/MM/yyyy 'at' HH\"\n"
        "@attribute day date yyyyMMdd\n@attribute note string\n@attribute\tclass\t{a,b}\n@data\n"
        "1.5\t'01/02/2024 at 09'\t20240203\t'x\ty'\ta\n2,\t'03/02/2024 at 15',20240204,z,b\n"
        "3\t?\t20240301\tz\ta\n",
    )
    rows = train("t.arff").rows
    assert rows.n.tolist() == [1.5, 2, 3]
    assert rows["day (days after seen on)"][:2].tolist() == [1 + 15 / 24, 9 / 24]
    assert rows.note.tolist() == ["x\ty", "z", "z"]


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_read_only_if_it_is_named(state, people, write, read):
    with pd.ExcelWriter("t.xlsx", engine="openpyxl") as book:
        people.head(9).to_excel(book, sheet_name="lists", index=False)
        people.to_excel(book, sheet_name="data", index=False)
        book.sheets["lists"].sheet_state, book.book.active = state, 1
    assert (len(read("t.xlsx")), len(read("t.xlsx", sheet="lists"))) == (60, 9)
