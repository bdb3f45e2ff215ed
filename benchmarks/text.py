"""Accuracy and time on text, beside a scikit-learn pipeline. The figures are in docs/text.md.

python benchmarks/text.py [PART]...      the parts are in PARTS; with none named, `short`
"""

import sys
import tarfile
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import FeatureUnion, make_union
from sklearn.svm import LinearSVC
from tabulate import tabulate

import classbook
from classbook.classify.learners import new_learner
from classbook.classify.learners.encoder import Encoder
from classbook.datasets.folder import data_folder
from classbook.datasets.newsgroups import ARCHIVE, ENCODING, FOLDERS

SETS = ("banking", "questions")
ENCODER = "Xenova/all-MiniLM-L6-v2"
DRAWS = 5  # of the few training examples

Method = Callable[[pd.DataFrame, pd.Series], np.ndarray]  # training table, test texts -> labels


def find(name: str) -> Path:
    if not (path := data_folder() / name).exists():
        raise SystemExit(f"{path} is missing: see data/README.md, and set CLASSBOOK_DATA.")
    return path


@cache
def load(name: str) -> list[pd.DataFrame]:
    """Return the training table and the test table, each with the columns text and label."""
    if name != "newsgroups":
        return [pd.read_csv(find(f"text/{name}-{half}.csv")) for half in ("train", "test")]
    with tarfile.open(find(ARCHIVE)) as archive:
        posts = [
            (*member.name.split("/")[-3:-1], file.read().decode(ENCODING))
            for member in archive
            if (file := archive.extractfile(member))
        ]
    table = pd.DataFrame(posts, columns=["half", "label", "text"])
    return [table.loc[table["half"] == half, ["text", "label"]] for half in FOLDERS]


def product(model: str, train: pd.DataFrame, texts: pd.Series) -> np.ndarray:
    return classbook.fit(train, model=model).predict(texts.to_frame())


def best_with(encoder: Encoder | None, train: pd.DataFrame, texts: pd.Series) -> np.ndarray:
    """Fit `best` below `classbook.fit`, so that many fits can share one encoder's vectors."""
    labels, y = np.unique(train["label"], return_inverse=True)
    learner = new_learner("best", {"text": "text"}, encoder)
    learner.fit(train[["text"]], y)
    return labels[learner.probabilities(texts.to_frame()).argmax(axis=1)]


def grams() -> FeatureUnion:
    return make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True),
    )


def pipeline(
    encoder: Encoder | None, train: pd.DataFrame, texts: pd.Series, features: Callable = grams
) -> np.ndarray:
    counter = features()
    X = counter.fit_transform(train["text"])
    X_test = counter.transform(texts)
    if encoder:
        X = sparse.hstack([X, encoder.vectors(train["text"].tolist())], "csr")
        X_test = sparse.hstack([X_test, encoder.vectors(texts.tolist())], "csr")
    return LinearSVC(random_state=0).fit(X, train["label"]).predict(X_test)


def compare(methods: dict[str, Method], sets: tuple[str, ...]) -> pd.DataFrame:
    """Print each method's accuracy and seconds, and return the seconds."""
    table = pd.DataFrame()
    seconds = pd.DataFrame()
    for title, method in methods.items():
        for name in sets:
            train, test = load(name)
            start = time.perf_counter()
            accuracy = np.mean(method(train, test["text"]) == test["label"])
            seconds.loc[title, name] = taken = time.perf_counter() - start
            table.loc[title, name] = f"{accuracy:.1%} in {taken:.1f} s"
    print(tabulate(table, "keys", "github"), end="\n\n")
    return seconds


def warm_up() -> None:
    train, test = load("questions")
    for method in (partial(product, "best"), partial(product, "bayes"), partial(pipeline, None)):
        method(train[:300], test["text"])


@cache
def minilm() -> Encoder:
    """Return the encoder, with every text of both sets already encoded."""
    encoder = Encoder.named(ENCODER)
    encode_all(encoder, "full")
    return encoder


def encode_all(encoder: Encoder, weights: str) -> None:
    for name in SETS:
        texts = pd.concat(load(name))["text"].tolist()
        start = time.perf_counter()
        encoder.vectors(texts)
        print(f"Encoding {name}, {weights} weights: {time.perf_counter() - start:.1f} s\n")


def short() -> None:
    warm_up()
    methods = {name: partial(product, name) for name in ("bayes", "best")}
    seconds = compare({**methods, "pipeline": partial(pipeline, None)}, SETS).sum(axis=1)
    print(f"best takes {seconds['best'] / seconds['pipeline']:.2f} times the pipeline's time\n")


def newsgroups() -> None:
    warm_up()
    words = partial(pipeline, None, features=partial(TfidfVectorizer, sublinear_tf=True))
    methods = {name: partial(product, name) for name in ("bayes", "best")}
    compare({**methods, "linear SVM on words": words}, ("newsgroups",))


def encoder() -> None:
    warm_up()
    methods = {"best, vectors": best_with, "pipeline, vectors": pipeline}
    compare({title: partial(method, minilm()) for title, method in methods.items()}, SETS)


def few() -> None:
    methods: dict[str, Method] = {
        "pipeline": partial(pipeline, None),
        "best": partial(best_with, None),
        "pipeline, vectors": partial(pipeline, minilm()),
        "best, vectors": partial(best_with, minilm()),
    }
    table = pd.DataFrame()
    for name in SETS:
        train, test = load(name)
        for size in (5, 10):
            draws = [train.groupby("label").sample(size, random_state=s) for s in range(DRAWS)]
            for title, method in methods.items():
                right = [method(draw, test["text"]) == test["label"] for draw in draws]
                table.loc[title, f"{name}, {size}"] = f"{np.mean(right):.1%}"
    print(tabulate(table, "keys", "github"), end="\n\n")


def quantised() -> None:
    from huggingface_hub import hf_hub_download

    with TemporaryDirectory() as folder:
        for name in ("tokenizer.json", "onnx/model_quantized.onnx"):
            hf_hub_download(ENCODER, name, local_dir=folder)
        encoder = Encoder.named(folder)
        alone = Encoder.named(folder)
    encode_all(encoder, "quantised")
    compare({"best, quantised vectors": partial(best_with, encoder)}, SETS)
    texts = load("banking")[1]["text"].tolist()[::30]
    moved = encoder.vectors(texts) - np.vstack([alone.vectors([text]) for text in texts])
    print(f"Encoded alone, a text's vector moves by {np.linalg.norm(moved, axis=1).mean():.2f}\n")


PARTS = {part.__name__: part for part in (short, newsgroups, encoder, few, quantised)}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(PARTS):
        raise SystemExit(f"The parts are {', '.join(PARTS)}.")
    for part in sys.argv[1:] or ["short"]:
        PARTS[part]()
