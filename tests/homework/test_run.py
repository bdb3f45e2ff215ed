import io
import json
import re
import shutil
from contextlib import redirect_stdout
from pathlib import Path
from zipfile import ZipFile

import nbformat
import numpy as np
import pytest
import typst
from joblib import parallel_config
from nbclient import NotebookClient
from scipy import sparse
from sklearn.datasets import load_wine
from sklearn.model_selection import cross_val_predict

from boostedDT import BoostedDT
from classbook.cli import main
from classbook.datasets.challenge import stand_in_challenge
from classbook.datasets.newsgroups import ARCHIVE, load_newsgroups, stand_in_corpus
from classbook.homework import challenge, newsgroups
from classbook.resources import project_file
from classbook.search.folds import make_folds
from crossval import cross_validate
from decision_tree import calculate_information_gain, decision_tree_predict, decision_tree_train
from naive_bayes import naive_bayes_predict, naive_bayes_train

TEXTBOOK = {
    "bernoulli": (naive_bayes_train, naive_bayes_predict, "alpha"),
    "tree": (decision_tree_train, decision_tree_predict, "max_depth"),
}


def textbook_learner(name):
    """Return a trainer that selects its own words, as the notebook's does, and its predictor."""
    trainer, predictor, setting = TEXTBOOK[name]

    def train(data, labels, value):
        gain = calculate_information_gain(data, labels)
        words = np.argsort(-gain, kind="stable")[: newsgroups.WORDS]
        return words, trainer(data[words], labels, {setting: value})

    return train, lambda data, model: predictor(data[model[0]], model[1])


@pytest.fixture(scope="module")
def stand_in_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    with pytest.MonkeyPatch.context() as patch, redirect_stdout(io.StringIO()) as printed:
        patch.setattr(challenge, "ROUNDS", (25, 50))
        assert main(["run", "--netid", "ab_1", "--out", str(folder / "out")]) == 0
    return folder / "out", printed.getvalue()


def test_the_stand_in_is_declared_everywhere(stand_in_run, pdf_text):
    out, printed = stand_in_run
    results = json.loads((out / "results.json").read_text())
    assert printed.count("STAND-IN") == 2
    assert results["challenge"]["stand_in"] is results["newsgroups"]["stand_in"] is True
    assert all("Stand-in data" in pdf_text(out / f"hw{n}-ab_1.pdf") for n in (1, 3))


@pytest.mark.parametrize("name", ["BoostedDT", "BestClassifier"])
def test_predictions_are_one_line_in_order_and_about_as_expected(stand_in_run, name, pdf_text):
    out, _ = stand_in_run
    text = (out / f"predictions-{name}.dat").read_text()
    assert re.fullmatch(r"[1-9](, [1-9])*\n", text)
    model = json.loads((out / "results.json").read_text())["challenge"][name]
    accuracy = np.mean(np.array(text.split(","), int) == stand_in_challenge().y_test)
    assert (
        accuracy == model["test_accuracy"] == pytest.approx(model["expected_accuracy"], abs=0.025)
    )
    assert f"{model['expected_accuracy']:.1%}" in pdf_text(out / "hw3-ab_1.pdf")


def test_the_zip_holds_exactly_the_six_files(stand_in_run):
    assert sorted(ZipFile(stand_in_run[0] / "hw3-ab_1.zip").namelist()) == [
        "bestClassifier.py",
        "boostedDT.py",
        "hw3-ab_1.pdf",
        "naiveBayes.py",
        "predictions-BestClassifier.dat",
        "predictions-BoostedDT.dat",
    ]


def test_one_experiment_keeps_the_others_results(stand_in_run, cli):
    shutil.copytree(stand_in_run[0], "out")
    before = Path("out/results.json").read_text()
    cli("newsgroups")
    assert Path("out/results.json").read_text() == before


@pytest.mark.parametrize(
    "source",
    [
        "results/results.json",
        "tests/fixtures/results-1.json",
        "tests/fixtures/results-1-scripts.json",
        "tests/fixtures/results-1-presorted.json",
    ],
)
def test_stored_results_are_written_up_from_their_own_numbers(source, cli, pdf_text):
    shutil.copytree(project_file("results"), "out")
    results = json.loads(project_file(source).read_text())
    results["newsgroups"]["multinomial"]["test_accuracy"] = 0.1234
    Path("out/results.json").write_text(json.dumps(results))
    cli("writeup")
    assert "12.3%" in pdf_text("out/hw1-writeup.pdf")
    assert "Stand-in" not in pdf_text("out/hw3-writeup.pdf")
    # The PDF describes the method of the run that made the results.
    tried_unlabelled = "unlabelled_rows" in results["challenge"]
    assert ("label spreading" in pdf_text("out/hw3-writeup.pdf")) == tried_unlabelled
    assert ("presorted" in pdf_text("out/hw3-writeup.pdf")) == ("presorted" in source)
    assert "writeup" not in pdf_text("out/hw1-writeup.pdf") + pdf_text("out/hw3-writeup.pdf")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "classbook run"),
        ("{", "damaged"),
        ('{"format": 99}', "newer"),
        ('{"format": 1, "challenge": {}}', "incomplete"),
    ],
)
def test_writeup_explains_unusable_results(content, message, cli):
    if content:
        Path("results.json").write_text(content)
    assert message in cli("writeup", "--out", ".", status=1).err


def test_a_pdf_rounds_as_the_terminal_does(tmp_path, pdf_text):
    shares = [right / 2000 for right in range(1941, 2000, 2)] + [0.0, 1e-30, 1.0]
    shutil.copy(project_file("writeup/style.typ"), tmp_path)
    (tmp_path / "shares.json").write_text(json.dumps(shares))
    source = '#import "style.typ": percent\n#json("shares.json").map(percent).join(" ")'
    (tmp_path / "a.typ").write_text(source)
    typst.compile(str(tmp_path / "a.typ"), output=str(tmp_path / "a.pdf"))
    assert pdf_text(tmp_path / "a.pdf").split() == [f"{share:.1%}" for share in shares]


def test_the_boosters_folds_are_the_textbooks_own(monkeypatch):
    monkeypatch.setattr(challenge, "DEPTHS", (1, 2))
    monkeypatch.setattr(challenge, "ROUNDS", (3, 8))
    X, y = load_wine(return_X_y=True)
    folds = make_folds(y, np.arange(len(y)), 3, 0)
    guesses = challenge.cross_validate_boosting(X, y, folds)
    for depth, rounds in ((1, 3), (2, 8)):
        expected = cross_val_predict(BoostedDT(rounds, depth), X, y, cv=folds)
        assert guesses[depth][rounds - 1].tolist() == expected.tolist()


def test_words_are_selected_inside_the_folds(monkeypatch):
    monkeypatch.setattr(newsgroups, "WORDS", 20)
    y = np.arange(40) % 2
    scores = []
    for rng in map(np.random.default_rng, range(5)):
        data = sparse.csc_matrix(rng.random((2000, 40)) < 0.3)
        with parallel_config(backend="sequential"):  # Other processes would not see the patch.
            scores.append(newsgroups.cross_validate_grids(data, y, 5)["bernoulli"][-1])
        assert scores[-1] == cross_validate(*textbook_learner("bernoulli"), data, y, 5, 10)
    assert np.mean(scores) == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("name", TEXTBOOK)
def test_the_curves_are_what_the_textbook_cross_validates(name, stand_in_run):
    study = json.loads((stand_in_run[0] / "results.json").read_text())["newsgroups"][name]
    corpus = stand_in_corpus()
    expected = [
        float(cross_validate(*textbook_learner(name), corpus.train, corpus.train_labels, 5, value))
        for value in study["grid"][:5]
    ]
    assert study["cv_accuracy"][:5] == pytest.approx(expected)


@pytest.mark.parametrize(("name", "reference"), [("bernoulli", 0.667), ("tree", 0.371)])
def test_the_real_corpus_reproduces_the_published_results(name, reference, real):
    corpus = load_newsgroups(real(ARCHIVE).parent)
    results = json.loads(project_file("results/results.json").read_text())
    published = results["newsgroups"][name]["default"]
    train, predict = textbook_learner(name)
    model = train(corpus.train, corpus.train_labels, published["value"])
    accuracy = np.mean(predict(corpus.test, model) == corpus.test_labels)
    assert accuracy == published["test_accuracy"] == pytest.approx(reference, abs=0.002)


def run_notebook(name):
    notebook = nbformat.read(project_file(f"notebooks/{name}.ipynb"), 4)
    NotebookClient(notebook, resources={"metadata": {"path": project_file("notebooks")}}).execute()
    return "".join(o.get("text", "") for c in notebook.cells for o in c.get("outputs", []))


@pytest.mark.parametrize("name", ["test_predictors", "cv_predictors"])
def test_the_notebooks_run(name, tmp_path, monkeypatch):
    corpus = stand_in_corpus()
    for half in ("train", "test"):
        counts = getattr(corpus, half).tocoo()
        triplets = np.c_[counts.col + 1, counts.row + 1, counts.data]
        np.savetxt(tmp_path / f"{half}.data", triplets, "%d")
        np.savetxt(tmp_path / f"{half}.label", getattr(corpus, f"{half}_labels") + 1, "%d")
    monkeypatch.setenv("CLASSBOOK_DATA", str(tmp_path))
    accuracies = re.findall(r"test accuracy ([\d.]+)%", run_notebook(name))
    assert len(accuracies) == 2
    assert min(map(float, accuracies)) > 75


def test_the_boosting_notebook_stays_under_its_bound():
    assert "Under its bound in every round: True" in run_notebook("boosting")


def test_the_write_up_shows_what_the_scripts_print(stand_in_run, pdf_text):
    text = pdf_text(stand_in_run[0] / "hw3-ab_1.pdf")
    assert "Boosted decision tree 0.9733 (73/75); mean over" in text
    one_tree, boosted = map(float, re.findall(r"other splits = (0\.\d+)", text))
    assert one_tree <= boosted == pytest.approx(0.94, abs=0.005)
    assert "Online naive Bayes 0.8910 (801/899)" in text
    assert "ab_1" in text
