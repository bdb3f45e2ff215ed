import json
import tarfile

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_score, recall_score

import classbook
from classbook.classify.kinds import bayes, tree
from classbook.datasets.newsgroups import ARCHIVE, FOLDERS


def test_the_figures_agree_with_the_confusion_matrix(people, cli):
    people.loc[:11, "label"] = "odd"
    people.to_csv("t.csv", index=False)
    results = json.loads(cli("evaluate", "t.csv", "--model", "bayes", "--json").out)
    truth, guess = np.divmod(np.repeat(np.arange(9), np.ravel(results["confusion"])), 3)
    assert results["interval"][0] < results["accuracy"] == np.mean(truth == guess) < 1
    assert results["baseline"] == 24 / 60
    for name, score in (("precision", precision_score), ("recall", recall_score)):
        expected = score(truth, guess, average=None).tolist()
        assert [row[name] for row in results["per_class"]] == expected
    printed = cli("evaluate", "t.csv", "--model", "bayes").out
    assert f"Accuracy {results['accuracy']:.1%}" in printed
    assert "odd taken for" in printed


def test_the_report_keeps_labels_as_text_and_finds_the_telling_column(kind, people, pdf_text, cli):
    odd = {"tall": "#panic()", "short": r"=1+1 $\x$ <b>"}
    people.assign(label=people.label.map(odd)).to_csv("t.csv", index=False)
    printed = cli("evaluate", "t.csv", "--model", kind, "--report", "r.pdf", "--json").out
    results, text = json.loads(printed), pdf_text("r.pdf")
    assert results["relies_on"]["columns"][0]["name"] == "height"
    assert all(label in text for label in odd.values())
    assert ("leaderboard" in results) == (kind == "best")
    assert ("height > " in text) == (kind == "tree")


def test_the_report_names_a_texts_telling_words(tmp_path):
    texts = [f"{word} and w{i}" for i in range(15) for word in ("goal", "vote")]
    table = pd.DataFrame({"text": texts, "label": ["sport", "news"] * 15})
    found = classbook.evaluate(table, model="bayes", report=tmp_path / "r.pdf")["relies_on"]
    assert [entry["words"][0] for entry in found["words"]] == ["vote", "goal"]


@pytest.mark.parametrize("name", ["bernoulli", "tree"])
def test_selecting_noise_words_earns_nothing(name, monkeypatch):
    monkeypatch.setattr(bayes.Bernoulli, "FEATURES", 20)
    monkeypatch.setattr(tree, "FEATURES", 20)
    scores = []
    for rng in map(np.random.default_rng, range(4)):
        texts = [" ".join(f"w{j}" for j in rng.integers(1000, size=300)) for _ in range(40)]
        table = pd.DataFrame({"text": texts, "label": ["a", "b"] * 20})
        scores.append(classbook.evaluate(table, model=name)["accuracy"])
    assert np.mean(scores) == pytest.approx(0.5, abs=0.12)


def test_copies_of_a_row_stay_in_one_fold():
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.random((50, 4))).assign(label=["a", "b"] * 25)
    assert classbook.evaluate(pd.concat([noise] * 4), model="boost")["accuracy"] < 0.7


@pytest.mark.parametrize("name", ["soybean", "votes"])
def test_real_tables_with_blanks_evaluate_above_92_percent(name, real):
    assert classbook.evaluate(real(f"tables/{name}.csv"))["accuracy"] > 0.92


@pytest.mark.parametrize(("name", "floor"), [("bayes", 0.80), ("best", 0.86)])
def test_the_newsgroups_folders(name, floor, real, cli):
    with tarfile.open(real(ARCHIVE)) as archive:
        archive.extractall(filter="data")
    cli("fit", FOLDERS[0], "-o", "m", "--model", name, "--encoding", "latin-1")
    cli("predict", "m", FOLDERS[1], "-o", "p.csv", "--encoding", "latin-1")
    table = pd.read_csv("p.csv")
    assert np.mean(table.prediction == table.file.str.split("/").str[0]) >= floor
