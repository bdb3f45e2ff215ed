"""`fit`, `--update`, and the model file."""

import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import BernoulliNB

import classbook
from classbook.classify import model_file
from classbook.classify.learners import encoding
from classbook.classify.options import ONLINE
from classbook.classify.validation import sampling
from classbook.reading import documents

BAYES = "--model", "bayes"


def messages(n, labels, seed=0):
    """Return short texts over 40 words, of which each label favours one."""
    rng = np.random.default_rng(seed)
    y = np.resize(list(labels), n)
    noise = rng.integers(40, size=(n, 4)) + 9 * seed
    texts = [
        f"about {k} " + " ".join(f"w{j}" for j in row) for k, row in zip(y, noise, strict=True)
    ]
    return pd.DataFrame({"text": texts, "size": rng.normal(seed, size=n).round(2), "label": y})


@pytest.mark.parametrize("with_text", [False, True])
def test_a_saved_model_predicts_as_it_did(kind, with_text, people, tmp_path):
    table = messages(45, "abc") if with_text else people
    model = classbook.fit(table, model=kind)
    model.save(tmp_path / "m")
    assert_frame_equal(
        classbook.load(tmp_path / "m").predict_proba(table), model.predict_proba(table)
    )
    assert np.mean(model.predict(table) == table.label) > 0.95


@pytest.mark.parametrize("labels", [[False, True], ["01", "1"], [3, 20], [0.5, 2.0], ["only"]])
def test_labels_come_back_as_they_went_in(kind, labels, tmp_path):
    table = pd.DataFrame({"x": [0.5, 9.5] * 6, "label": labels * (12 // len(labels))})
    classbook.fit(table, model=kind).save(tmp_path / "m")
    predicted = classbook.load(tmp_path / "m").predict(table).tolist()
    assert list(map(repr, predicted)) == list(map(repr, table.label.tolist()))


@pytest.mark.parametrize(("seconds", "rows"), [(1e-6, 301), (1e6, 1000)])
def test_a_tree_learns_from_the_rows_that_time_allows(seconds, rows):
    x = np.random.default_rng(0).random((1000, 1))
    model = classbook.fit(x, np.r_[1, 1, np.zeros(998, int)], "tree", time_limit=seconds)
    assert sum(rule["rows"] for rule in classbook.explain(model)["rules"]) == rows
    assert model.predict_proba(x).shape == (1000, 2)


def test_a_tree_of_3000_one_word_documents_saves_and_loads(tmp_path):
    table = pd.DataFrame({"text": [f"w{i}" for i in range(3000)], "label": ["a", "b"] * 1500})
    model = classbook.fit(table, model="tree")
    model.save(tmp_path / "m")
    assert_frame_equal(
        classbook.load(tmp_path / "m").predict_proba(table), model.predict_proba(table)
    )


def test_bernoulli_on_text_matches_scikit_learn():
    train, test = (messages(50, "abc", seed).drop(columns="size") for seed in (0, 1))
    counter = CountVectorizer(token_pattern=r"\w+")
    peer = BernoulliNB().fit(counter.fit_transform(train.text), train.label)
    ours = classbook.fit(train, model="bernoulli").predict_proba(test)
    assert_allclose(ours, peer.predict_proba(counter.transform(test.text)), atol=1e-9)


@pytest.mark.parametrize("name", ONLINE)
def test_an_update_adds_its_words_and_classes_as_one_fit_would(name, cli):
    first, second = messages(40, "bc"), messages(30, "ab", seed=1)
    first.to_csv("first.csv", index=False)
    second[["label", "size", "text"]].to_csv("second.csv", index=False)
    both = pd.concat([first, second])
    cli("fit", "first.csv", "-o", "m", "--model", name)
    cli("fit", "second.csv", "-o", "m", "--update")
    assert list(classbook.load("m").predict(both)) == list(both.label)
    # Only a calibration and a number's ranges depend on the first fit.
    first, second = first.drop(columns="size"), second.drop(columns="size")
    updated = classbook.fit(first, model="bernoulli").update(second)
    expected = classbook.fit(pd.concat([first, second]), model="bernoulli").predict_proba(both)
    assert_frame_equal(updated.predict_proba(both), expected, atol=1e-12)


def test_only_naive_bayes_is_updated(people, cli):
    people.to_csv("t.csv", index=False)
    cli("fit", "t.csv", "-o", "m", "--model", "tree")
    assert "Only bayes and bernoulli" in cli("fit", "t.csv", "-o", "m", "--update", status=1).err


def peak_megabytes(job):
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def test_naive_bayes_never_holds_the_corpus(write, monkeypatch):
    monkeypatch.setattr(documents, "CHUNK_CHARACTERS", 150_000)
    monkeypatch.setattr(sampling, "MAX_BYTES", 150_000)
    for i in range(400):
        write(f"mail/{i % 2}/{i}", ("long" * 800 + " ") * 4)
    classbook.fit(messages(4, "ab"), model="bayes")  # so that imports do not count
    # pathlib interns each name, so Python's table of such strings may grow by 8 MB in one run.
    peaks = [peak_megabytes(lambda: classbook.fit("mail", model="bayes")) for _ in range(2)]
    assert min(peaks) < 2.5  # of 5.3 MB


@pytest.mark.parametrize("name", ["bayes", "tree"])
def test_memory_follows_the_words_present(name):
    numbers = np.random.default_rng(0).permutation(100_000).reshape(-1, 5) % 50_000
    texts = [" ".join(f"w{j}" for j in row) for row in numbers]
    table = pd.DataFrame({"text": texts, "label": numbers[:, 0] % 2})
    peak = peak_megabytes(lambda: classbook.fit(table, model=name).predict(table))
    assert peak < 100  # a dense matrix would take 1,000 even as bytes


def test_too_many_categories_are_refused(people, monkeypatch):
    monkeypatch.setattr(encoding, "MAX_CATEGORIES", 2)
    with pytest.raises(classbook.InputError, match="'town' has over 2 categories"):
        classbook.fit(people)


@pytest.fixture
def saved(people, cli):
    people.to_csv("t.csv", index=False)
    cli("fit", "t.csv", "-o", "m", *BAYES)
    return Path("m").read_bytes()


def test_a_failed_or_interrupted_fit_leaves_the_old_file(saved, cli, write, monkeypatch):
    write("bad.csv", Path("t.csv").read_text("utf-8") + "30,oops,Lyon,tall\n")
    cli("fit", "bad.csv", "-o", "m", *BAYES, status=1)
    cli("fit", "bad.csv", "-o", "m", "--update", status=1)

    def interrupt(*args, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr(model_file.ZipFile, "writestr", interrupt)
    cli("fit", "t.csv", "-o", "m", "--model", "tree", status=130)
    assert Path("m").read_bytes() == saved
    assert sorted(path.name for path in Path().iterdir()) == ["bad.csv", "m", "t.csv"]


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_saving_over_a_model_keeps_its_mode(mode, saved, cli):
    Path("m").chmod(mode)
    cli("fit", "t.csv", "-o", "m", "--update")
    assert Path("m").read_bytes() != saved
    assert Path("m").stat().st_mode & 0o777 == mode


def test_naive_bayes_predicts_without_the_heavy_libraries(saved):
    script = """
import sys; from classbook.cli import main
main(["predict", "m", "t.csv", "-o", "p.csv"])
print({"numba", "matplotlib", "skops", "typst", "bestClassifier"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@pytest.mark.filterwarnings("ignore")
def test_a_category_of_its_own_for_each_row_gives_the_class_shares():
    table = pd.DataFrame({"code": [f"c{i}" for i in range(40)], "label": list("ab" * 20)})
    assert np.allclose(classbook.fit(table).predict_proba(table), 0.5)
