"""Files as people save them give the clean file's rows, or a message that names the cause."""

import bz2
import gzip
import io
import lzma
import os
import pickle
import sys
import tarfile
import zipfile
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import classbook
from classbook import InputError
from classbook.reading import cells, examples, streams
from classbook.reading.options import MAX_BYTES, MAX_COLUMNS, NO_HINTS, Reading

BAYES = "--model", "bayes"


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
    "comments": lambda t: "# Survey\n# Lyon, May, 2024\n" + t.to_csv(index=False),
    "padded title": lambda t: "Survey,,,\n,,,\n" + t.to_csv(index=False),
    "empty rows": lambda t: t.to_csv(index=False).replace("\n", "\n\n,,,\n", 9) + "\n\n",
    "trailing commas": lambda t: t.to_csv(index=False).replace("\n", ",\n"),
    "spelt blanks": lambda t: t.to_csv(index=False, na_rep="N/A"),
    "decomposed accents": lambda t: t.to_csv(index=False).replace("ö", "o\u0308"),
}


@pytest.mark.parametrize("style", SAVED)
def test_a_saved_table_reads_as_the_clean_one(style, people, write, read):
    assert_frame_equal(read(write("t.csv", SAVED[style](people))), people)


def test_workbooks_parquet_and_frames_read_alike(people, tmp_path, read):
    people.to_excel(tmp_path / "t.xlsx", index=False, startrow=2)
    people.to_parquet(tmp_path / "t.parquet")
    for source in (tmp_path / "t.xlsx", tmp_path / "t.parquet", people):
        assert_frame_equal(read(source), people)


def test_a_table_without_a_header_keeps_its_first_row(people, write, read):
    rows = read(write("t.dat", people.to_csv(index=False, header=False)))
    assert_frame_equal(rows.set_axis(people.columns, axis=1), people)


def test_chunks_join_without_losing_a_row(people, write, monkeypatch, read):
    monkeypatch.setattr(cells, "CHUNK_ROWS", 7)
    assert_frame_equal(read(write("t.csv", people.to_csv(index=False))), people)


def test_one_line_says_what_was_read(people, cli, write):
    write("t.csv", "Survey\n" + people.assign(spare="").to_csv(index=False))
    assert cli("fit", "t.csv", "-o", "m", "--label", "label", *BAYES).err.startswith(
        "Read 60 rows from t.csv; columns: 2 number, 1 category; label 'label'; "
        "2 classes: 'short', 'tall'; left out: 1 title row, 'spare' (empty).\n"
    )


def test_another_encoding_needs_its_flag(people, write, read):
    write("t.csv", people.to_csv(index=False), "cp1252")
    with pytest.raises(InputError, match="--encoding"):
        read("t.csv")
    assert_frame_equal(read("t.csv", encoding="cp1252"), people)


@pytest.mark.parametrize("name", ["t.txt", "t.xls"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_settles_the_encoding(name, encoding, people, write, read):
    write(name, "\ufeff" + people.to_csv(index=False, sep="\t"), encoding)
    assert_frame_equal(read(name), people)
    assert_frame_equal(read(name, encoding="cp1252"), people)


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
def test_a_faulty_table_gets_its_cause(content, message, write, read):
    with pytest.raises(InputError, match=message):
        read(write("t.csv", content))


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "missing.csv"])
def test_an_unreadable_file_is_named(name, cli, write):
    write(name.replace("missing", "other"), "x,label\n1,a\n")
    assert name in cli("evaluate", name, status=1).err


def test_a_workbook_of_two_sheets_needs_a_choice(people, tmp_path, read):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        people.head(9).to_excel(book, sheet_name="old", index=False)
        people.to_excel(book, sheet_name="new", index=False)
    with pytest.raises(InputError, match="--sheet"):
        read(tmp_path / "t.xlsx")
    assert len(read(tmp_path / "t.xlsx", sheet="new")) == 60


def test_a_folder_is_read_in_order_without_its_clutter(write, read):
    for name in ("b/2.txt", "a/deeper/1.txt", "a/.DS_Store", ".DS_Store", "b/Thumbs.db"):
        write(f"mail/{name}", f"\ufeff{name}")
    assert read("mail").to_numpy().tolist() == [["a/deeper/1.txt", "a"], ["b/2.txt", "b"]]


def test_input_past_a_limit_is_refused(write, monkeypatch, read):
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


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress])
def test_a_packed_file_past_the_limit_is_refused_before_it_is_parsed(
    pack, write, monkeypatch, read
):
    monkeypatch.setattr("classbook.reading.options.MAX_BYTES", 3 * streams.BLOCK_SIZE)
    # The parser would stop at the first byte, which is not UTF-8.
    Path(write("t.csv", "")).write_bytes(pack(b"\xff,label\n" + b"1,a\n" * streams.BLOCK_SIZE))
    with pytest.raises(InputError, match="the limit is"):
        read("t.csv")


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def csv_bytes(table):
    return table.to_csv(index=False).encode()


def json_lines(table):
    return table.to_json(orient="records", lines=True).encode()


def arff_bytes(table):
    header = (
        "% A survey\n@RELATION people\n@attribute age numeric\n@attribute 'height' REAL\n"
        "@attribute town {Köln, Lyon, 'New York'}\n@attribute label {short,tall}\n\n@data\n"
    )
    rows = table.to_csv(index=False, header=False, na_rep="?").replace("New York", "'New York'")
    return (header + rows).encode()


FORMATS = {
    "t.csv.gz": lambda t: gzip.compress(csv_bytes(t)),
    "t.csv.bz2": lambda t: bz2.compress(csv_bytes(t)),
    "quick.csv.bz2": lambda t: bz2.compress(csv_bytes(t), compresslevel=1),
    "t.csv.xz": lambda t: lzma.compress(csv_bytes(t)),
    "t.zip": lambda t: zipped({"data/t.csv": csv_bytes(t), "__MACOSX/._t.csv": "x"}),
    "t.jsonl": json_lines,
    "t.jsonl.gz": lambda t: gzip.compress(json_lines(t)),
    "t.json": lambda t: t.to_json(orient="records", indent=1).encode(),
    "t.arff": arff_bytes,
    "t.parquet": lambda t: t.to_parquet(),
}


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_reads_from_a_file_and_from_standard_input(
    name, people, tmp_path, monkeypatch, read
):
    (tmp_path / name).write_bytes(content := FORMATS[name](people))
    assert_frame_equal(read(tmp_path / name), people)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert_frame_equal(read("-"), people)


@pytest.mark.parametrize("name", [name for name in FORMATS if name != "t.arff"])
def test_a_file_that_is_cut_short_is_named(name, people, tmp_path, read):
    (tmp_path / name).write_bytes(FORMATS[name](people)[:-30])
    with pytest.raises(InputError, match=rf"{name}.* (damaged|not JSON)"):
        read(tmp_path / name)


def tar_bytes():
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("t.csv"))
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.sav", b"$FL2", "SPSS"),
        ("t.csv", b"%PDF-1.7", "a PDF"),
        ("t.data", b"MATLAB 5.0 MAT-file", "MATLAB"),
        ("t.txt", b"__label__spam Win now\n", "fastText"),
        ("t.xls", b"<html><table>", "HTML"),
        ("t.data", pickle.dumps([1]), "a pickle"),
        ("t.tgz", tar_bytes(), "tar"),
        ("t.txt", b"1 1:0.5 2:1 7:3\n", "LIBSVM"),
        ("t.zip", zipped({"train.csv": "a", "test.csv": "b"}), "'test.csv', 'train.csv'"),
        ("t.json", b'{"x": 1,\n"y": }', "not JSON Lines"),
        ("t.jsonl", b'{"x": 1}\n3\n', "row 2"),
        ("t.arff", b"@relation r\n@attribute x {a}\n@data\nb\n", "not valid ARFF.*line 4"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_format_that_is_not_read_is_named(name, content, message, tmp_path, read):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read(tmp_path / name)


def test_json_may_nest_lack_keys_and_hold_long_ids(write, train):
    write(
        "t.jsonl",
        '{"id": 9007199254740993, "user": {"age": 30}, "vip": true, "label": 1}\n\n'
        '{"label": 0, "user": {"age": 41.5}, "id": null}\n',
    )
    data = train("t.jsonl", keep=["id"])
    assert data.rows["user.age"].to_dict() == {1: 30, 3: 41.5}
    assert (data.kept.id[1], data.labels.tolist()) == ("9007199254740993", ["1", "0"])


def test_arff_has_strings_dates_nominal_numbers_and_sparse_rows(write, train):
    write(
        "t.arff",
        "@relation r\n@attribute text string\n@attribute 'day of' date \"yyyy-MM-dd\"\n"
        "@attribute code {1,2}\n@attribute x numeric\n@attribute class {a,b}\n@data\n"
        "'hi, it\\'s me',2024-01-01,2,5,a\n{0 bye, 1 2024-01-02, 4 b}\n",
    )
    rows = train("t.arff", columns={"day of": "date"}).rows
    assert rows.drop(columns="day of").to_numpy().tolist() == [
        ["hi, it's me", "Jan", "Monday", "2", 5],
        ["bye", "Jan", "Tuesday", "1", 0],
    ]


def test_a_zip_of_folders_reads_as_the_folders(tmp_path, read):
    (tmp_path / "t.zip").write_bytes(zipped({"mail/a-b/2.txt": "two", "mail/a/1.txt": "one"}))
    assert read(tmp_path / "t.zip").to_numpy().tolist() == [["one", "a"], ["two", "a-b"]]


def test_a_file_per_class_may_hold_a_document_per_line(write, train):
    write("lines/good.txt", "fine, thanks\r\nlovely\r\n")
    write("lines/bad.txt", "awful")
    data = train("lines", lines=True)
    assert data.rows.text.to_dict() == {
        "bad.txt:1": "awful",
        "good.txt:1": "fine, thanks",
        "good.txt:2": "lovely",
    }
    assert data.labels.tolist() == ["bad", "good", "good"]


def test_a_merged_cell_counts_for_each_of_its_rows(people, tmp_path, read):
    people["town"] = np.repeat(["Köln", "Lyon", "Oslo"] * 2, 10)
    people.to_excel(tmp_path / "t.xlsx", index=False, startrow=2, startcol=1)
    sheet = (book := openpyxl.load_workbook(tmp_path / "t.xlsx")).active
    sheet["B1"] = "Survey"
    for cells_range in ("B1:E1", *(f"D{top}:D{top + 9}" for top in range(4, 64, 10))):
        sheet.merge_cells(cells_range)
    book.save(tmp_path / "t.xlsx")
    assert_frame_equal(read(tmp_path / "t.xlsx")[list(people)], people)


@given(st.lists(st.lists(st.text('a1 ,;"\n\t', max_size=4), min_size=2, max_size=2), min_size=1))
def test_any_cells_come_back_with_or_without_quotes(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "cells.csv"
    pd.DataFrame(rows, columns=["x", "y"]).to_csv(path, index=False)
    with ExitStack() as stack:
        stream = streams.open_stream(path, stack)
        [grid] = cells.split_cells(stream, Reading(delimiter=",", quotes=True), NO_HINTS).grids
    assert grid.frame("xy")[1:].to_numpy().tolist() == [[c.strip() for c in row] for row in rows]


def test_a_late_long_row_or_a_huge_cell_gets_its_true_cause(write, monkeypatch, read):
    with pytest.raises(InputError, match="row 302: it has more cells"):
        read(write("t.csv", "x,label\n" + "1,a\n" * 300 + "1,a,,b\n"))
    monkeypatch.setattr(streams, "BLOCK_SIZE", 100)
    monkeypatch.setattr(streams, "MAX_DOCUMENT_BYTES", 2**20)
    with pytest.raises(InputError, match="a cell or line over 1 MB"):
        read(write("t.csv", "text,label\n" + "x" * 2**21 + ",a\n"))


def test_a_file_padded_with_nul_bytes_is_refused_unread(write, read):
    os.truncate(write("t.csv", "x,label\n" + "1,a\n" * 300), int(3.5 * 2**30))
    with pytest.raises(InputError, match="NUL bytes"):
        read("t.csv")
    Path("t.csv").unlink()


def test_polars_frames_and_records_read_as_pandas_does(people, read):
    frame = pl.from_pandas(people).with_columns(pl.col("town").cast(pl.Categorical))
    for source in (frame, people.to_dict("records"), people.to_dict("list")):
        assert_frame_equal(read(source), people)


@pytest.mark.parametrize("wrap", [list, np.array, pd.Series, pl.Series])
def test_labels_and_texts_may_be_any_sequence(wrap, train):
    data = train(wrap(["red", "blue", "red"]), wrap([1, 0, 1]))
    assert (list(data.schema.kinds.values()), data.labels.tolist()) == (["text"], [1, 0, 1])


def test_an_array_and_its_labels(train, new):
    X = np.array([[1.5, 7], [2.5, 3], [0.5, 7]])
    data = train(X, np.array([["a"], ["b"], ["a"]]))
    assert data.rows.to_numpy().tolist() == new(X.tolist(), data).rows.to_numpy().tolist()
    assert new(X, data, label=["b", "b", "a"]).labels.tolist() == ["b", "b", "a"]
    with pytest.raises(InputError, match=r"3 rows.*\(2, 1\)"):
        train(X, ["a", "b"])
    with pytest.raises(InputError, match="4 columns, and the model needs 2"):
        new(np.ones((2, 4)), data)


def test_a_frame_that_holds_its_labels_does_not_learn_from_them(people, train):
    assert list(train(people, people.label).rows) == ["age", "height", "town"]


@pytest.mark.parametrize("label", [0, 1])
def test_a_whole_number_names_a_frames_column(label, train):
    frame = pd.DataFrame([["a", "x", 1.5], ["b", "y", 2.5]])
    assert train(frame, label).labels.tolist() == frame[label].tolist()


@pytest.mark.parametrize("heading", ["MATLAB 1", "__label__"])
def test_a_first_heading_may_start_as_another_format_does(heading, tmp_path):
    rows = "".join(f"{n % 7},{'ab'[n % 2]}\n" for n in range(20))
    (tmp_path / "t.csv").write_text(f"{heading},grade\n{rows}")
    assert classbook.evaluate(tmp_path / "t.csv", model="bayes", independent=True)["scored"] == 20
