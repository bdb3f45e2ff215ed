"""An estimate is honest, or says why it is not."""

import warnings

import numpy as np
import pandas as pd
import pytest

import classbook
from classbook.classify import profile
from classbook.classify.kinds.copies import find_copies
from classbook.classify.scoring import overlap


def noise_texts(n, copies=1, seed=0):
    rng = np.random.default_rng(seed)
    texts = [" ".join(f"w{k}" for k in row) for row in rng.integers(2000, size=(n, 12))]
    table = pd.DataFrame({"text": texts, "label": rng.choice(["a", "b"], n)})
    return pd.concat([table] * copies, ignore_index=True)


def stamped(table, start="2024"):
    minutes = np.random.default_rng(1).integers(500_000, size=len(table))
    return table.assign(sent=pd.Timestamp(start) + pd.to_timedelta(minutes, "min"))


def test_test_rows_that_are_training_rows_are_counted(cli, pdf_text):
    table = noise_texts(150)
    table.to_csv("train.csv", index=False)
    pd.concat([table[:50], noise_texts(30, seed=1)]).to_csv("test.csv", index=False)
    cli("fit", "train.csv", "-o", "m", "--model", "bayes")
    for trained in (["train.csv", "--model", "bayes"], ["m"]):
        printed = cli("evaluate", *trained, "--test", "test.csv")
        assert "warning: 50 of the 80 rows in test.csv" in printed.err
        assert "50 of its rows repeat" in printed.out
    cli("evaluate", "m", "--test", "test.csv", "--report", "r.pdf")
    assert "was predicted: tested on test.csv (50 of its rows repeat" in pdf_text("r.pdf")


def test_a_text_is_known_again_in_another_row_and_case():
    table = noise_texts(150)
    test = stamped(table[:50].assign(text=table.text.str.upper() + "!"), start="2025")
    assert classbook.evaluate(stamped(table), "label", "bayes", test=test)["overlap"] == 50


def test_a_large_models_overlap_is_estimated(customers, monkeypatch):
    for module in (profile, overlap):
        monkeypatch.setattr(module, "MOST_KEYS", 1000)
    table = customers(4000).assign(fee=np.random.default_rng(0).random(4000))
    with pytest.warns(UserWarning, match="About"):
        found = classbook.evaluate(table[:3000], model="bayes", test=table[2000:])["overlap"]
    assert found == pytest.approx(1000, rel=0.15)


def test_rows_that_repeat_by_nature_are_no_overlap(customers):
    phrases = [f"please look at my problem number {k}" for k in range(12)]
    table = customers(1500).assign(note=np.resize(phrases, 1500), fee=np.linspace(1, 2, 1500))
    for columns in (["plan", "town", "left"], ["fee", "note", "left"]):
        results = classbook.evaluate(
            table[columns][:1000], model="bayes", test=table[columns][1000:]
        )
        assert results["overlap"] == 0


@pytest.mark.parametrize("kind", ["best", "bayes", "bernoulli"])
def test_a_text_with_several_timestamps_stays_in_one_fold(kind):
    assert classbook.evaluate(stamped(noise_texts(150, 3)), "label", kind)["accuracy"] < 0.62


def test_under_time_a_repeat_of_an_earlier_text_is_not_scored():
    results = classbook.evaluate(stamped(noise_texts(400, 3)), "label", "bayes", time="sent")
    assert results["accuracy"] < 0.62 and results["scored"] < 400


def test_a_row_is_known_again_under_another_date():
    table = pd.DataFrame(np.random.default_rng(0).random((80, 3))).assign(label=["a", "b"] * 40)
    test = stamped(table[:50], start="2025")
    assert classbook.evaluate(stamped(table), "label", "bayes", test=test)["overlap"] == 50


def test_a_timestamp_inside_a_text_does_not_make_it_another():
    table = stamped(noise_texts(150, 3))
    table["text"] = (
        np.repeat(["", "RE: ", "Fw: "], 150) + table.pop("sent").astype("str") + " " + table.text
    )
    assert classbook.evaluate(table, "label", "bayes")["accuracy"] < 0.62


def test_any_shared_text_joins_rows_but_a_blank_or_a_stock_phrase_does_not():
    rows = pd.DataFrame(
        {
            "subject": ["", "", "refund", "refund", "a", "b", *["hello"] * 14],
            "body": [*"cdef", "same", "same", *"ghijklmnopqrst"],
        }
    )
    copies = find_copies(rows, dict.fromkeys(rows, "text"), np.arange(20) % 2)
    assert (len(set(copies)), copies[2], copies[4]) == (18, copies[3], copies[5])


def test_stock_texts_that_fix_the_label_are_named():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        classbook.fit(stamped(noise_texts(60, 12)), "label", "bayes")
    assert any("Most texts in 'text' stand in 10 or more rows" in str(w.message) for w in caught)
