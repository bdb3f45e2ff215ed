"""Nothing is lost on the way out: no file, no update, and no character of a label."""

import csv
import io
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import classbook
from classbook.classify.output.tables import as_csv

BAYES = "--model", "bayes"
RED = "\x1b[31mred"


@pytest.fixture
def files(people, cli):
    people.to_csv("t.csv", index=False)
    people.to_csv("test.csv", index=False)
    Path("link.csv").symlink_to("t.csv")
    os.link("t.csv", "hard.csv")
    for name in ("spam/1.txt", "spam/2.txt", "ham/1.txt", "ham/2.txt", "notes.txt"):
        Path("mail", name).parent.mkdir(parents=True, exist_ok=True)
        Path("mail", name).write_text(f"some words about {name}")
    cli("fit", "t.csv", "-o", "m", *BAYES)
    return lambda: {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fit t.csv -o t.csv", "also an input"),
        ("fit t.csv -o link.csv", "also an input"),
        ("fit link.csv -o hard.csv", "also an input"),
        ("fit - -o t.csv", "also an input"),
        ("fit mail -o mail/spam/1.txt", "also an input"),
        ("fit mail --lines -o mail/notes.txt", "also an input"),
        ("predict m t.csv -o m", "also an input"),
        ("predict m - -o t.csv", "also an input"),
        ("predict m t.csv --loss test.csv -o test.csv", "also an input"),
        ("predict m mail -o mail/notes.txt", "also an input"),
        ("evaluate t.csv --errors t.csv", "also an input"),
        ("evaluate m --test - --errors t.csv", "also an input"),
        ("evaluate m --test test.csv --report m", "also an input"),
        ("evaluate t.csv --errors new --report mail/../new", "two outputs"),
        ("evaluate test.csv --errors link.csv --report hard.csv", "two outputs"),
    ],
)
def test_an_output_is_no_input_and_no_other_output(command, message, files, cli, monkeypatch):
    before = files()
    with open("t.csv") as redirected:
        monkeypatch.setattr(sys, "stdin", redirected)
        assert message in cli(*command.split(), status=1).err
    assert files() == before


def test_a_test_file_with_its_labels_apart_is_an_input(files, people):
    with pytest.raises(classbook.InputError, match="also an input"):
        classbook.evaluate("m", test=("test.csv", people.label), errors="test.csv")


def test_a_model_may_be_saved_again_beside_its_class_folders(files, cli):
    for _ in range(2):
        cli("fit", "mail", "-o", "mail/m", *BAYES)
    assert classbook.load("mail/m").classes == ["ham", "spam"]


def test_predictions_may_be_written_again_to_a_hidden_file_among_the_documents(files, cli):
    cli("fit", "mail", "-o", "texts", *BAYES)
    for _ in range(2):
        cli("predict", "texts", "mail", "-o", "mail/.answers.csv")
    assert "spam" in Path("mail/.answers.csv").read_text()


def test_updates_at_once_all_count_and_leave_no_lock(files, people):
    before = files()
    Path("alias").symlink_to("m")

    def update(name):
        classbook.fit("t.csv", output=name, update=True)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(update, ["m", "alias"] * 3))
    assert classbook.load("m").predictor.learner.class_counts.sum() == 7 * len(people)
    assert set(files()) - set(before) == {Path("alias")}


def test_an_update_drops_the_estimate_that_it_outdates(files, cli):
    cli("fit", "t.csv", "--model", "bayes", "--metric", "f1", "-o", "scored")
    assert "Expected accuracy" in cli("explain", "scored").out
    cli("fit", "t.csv", "--update", "-o", "scored")
    assert "Expected accuracy" not in cli("explain", "scored").out


def test_updating_a_missing_model_makes_nothing(files, cli):
    assert "No such file" in cli("fit", "t.csv", "--update", "-o", "gone/m", status=1).err
    assert not Path("gone").exists()


@given(st.lists(st.text('a,"\r\n\t ').map("x".__add__), min_size=1), st.sampled_from(",\t"))
def test_any_cell_comes_back_from_csv(cells, delimiter):
    text = as_csv(pd.DataFrame({"a\rb": cells, "n": 1}), delimiter)
    rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
    assert rows == [["a\rb", "n"], *([cell, "1"] for cell in cells)]
    assert text.endswith("1\n")


@pytest.fixture
def escapes(cli):
    x = np.arange(60) % 20
    labels = np.where(x < 5, RED, "bell\x07\x9b")
    table = {"si\x01ze": x, "note": np.where(x % 2, "a\x02b", "c"), "ki\x1bnd": labels}
    pd.DataFrame(table).to_csv("t.csv", index=False)


def test_control_characters_are_spelt_out_for_a_reader(escapes, cli, pdf_text):
    tree = "--model", "tree", "--metric", "f1"
    runs = [
        cli("evaluate", "t.csv", *tree, "--report", "r.pdf"),
        cli("fit", "t.csv", *tree, "-o", "m"),
        cli("explain", "m"),
    ]
    for text in [*(run.out + run.err for run in runs), pdf_text("r.pdf")]:
        assert r"\x1b[31mred" in text
        assert text.replace("\n", "").isprintable()


def test_predictions_are_exact_unless_they_go_to_a_terminal(escapes, cli, monkeypatch):
    cli("fit", "t.csv", "-o", "m", *BAYES)
    assert cli("predict", "m", "t.csv").out.splitlines()[1] == RED
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert cli("predict", "m", "t.csv").out.splitlines()[1] == r"\x1b[31mred"


def test_json_keeps_a_small_number_exactly(cli, people):
    classbook.fit(people, model="bayes", output="people.model")
    people.assign(dose=3.2e-12).to_parquet("new.parquet")
    cli("predict", "people.model", "new.parquet", "--keep", "dose", "-o", "out.jsonl")
    assert json.loads(Path("out.jsonl").read_text().splitlines()[0])["dose"] == 3.2e-12
