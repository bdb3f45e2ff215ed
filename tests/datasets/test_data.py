import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from classbook import InputError, NaiveBayes
from classbook.datasets import newsgroups
from classbook.datasets.challenge import TEST_FILE, TRAIN_FILE, load_challenge
from classbook.datasets.newsgroups import ARCHIVE, load_newsgroups
from load_all_data import load_all_data

POSTS = {
    "train": {"cars/1": "Wheel wheel a 42", "space/2": "orbit \xff wheel"},
    "test": {"cars/3": "wheel unseen", "space/4": "Orbit"},
}
TRAIN = "".join(f"{i},{i / 2},{1 + i % 2}\n" for i in range(12))


def folders(root):
    for half, posts in POSTS.items():
        for name, text in (posts | {"cars/.DS_Store": "junk"}).items():
            path = root / f"20news-bydate-{half}" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "latin-1")


def archive(root):
    folders(root / "unpacked")
    shutil.make_archive(root / "20news-bydate", "gztar", root / "unpacked")


def triplets(root):
    files = {
        "train.data": "1 2 2\n2 1 1\n2 2 1\n",
        "test.data": "1 2 1\n2 1 1\n",
        "train.label": "1\n2\n",
        "test.label": "1\n2\n",
        "vocabulary.txt": "orbit\nwheel\n",
        "train.map": "cars 1\nspace 2\n",
    }
    for name, text in files.items():
        (root / name).write_text(text)


def assert_is_the_corpus(corpus):
    assert (corpus.words, corpus.groups) == (["orbit", "wheel"], ["cars", "space"])
    assert_array_equal(corpus.train.toarray(), [[0, 1], [2, 1]])
    assert_array_equal(corpus.test.toarray(), [[0, 1], [1, 0]])
    assert_array_equal([corpus.train_labels, corpus.test_labels], [[0, 1], [0, 1]])


@pytest.mark.parametrize("write", [folders, archive, triplets])
def test_every_form_gives_the_same_corpus_and_is_cached(write, tmp_path, monkeypatch):
    write(tmp_path)
    assert_is_the_corpus(load_newsgroups(tmp_path))
    monkeypatch.setattr(newsgroups, f"_read_{write.__name__}", None)
    assert_is_the_corpus(load_newsgroups(tmp_path))


def test_a_changed_post_or_a_damaged_cache_is_read_afresh(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    folders(tmp_path)
    load_newsgroups(tmp_path)
    next(tmp_path.glob("cache/classbook/**/output.pkl")).write_bytes(b"PK")
    assert_is_the_corpus(load_newsgroups(tmp_path))
    (tmp_path / "20news-bydate-train/cars/1").write_text("brake")
    assert "brake" in load_newsgroups(tmp_path).words


def test_download_fills_the_data_folder_once(tmp_path, monkeypatch):
    def fetch(subset, **_):
        texts = list(POSTS[subset].values())
        return SimpleNamespace(data=texts, target=[0, 1], target_names=["cars", "space"])

    monkeypatch.setattr("sklearn.datasets.fetch_20newsgroups", fetch)
    assert load_newsgroups(tmp_path) is None
    assert_is_the_corpus(load_newsgroups(tmp_path, download=True))
    assert_is_the_corpus(load_newsgroups(tmp_path))


def test_a_failed_download_is_an_error_and_no_stand_in(cli, monkeypatch):
    def fetch(**_):
        raise OSError("no route")

    monkeypatch.setattr("sklearn.datasets.fetch_20newsgroups", fetch)
    assert "Could not download" in cli("newsgroups", "--download", status=1).err


@pytest.mark.parametrize(
    ("write", "name", "damage"),
    [
        (archive, ARCHIVE, lambda path: path.write_bytes(path.read_bytes()[:-6])),
        (archive, ARCHIVE, lambda path: path.write_text("<html>")),
        (folders, "20news-bydate-test", shutil.rmtree),
        (folders, "20news-bydate-test", lambda path: shutil.rmtree(path / "space")),
        (triplets, "test.label", Path.unlink),
        (triplets, "train.data", lambda path: path.write_text("1 2\n")),
        (triplets, "train.label", lambda path: path.write_text("1\n")),
    ],
)
def test_a_damaged_corpus_is_named(write, name, damage, tmp_path):
    write(tmp_path)
    damage(tmp_path / name)
    with pytest.raises(InputError, match=name):
        load_newsgroups(tmp_path)


@pytest.mark.parametrize(
    ("train", "test", "named"),
    [
        (TRAIN, None, TEST_FILE),
        (TRAIN + "1,2\n", "1,2\n", TRAIN_FILE),
        (TRAIN + "1,2,2.5\n", "1,2\n", TRAIN_FILE),
        (TRAIN, "1,2,3\n", TEST_FILE),
        (TRAIN, "1,nan\n", TEST_FILE),
        (TRAIN, "", TEST_FILE),
    ],
)
def test_a_damaged_challenge_is_named(train, test, named, cli):
    Path(TRAIN_FILE).write_text(train)
    if test is not None:
        Path(TEST_FILE).write_text(test)
    assert named in cli("run", "--data", ".", status=1).err
    assert not Path("out").exists()


def test_a_challenge_saved_on_windows_reads_the_same(tmp_path):
    (tmp_path / TRAIN_FILE).write_text(TRAIN.replace(",", ", ") + "\n", "utf-8-sig", newline="\r\n")
    (tmp_path / TEST_FILE).write_text("1,2\n")
    assert_array_equal(load_challenge(tmp_path).X, np.c_[:12, 0:6:0.5])


def test_a_missing_folder_is_an_error(cli):
    assert "nowhere does not exist" in cli("run", "--data", "nowhere", status=1).err


def test_load_all_data_says_how_to_get_the_corpus():
    with pytest.raises(FileNotFoundError, match="--download"):
        load_all_data()


def test_the_real_corpus_gives_the_reference_figures(real, monkeypatch):
    monkeypatch.setenv("CLASSBOOK_DATA", str(real(ARCHIVE).parent))
    *sizes, train, test, labels, _ = load_all_data()
    assert sizes == [89_012, 11_314, 7_532]
    assert (train.format, test.dtype, labels.min()) == ("csc", bool, 0)
    corpus = load_newsgroups()
    model = NaiveBayes().fit(corpus.train.T, labels)
    assert round(model.score(corpus.test.T, corpus.test_labels), 3) == 0.785
