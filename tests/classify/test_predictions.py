"""`predict`, and decisions under a loss matrix."""

import io
import os
import subprocess
import sys
from datetime import date
from decimal import Decimal
from functools import partial
from ipaddress import ip_address
from pathlib import Path
from uuid import UUID

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import classbook
from classbook import progress


@pytest.fixture
def model(people, cli):
    people.to_csv("t.csv", index=False)
    cli("fit", "t.csv", "-o", "m", "--model", "tree")
    return "m"


@pytest.fixture
def decision(cli, write):
    """Return a function that gives the prediction of a model which knows only its priors."""

    def decide(counts, *flags):
        write("t.csv", "x,label\n" + "".join(f"1,{label}\n" * n for label, n in counts.items()))
        cli("fit", "t.csv", "-o", "m", "--model", "bayes")
        return cli("predict", "m", write("new.csv", "x\n1\n"), *flags).out.splitlines()[1]

    return decide


def test_the_output_has_a_row_per_input_row_in_order(model, people, cli):
    table = pd.read_csv(io.StringIO(cli("predict", model, "t.csv", "--probabilities").out))
    assert list(table) == ["prediction", "p(short)", "p(tall)"]
    assert table.prediction.tolist() == people.label.tolist()
    assert_frame_equal(table, classbook.predict(model, "t.csv", probabilities=True))
    cli("predict", model, "t.csv", "-o", "p.dat")
    assert Path("p.dat").read_text() == ", ".join(people.label) + "\n"


def test_columns_are_matched_by_name(model, people, cli):
    people[["town", "height", "age"]].assign(note="x").to_csv("turned.csv", index=False)
    outputs = {cli("predict", model, t, "--probabilities").out for t in ("t.csv", "turned.csv")}
    assert len(outputs) == 1
    people.drop(columns="height").to_csv("short.csv", index=False)
    assert "lacks the column 'height'" in cli("predict", model, "short.csv", status=1).err


def test_the_courses_headerless_files_match_by_position(people, cli):
    people[["age", "height", "label"]].to_csv("train.dat", index=False, header=False)
    people[["age", "height"]].to_csv("test.dat", index=False, header=False)
    cli("fit", "train.dat", "-o", "m", "--model", "tree")
    assert cli("predict", "m", "test.dat").out.split()[1:] == people.label.tolist()


def test_an_unseen_category_counts_as_unknown(kind, people):
    fitted = classbook.fit(people, model=kind)
    unseen, blank = (fitted.predict_proba(people.assign(town=town)) for town in ("Oslo", None))
    assert_frame_equal(unseen, blank)
    assert (unseen.idxmax(axis=1).to_numpy() == people.label).mean() > 0.95


def test_documents_are_named_beside_their_predictions(cli, write):
    for name, text in {"in/A/1": "red", "in/B/1": "blue", "new/x": "Blue!", "new/y": ""}.items():
        write(name, text)
    cli("fit", "in", "-o", "m", "--model", "bayes")
    assert cli("predict", "m", "new").out == "prediction,file\nB,x\nA,y\n"
    write("list.csv", "text\nblue, blue\nred\n")
    assert cli("predict", "m", "list.csv").out == "prediction\nB\nA\n"


def test_the_output_is_utf_8_in_any_locale(people, cli):
    classbook.fit(people, "town", "bayes").save("m")
    people.to_csv("t.csv", index=False)
    command = [sys.executable, "-m", "classbook", "predict", "m", "t.csv", "--probabilities"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert "p(Köln)" in printed.decode()


def test_a_costly_miss_outweighs_its_low_probability(decision, write):
    write("loss.csv", ",well,sick\nsick,1,0\nwell,0,9\n")
    assert decision({"sick": 2, "well": 8}) == "well"
    assert decision({"sick": 2, "well": 8}, "--loss", "loss.csv") == "sick"


def test_the_least_likely_of_three_classes_can_win(decision, write):
    write("loss.csv", "predict;a;b;c\na;0;1;10\nb;1,0;0;10\nc;1;1;0\n")
    assert decision({"a": 5, "b": 3, "c": 2}, "--loss", "loss.csv") == "c"


@pytest.mark.parametrize(("label", "rejected"), [("a", "reject"), ("reject", "(reject)")])
def test_reject_is_distinct_from_every_label(label, rejected, decision):
    assert decision({label: 11, "b": 9}, "--reject-cost", 0.2) == rejected
    assert decision({label: 11, "b": 9}, "--reject-cost", 0.5) == label


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("0,1\n1,0\n", "one column and one row for each"),
        (",short,tall\nshort,0,1\n", "one column and one row for each"),
        (",short,tall\nshort,0,\ntall,1,0\n", "row 2: a loss is blank"),
        (",short,tall\nshort,0,high\ntall,1,0\n", "row 2: 'high'"),
    ],
)
def test_a_faulty_loss_matrix_gets_its_cause(content, message, model, cli, write):
    failure = cli("predict", model, "t.csv", "--loss", write("loss.csv", content), status=1)
    assert message in failure.err


@pytest.mark.parametrize(("label", "cell"), [("=1+1", "'=1+1"), ("@x", "'@x"), ("-1", "-1")])
def test_a_label_stays_text_in_a_spreadsheet(label, cell, decision):
    assert decision({label: 3, "b": 1}) == cell


@pytest.mark.parametrize(
    "index", [range(60), range(59, -1, -1), [f"p{i}" for i in range(60)], [7] * 60]
)
def test_each_row_gets_its_own_answer_under_any_index(index, model, people):
    table, fitted = people.set_axis(index), classbook.load(model)
    table["p"] = fitted.predict_proba(table)["tall"]
    answers = classbook.predict(fitted, table, keep="height", why=True)
    assert ((table.p > 0.5) == (table.label == "tall")).all()
    assert list(answers) == ["height", "prediction", "reason_1", "reason_2", "reason_3"]
    assert answers.prediction.equals(table.label) and answers.height.equals(table.height)


@pytest.mark.parametrize("dtype", ["int64", "Int8", "float64", "bool", "category", "str"])
def test_predictions_take_the_label_columns_type(dtype, people, cli):
    table = people.assign(label=(people.label == "tall").astype(int))
    table.to_csv("t.csv", index=False)
    fitted, table = classbook.fit("t.csv", model="tree"), table.astype({"label": dtype})
    expected = list(map(repr, table.label.tolist()))
    assert list(map(repr, fitted.predict(table).tolist())) == expected
    assert list(map(repr, classbook.predict(fitted, table).prediction.tolist())) == expected
    assert fitted.classes == list(fitted.predict_proba(table)) == ["0", "1"]


def test_a_label_column_that_cannot_hold_the_classes_changes_nothing(model, people):
    answers = classbook.predict(model, people.assign(label=np.nan))
    assert answers.prediction.equals(people.label)


READERS = {
    "csv": lambda path: pd.read_csv(path, dtype=str),
    "csv.gz": lambda path: pd.read_csv(path, dtype=str),
    "tsv": lambda path: pd.read_csv(path, sep="\t", dtype=str),
    "xlsx": lambda path: pd.read_excel(path, engine="calamine", dtype=str),
    "parquet": pd.read_parquet,
    "json": lambda path: pd.read_json(path, dtype=False),
    "jsonl": lambda path: pd.read_json(path, lines=True, dtype=False),
}


@pytest.mark.parametrize("ending", READERS)
def test_a_submission_has_its_ids_as_they_were_written(ending, model, people, cli):
    ids = [f"{i:04}" for i in range(60)]
    people.drop(columns="label").assign(Id=ids).to_csv("new.csv", index=False)
    cli("predict", model, "new.csv", "--keep", "Id", "--as", "Size", "-o", f"p.{ending}")
    table = READERS[ending](f"p.{ending}")
    assert list(table.to_dict("list").items()) == [("Id", ids), ("Size", people.label.tolist())]


def test_kept_text_stays_text_in_a_spreadsheet(model, people):
    notes = ["=1+1", "{=A1}", "#N/A", "https://example.org", "-1e-5"]
    table = people[:5].assign(
        **{"=note": notes, "card": 2**60 + 1, "at": pd.Timestamp(0, tz="UTC")}
    )
    for name in ("p.xlsx", "p.csv"):
        classbook.predict(model, table, keep=["=note", "card", "at"], output=name)
    sheet = openpyxl.load_workbook("p.xlsx").active
    assert [(c.value, c.data_type) for c in sheet["A"]] == [(n, "s") for n in ("=note", *notes)]
    assert (sheet["B2"].value, sheet["C2"].value) == (str(2**60 + 1), "1970-01-01 00:00:00+00:00")
    assert pd.read_csv("p.csv", na_filter=False)["'=note"].tolist() == ["'=1+1", *notes[1:]]


def test_long_work_shows_progress_on_a_terminal_only(model, cli, monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    assert "Predicting" not in cli("predict", model, "t.csv").err
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "Predicting" in cli("predict", model, "t.csv").err


def test_numbers_beside_reject_go_into_parquet(people, cli):
    table = pd.DataFrame({"x": [1.5] * 10 + [5.5] * 10, "label": [0] * 15 + [1] * 5})
    classbook.predict(
        classbook.fit(table, model="tree"), table, reject_cost=0.2, output="p.parquet"
    )
    assert pd.read_parquet("p.parquet").prediction.tolist() == ["0"] * 10 + ["reject"] * 10


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--keep nobody", "no column 'nobody'"),
        ("--keep label --as label", "two columns named 'label'"),
        ("--why --as reason_1", "two columns named 'reason_1'"),
        ("--keep age -o p.dat", "labels only"),
        ("-o p.xls", ".xlsx"),
        ("--encoder x", "encoder"),
    ],
)
def test_an_output_that_cannot_be_made_is_refused(flags, message, model, cli):
    assert message in cli("predict", model, "t.csv", *flags.split(), status=1).err


ID = UUID("f47ac10b-58cc-4372-a567-0e02b2c3d479")


@pytest.mark.parametrize(
    ("kept", "text", "endings"),
    [
        (ID, str(ID), ["csv", "json", "xlsx"]),
        (ID.bytes, ID.hex, ["csv", "json", "xlsx"]),
        (pd.Period("2020-01"), "2020-01", ["csv", "json", "xlsx"]),
        (ip_address("10.0.0.1"), "10.0.0.1", ["csv", "json", "xlsx"]),
        (date(1885, 3, 1), "1885-03-01", ["csv", "xlsx"]),
        (Decimal("12345678901234567.89"), "12345678901234567.89", ["csv", "xlsx"]),
    ],
)
def test_a_kept_cell_that_a_format_cannot_hold_is_written_as_text(
    kept, text, endings, model, people
):
    read_sheet = partial(pd.read_excel, engine="calamine")
    readers = {"csv": pd.read_csv, "xlsx": read_sheet, "json": pd.read_json}
    for ending in endings:
        rows = people[:2].assign(key=[kept, kept])
        classbook.predict(model, rows, keep="key", output=f"out.{ending}")
        assert readers[ending](f"out.{ending}", dtype=str).key.tolist() == [text, text]


def test_a_decimal_that_is_only_padded_with_zeros_stays_a_number_in_a_sheet(model, people):
    rows = people[:1].assign(price=[Decimal("12.500000000000000000")])
    classbook.predict(model, rows, keep="price", output="out.xlsx")
    assert openpyxl.load_workbook("out.xlsx").active["A2"].value == 12.5


def test_a_blank_in_a_list_of_labels_is_no_class(people):
    labels = [np.nan, np.nan, *people.label[2:]]
    fitted = classbook.Classifier(model="bayes").fit(people.drop(columns="label"), labels)
    assert fitted.classes_.tolist() == ["short", "tall"]


def test_a_trees_rules_place_even_a_few_blanks():
    x = np.r_[[np.nan] * 8, np.linspace(-1, 1, 2000)]
    fitted = classbook.fit(pd.DataFrame({"x": x, "label": x > 0}), "label", "tree")
    assert "or blank" in str(classbook.explain(fitted)["rules"])
