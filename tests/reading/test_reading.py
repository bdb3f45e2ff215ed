"""Files as people save them give the clean file's rows, or a message that names the cause."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from classbook import InputError
from classbook.reading import cells, examples
from classbook.reading.documents import words
from classbook.reading.numbers import to_numbers
from classbook.reading.options import MAX_BYTES, MAX_COLUMNS, Reading

BAYES = "--model", "bayes"


def read(source, label=None, **options):
    schema, [(rows, labels)] = examples.read_examples(source, label, Reading(**options))
    return rows.reset_index(drop=True).assign(**{schema.label: labels.tolist()})


SAVED = {
    "tabs": lambda t: t.to_csv(index=False, sep="\t"),
    "decimal commas": lambda t: t.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": lambda t: t.to_csv(index=False, decimal=","),
    "all quoted": lambda t: t.to_csv(index=False, quoting=1),
    "byte-order mark": lambda t: "\ufeff" + t.to_csv(index=False),
    "CRLF": lambda t: t.to_csv(index=False, lineterminator="\r\n"),
    "CR": lambda t: t.to_csv(index=False, lineterminator="\r"),
    "stray spaces": lambda t: t.to_csv(index=False).replace(",", " , ").replace("\n", " \n"),
    "titles": lambda t: "Survey, 2024\nDraft\n\n" + t.to_csv(index=False),
    "padded title": lambda t: "Survey,,,\n,,,\n" + t.to_csv(index=False),
    "empty rows": lambda t: t.to_csv(index=False).replace("\n", "\n\n,,,\n", 9) + "\n\n",
    "trailing commas": lambda t: t.to_csv(index=False).replace("\n", ",\n"),
    "spelt blanks": lambda t: t.to_csv(index=False, na_rep="N/A"),
    "decomposed accents": lambda t: t.to_csv(index=False).replace("ö", "o\u0308"),
}


@pytest.mark.parametrize("style", SAVED)
def test_a_saved_table_reads_as_the_clean_one(style, people, write):
    assert_frame_equal(read(write("t.csv", SAVED[style](people))), people)


def test_workbooks_parquet_and_frames_read_alike(people, tmp_path):
    people.to_excel(tmp_path / "t.xlsx", index=False, startrow=2)
    people.to_parquet(tmp_path / "t.parquet")
    for source in (tmp_path / "t.xlsx", tmp_path / "t.parquet", people):
        assert_frame_equal(read(source), people)


def test_a_table_without_a_header_keeps_its_first_row(people, write):
    rows = read(write("t.dat", people.to_csv(index=False, header=False)))
    assert_frame_equal(rows.set_axis(people.columns, axis=1), people)


def test_chunks_join_without_losing_a_row(people, write, monkeypatch):
    monkeypatch.setattr(cells, "CHUNK_ROWS", 7)
    assert_frame_equal(read(write("t.csv", people.to_csv(index=False))), people)


@given(st.floats(allow_nan=False, allow_infinity=False), st.sampled_from(".,"))
def test_any_number_survives_either_decimal_mark(value, mark):
    assert to_numbers(pd.Series([repr(value).replace(".", mark)]), mark)[0] == value


@pytest.mark.parametrize(
    ("cell", "mark", "value"),
    [("1,234.5", ".", 1234.5), ("1.234,5 €", ",", 1234.5), ("-$3", ".", -3), ("50%", ".", 0.5)],
)
def test_numbers_as_people_type_them(cell, mark, value):
    assert to_numbers(pd.Series([cell]), mark)[0] == value


def test_one_line_says_what_was_read(people, cli, write):
    write("t.csv", "Survey\n" + people.assign(spare="").to_csv(index=False))
    assert cli("fit", "t.csv", "-o", "m", "--label", "label", *BAYES).err.endswith(
        "Read 60 rows from t.csv; columns: 2 number, 1 category; label 'label'; "
        "2 classes: 'short', 'tall'; left out: 1 title row, 'spare' (empty).\n"
    )


def test_another_encoding_needs_its_flag(people, write):
    for encoding in ("cp1252", "utf-16"):
        write("t.csv", people.to_csv(index=False), encoding)
        with pytest.raises(InputError, match="--encoding"):
            read("t.csv")
        assert_frame_equal(read("t.csv", encoding=encoding), people)


def test_a_stray_word_is_reported_with_its_row(people, write):
    people["height"] = people.height.astype(object).mask(people.index == 40, "ask")
    write("t.csv", people.to_csv(index=False))
    with pytest.raises(InputError, match=r"row 42: 'ask'.*'height'.*--missing"):
        read("t.csv")
    assert np.isnan(read("t.csv", missing=["ask"]).height[40])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("x,label\n", "no rows"),
        ("x,x,label\n1,2,a\n", "two columns named 'x'"),
        ("x,y,label\n1,2,a\n1,b\n3,4,a\n", "row 3: it has fewer"),
        ("x,y,label\n1,2,a\n1,2,3,b\n3,4,a\n", "row 3: it has more"),
        ("x,label\n1,a\ninf,a\n3,b\n", "row 3: 'inf'"),
        ('x,label\n1,"a\n2,b\n3,b\n', "quotation mark"),
        ("x\tlabel\n1,234\ta\n2,500\tb\n", "--decimal"),
        ("x,label\n" + "".join(f"{i % 5},{i / 7}\n" for i in range(40)), "looks continuous"),
        ("label\na\nb\n", "no column to learn from"),
    ],
)
def test_a_faulty_table_gets_its_cause(content, message, write):
    with pytest.raises(InputError, match=message):
        read(write("t.csv", content))


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "missing.csv"])
def test_an_unreadable_file_is_named(name, cli, write):
    write(name.replace("missing", "other"), "x,label\n1,a\n")
    assert name in cli("evaluate", name, status=1).err


def test_a_workbook_of_two_sheets_needs_a_choice(people, tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        people.head(9).to_excel(book, sheet_name="old", index=False)
        people.to_excel(book, sheet_name="new", index=False)
    with pytest.raises(InputError, match="--sheet"):
        read(tmp_path / "t.xlsx")
    assert len(read(tmp_path / "t.xlsx", sheet="new")) == 60


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("", range(60)),
        ("n", range(1, 61)),
        ("patient_id", range(9000, 600, -140)),
        ("code", [f"P{i:03}" for i in range(60)]),
    ],
)
def test_an_id_column_is_left_out_with_a_warning(name, values, people, write):
    table = people.sort_values("label", ignore_index=True)
    table.insert(0, name, list(values))
    with pytest.warns(UserWarning, match="looks like an ID"):
        assert list(read(write("t.csv", table.to_csv(index=False)))) == list(people)


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d.%m.%Y %H:%M", "%B %d, %Y", "%d-%b-%y"])
def test_dates_give_features(form, people):
    people.insert(0, "joined", pd.date_range("2024-01-01", periods=60).strftime(form))
    assert read(people)["joined (weekday)"][1] == "Tuesday"


def test_labels_that_look_like_blanks_or_numbers_are_kept(write):
    labels = ["nan", "NA", "None", "01", "1", "1.0"] * 3
    write("t.csv", "x,label\n" + "".join(f"{i % 4},{y}\n" for i, y in enumerate(labels)))
    assert read("t.csv").label.tolist() == labels


def test_a_folder_is_read_in_order_without_its_clutter(write):
    for name in ("b/2.txt", "a/deeper/1.txt", "a/.DS_Store", ".DS_Store", "b/Thumbs.db"):
        write(f"mail/{name}", f"\ufeff{name}")
    assert read("mail").to_numpy().tolist() == [["a/deeper/1.txt", "a"], ["b/2.txt", "b"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [("किताब", ["किताब"]), ("Straße", ["strasse"]), ("plan b", ["plan", "b"])],
)
def test_words_in_any_script(text, expected):
    assert words(text) == expected


@given(st.text(st.characters(max_codepoint=127)))
def test_the_ascii_shortcut_finds_the_same_words(text):
    assert [*words(text), "é"] == words(f"{text} é")


def test_input_past_a_limit_is_refused(write, monkeypatch):
    os.truncate(write("huge.csv", "x,label\n"), MAX_BYTES + 1)  # a hole: it takes no disk
    write("wide.csv", ("1," * MAX_COLUMNS + "a\n") * 2)
    write("many.csv", "x,label\n" + "".join(f"{i % 7},k{i % 1001}\n" for i in range(4004)))
    for name in ("huge.csv", "wide.csv", "many.csv"):
        with pytest.raises(InputError, match="the limit is"):
            read(name)
    Path("huge.csv").unlink()
    monkeypatch.setattr(examples, "MAX_CELLS", 100)
    with pytest.raises(InputError, match="over 100 cells"):
        read("many.csv")
