"""Files as people really have them, from the command to the answer. None may be silently wrong."""

import io
import json
import re
from datetime import timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest

import classbook

TREE, BAYES = ("--model", "tree"), ("--model", "bayes")
SALES = "shop,units,label\n" + "".join(f"{'ab'[i % 2]},{i % 7},{'xy'[i % 2]}\n" for i in range(30))


@pytest.fixture
def predict(cli):
    """Return a function that gives the model m's predictions for a file, and what was said."""

    def run(name, *flags):
        printed = cli("predict", "m", name, *flags)
        return pd.read_csv(io.StringIO(printed.out), dtype=str).prediction.tolist(), printed.err

    return run


@pytest.fixture
def accuracy(cli):
    """Return a function that gives a table's estimated accuracy, and what was said."""

    def run(table, *flags):
        table.to_csv("t.csv", index=False)
        printed = cli("evaluate", "t.csv", "--json", *flags)
        return json.loads(printed.out)["accuracy"], printed.err

    return run


@pytest.fixture
def text_model(cli):
    texts = {"text": ["the pills are cheap", "see you at lunch"] * 5, "label": ["spam", "ham"] * 5}
    return classbook.fit(pd.DataFrame(texts), model="bayes", output="m")


def test_an_empty_text_and_a_row_of_commas_are_predicted(text_model, predict, cli, write):
    assert text_model.predict(["pills", "", "lunch"]).tolist() == ["spam", "ham", "ham"]
    assert predict(write("new.csv", "text\npills\n\nlunch\n"))[0] == ["spam", "ham", "ham"]
    cli("fit", write("t.csv", SALES), "-o", "m", *TREE)
    first, _, last = predict(write("new.csv", "shop,units\nb,1\n,\na,2\n"))[0]
    assert (first, last) == ("y", "x")


def test_stray_quotes_swallow_no_rows(text_model, predict, cli, write):
    rows = 'id\ttext\n1\t"pills\n2\tlunch\n3\tpills\n4\tlunch at 40"\n'
    assert "row 2: a quotation mark" in cli("predict", "m", write("new.tsv", rows), status=1).err
    assert predict("new.tsv", "--no-quotes")[0] == ["spam", "ham"] * 2


@pytest.mark.parametrize("lines", ["the pills\nat lunch\n", "hi, pills\nhi, lunch\n"])
def test_each_line_of_a_txt_file_is_a_document(lines, text_model, predict, write):
    assert predict(write("new.txt", lines * 2))[0] == ["spam", "ham"] * 2


@pytest.mark.parametrize(
    ("content", "row"),
    [
        (SALES + "Total,85,\n", 32),
        (SALES.replace("\n", "\n(name),(boxes),(class)\n", 1), 2),
        (SALES + SALES, 32),
    ],
    ids=["totals", "units", "second header"],
)
def test_a_row_that_is_no_data_is_named_and_shifts_nothing(content, row, cli, write):
    assert f"row {row}" in cli("fit", write("t.csv", content), "-o", "m", *TREE).err
    assert classbook.load("m").classes == ["x", "y"]
    printed = cli("predict", "m", "t.csv", "--keep", "label")
    answers = pd.read_csv(io.StringIO(printed.out))
    assert f"row {row}" in printed.err
    assert len(answers) == content.count("\n") - 1
    assert (answers.prediction == answers.label).drop(row - 2).all()


@pytest.mark.parametrize(
    ("trained", "asked"),
    [("Gold Basic", "GOLD BASIC"), ("True False", "1 0"), ("11 12 13 14", "11.0 12.0 13.0 14.0")],
)
def test_another_spelling_of_a_category_is_matched(trained, asked, predict, cli, write):
    labels = list("abcd"[: len(trained.split())])
    rows = "".join(f"{cell},{label}\n" for cell, label in zip(trained.split(), labels, strict=True))
    write("t.csv", "tier,label\n" + rows * 5)
    cli("fit", "t.csv", "-o", "m", "--column", "tier=category", *TREE)
    assert predict(write("new.csv", "\n".join(["tier", *asked.split()])))[0] == labels


@pytest.mark.parametrize("town", [None, "Oslo"])
def test_a_column_that_became_blank_or_unknown_is_named(town, people, predict):
    classbook.fit(people, model="bayes", output="m")
    people.assign(town=town).to_csv("new.csv", index=False)
    assert re.search("warning: .*'town'", predict("new.csv")[1])


@pytest.mark.parametrize(("usual", "odd"), [("<=50K", "<=50K."), ("stay", "Stay "), ("a", "lone")])
def test_a_doubtful_class_is_named(usual, odd, people, accuracy):
    labels = [odd, *([usual, "other"] * 30)[1:]]
    assert re.search(
        f"warning: .*'{odd.strip()}'", accuracy(people.assign(label=labels), *BAYES)[1]
    )


def test_an_id_with_a_repeat_does_not_leak_a_sorted_label(accuracy):
    ids = np.r_[1000, 1000, 1002:1200]
    noise = np.random.default_rng(0).random(200)
    table = pd.DataFrame({"visit_id": ids, "noise": noise, "label": np.repeat(["a", "b"], 100)})
    score, said = accuracy(table, *BAYES)
    assert score < 0.62
    assert re.search("warning: .*'visit_id'", said)


def test_a_patients_visits_do_not_vouch_for_each_other(accuracy):
    rng, patient = np.random.default_rng(0), np.arange(300) // 3
    table = pd.DataFrame(rng.normal(size=(100, 4))[patient] + rng.normal(0, 0.01, (300, 4)))
    table = table.add_prefix("x").assign(
        patient_id=patient, label=rng.integers(2, size=100)[patient]
    )
    score, said = accuracy(table, "--model", "boost")
    assert score < 0.62
    assert re.search("warning: .*'patient_id'", said)
    assert accuracy(table, "--model", "boost", "--independent")[0] > 0.75
    assert accuracy(table, "--model", "boost", "--group", "patient_id")[0] < 0.62


def test_a_sorted_column_that_decides_the_label_is_used(accuracy):
    salary = np.sort(np.random.default_rng(0).choice(np.arange(20_000, 90_000), 200, replace=False))
    table = pd.DataFrame({"salary": salary, "desk": salary % 3, "label": salary > 50_000})
    assert accuracy(table, *TREE)[0] > 0.95


def amounts_with(odd):
    amounts = np.random.default_rng(0).permutation(100) * 7.5
    return pd.DataFrame({"amount": [*odd, *amounts[len(odd) :]], "desk": 1, "big": amounts > 300})


def test_stray_words_among_numbers_are_named(cli):
    amounts_with(["ask", "tbc", "soon", "none yet", "oops", "later"]).to_csv("t.csv", index=False)
    assert "row 2: 'ask'" in cli("evaluate", "t.csv", *TREE, status=1).err


def test_a_spreadsheets_error_does_not_cost_its_column(accuracy):
    assert accuracy(amounts_with(["#DIV/0!"]), *TREE)[0] > 0.95


def test_amounts_in_brackets_are_negative(predict, cli, write):
    rows = "".join(f"({400 + i}),loss\n{400 + i},gain\n" for i in range(50))
    cli("fit", write("t.csv", "amount,label\n" + rows), "-o", "m", *TREE)
    assert predict(write("new.csv", "amount\n-432\n432\n(7000)\n"))[0] == ["loss", "gain", "loss"]


def test_a_merged_cell_counts_for_all_its_rows(predict, cli):
    book = openpyxl.Workbook()
    book.active.append(["region", "units", "label"])
    for block, region in enumerate(["north", "south", "east"]):
        for i in range(10):
            book.active.append([region, i % 3, f"team {block}"])
        book.active.merge_cells(f"A{2 + 10 * block}:A{11 + 10 * block}")
    book.save("t.xlsx")
    cli("fit", "t.xlsx", "-o", "m", *TREE)
    assert predict("t.xlsx")[0] == [f"team {i // 10}" for i in range(30)]


@pytest.mark.parametrize("spell", [lambda wait: wait, str], ids=["typed", "text"])
def test_durations_are_numbers(spell):
    def waits(minutes):
        return pd.DataFrame({"wait": [spell(timedelta(minutes=float(m))) for m in minutes]})

    minutes = np.random.default_rng(0).permutation(120)
    model = classbook.fit(waits(minutes), np.where(minutes > 45, "late", "ok"), "tree")
    answers = classbook.predict(model, waits([1.5, 33, 90, 117]), why=True)
    assert answers.prediction.tolist() == ["ok", "ok", "late", "late"]
    assert answers.reason_1[2].startswith("wait = 1:30:00")


@pytest.mark.parametrize("label", [0, 1])
def test_a_frames_numbered_column_is_found_by_its_name(label):
    table = pd.DataFrame([["a", "p", "x"], ["b", "q", "y"]] * 5)
    assert classbook.fit(table, label, "bayes").classes == sorted(set(table[label]))


def test_a_long_row_is_not_blamed_on_a_quotation_mark(cli, write):
    content = SALES + "a,1,x\n" * 300 + "a,1,x,extra\n"
    said = cli("fit", write("t.csv", content), "-o", "m", *TREE, status=1).err
    assert "row 332" in said and "quot" not in said


def days_after(start, days):
    return (pd.Timestamp(start) + pd.to_timedelta(days, "D")).strftime("%Y-%m-%d")


def test_a_birth_date_may_decide_the_label(kind, accuracy):
    born = days_after("1950", np.random.default_rng(0).integers(55 * 365, size=300))
    table = pd.DataFrame({"born": born, "label": np.where(born < "1975", "old", "young")})
    assert accuracy(table, "--model", kind)[0] > 0.85


@pytest.mark.parametrize("flags", [(), ("--time", "ordered")])
def test_the_days_between_two_dates_may_decide_the_label(flags, accuracy, cli):
    rng = np.random.default_rng(0)
    day, wait = rng.integers(900, size=300), rng.integers(21, size=300)
    table = pd.DataFrame(
        {"ordered": days_after("2022", day), "shipped": days_after("2022", day + wait)}
    )
    assert accuracy(table.assign(label=wait > 10), *TREE, *flags)[0] > 0.85
    cli("fit", "t.csv", "-o", "m", *TREE, *flags)
    assert {c["name"] for c in classbook.explain("m")["columns"]} == {"ordered", "shipped"}
    assert (
        classbook.predict("m", table, why=True)
        .reason_1[0]
        .startswith("shipped (days after ordered) = ")
    )


@pytest.mark.parametrize("kind", ["best", "bayes"])
def test_a_word_in_a_url_may_decide_the_label(kind, accuracy):
    pages = np.random.default_rng(0).choice(["login", "news", "about", "login"], 200)
    urls = [f"https://site{i}.example/{page}?n={i * 7}" for i, page in enumerate(pages)]
    assert (
        accuracy(pd.DataFrame({"url": urls, "label": pages == "login"}), "--model", kind)[0] > 0.97
    )
