"""hw1's corpus, 20 Newsgroups: its three forms on disk, their cache, and a stand-in."""

import io
import logging
import os
import tarfile
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np
from joblib import Memory
from scipy import sparse

from classbook.datasets.folder import all_or_none, data_folder, reading
from classbook.errors import InputError
from classbook.files import replacing

ARCHIVE = "20news-bydate.tar.gz"
FOLDERS = ("20news-bydate-train", "20news-bydate-test")
TRIPLETS = ("train.data", "train.label", "test.data", "test.label")
ENCODING = "latin-1"
CACHE_FORMAT = 2  # Raise this when a reader changes, so that the cache is made anew.

log = logging.getLogger(__name__)
Posts = dict[tuple[str, str], str]  # Each text goes by its group and its file's name.


@dataclass
class Corpus:
    """Word counts as d x n matrices, with labels that index `groups`."""

    train: sparse.csc_matrix
    test: sparse.csc_matrix
    train_labels: np.ndarray
    test_labels: np.ndarray
    words: list[str]
    groups: list[str]
    stand_in: bool = False


def load_newsgroups(folder: str | Path | None = None, download: bool = False) -> Corpus | None:
    """Return the corpus in the data folder, or None if it is absent and not to be downloaded."""
    root = data_folder(folder)
    if (root / ARCHIVE).exists():
        return _cached([root / ARCHIVE], _read_archive)
    for place in (root, root / "20news-bydate", root / "20news-bydate" / "matlab"):
        if paths := all_or_none(place, FOLDERS):
            return _cached(paths, _read_folders)
        if paths := all_or_none(place, TRIPLETS):
            return _cached([*paths, place / "vocabulary.txt", place / "train.map"], _read_triplets)
    if not download:
        return None
    _download(root / ARCHIVE)
    return load_newsgroups(root)


def stand_in_corpus() -> Corpus:
    """Return scikit-learn's digits, with each pixel that is more dark than light as a word."""
    from sklearn.datasets import load_digits
    from sklearn.model_selection import train_test_split

    X, y = load_digits(return_X_y=True)
    train, test, y, y_test = train_test_split(1 * (X > 8), y, test_size=0.4, random_state=0)
    words = [f"pixel({row},{column})" for row in range(8) for column in range(8)]
    groups = [f"digit {digit}" for digit in range(10)]
    matrices = sparse.csc_matrix(train.T), sparse.csc_matrix(test.T)
    return Corpus(*matrices, y, y_test, words, groups, stand_in=True)


def _read_archive(path: Path) -> Corpus:
    halves: dict[str, Posts] = {name: {} for name in FOLDERS}
    with reading(path), tarfile.open(path) as archive:
        for member in archive:
            parts = PurePosixPath(member.name).parts[-3:]
            if member.isfile() and len(parts) == 3 and parts[0] in halves:
                file = archive.extractfile(member)
                if file and not parts[2].startswith("."):
                    halves[parts[0]][parts[1], parts[2]] = file.read().decode(ENCODING)
        while archive.fileobj and archive.fileobj.read(1 << 20):
            pass  # gzip verifies its checksum only at the very end.
        return _count_words(*halves.values())


def _read_folders(*folders: Path) -> Corpus:
    with reading(folders[0].parent):
        halves = [
            {(p.parent.name, p.name): p.read_text(ENCODING) for p in half.glob("[!.]*/[!.]*")}
            for half in folders
        ]
        return _count_words(*halves)


def _count_words(train: Posts, test: Posts) -> Corpus:
    from sklearn.feature_extraction.text import CountVectorizer

    groups = sorted({group for group, _ in (*train, *test)})
    for name, posts in zip(FOLDERS, (train, test), strict=True):
        lacking = sorted(set(groups) - {group for group, _ in posts})
        if lacking or not posts:
            raise ValueError(f"{name} has no posts" + (f" in {lacking[0]}" if posts else ""))
    counter = CountVectorizer(token_pattern="[a-z]{2,}", dtype=np.int32)
    counts = counter.fit_transform(train[key] for key in sorted(train))
    test_counts = counter.transform(test[key] for key in sorted(test))
    y, y_test = (np.array([groups.index(g) for g, _ in sorted(half)]) for half in (train, test))
    words = counter.get_feature_names_out().tolist()
    return Corpus(counts.T.sorted_indices(), test_counts.T, y, y_test, words, groups)


def _read_triplets(*paths: Path) -> Corpus:
    """Read lines of `document word count`, and a label per document. Numbering starts at 1."""
    train, y = _read_half(*paths[:2])
    test, y_test = _read_half(*paths[2:4])
    d = max(train.shape[0], test.shape[0])
    train.resize(d, len(y))
    test.resize(d, len(y_test))
    words = _names(paths[4], d, "word")
    groups = _names(paths[5], max(y.max(), y_test.max()) + 1, "group")
    return Corpus(train, test, y, y_test, words, groups)


def _read_half(data_path: Path, label_path: Path) -> tuple[sparse.csc_matrix, np.ndarray]:
    labels = _positive_integers(label_path, 1)[0]
    document, word, count = _positive_integers(data_path, 3)
    # The last few documents may have no words, but not more than that.
    if not 0 <= len(labels) - document.max() <= 1 + len(labels) // 1000:
        raise InputError(
            f"{data_path} has {document.max()} documents; {label_path} has {len(labels)} labels."
        )
    shape = word.max(), len(labels)
    return sparse.csc_matrix((count, (word - 1, document - 1)), shape), labels - 1


def _positive_integers(path: Path, columns: int) -> np.ndarray:
    with reading(path), warnings.catch_warnings(action="ignore"):
        table = np.loadtxt(path, dtype=np.int32, ndmin=2, encoding="utf-8-sig")
        if table.shape[1] != columns or table.size == 0 or table.min() < 1:
            raise ValueError(f"expected lines of {columns} whole number(s), each 1 or more")
    return table.T


def _names(path: Path, count: int, kind: str) -> list[str]:
    """Return the first field of each line of an optional file, else numbered names."""
    if not path.exists():
        return [f"{kind} {number + 1}" for number in range(count)]
    names = [line.split()[0] for line in path.read_text(ENCODING).splitlines() if line.strip()]
    if len(names) < count:
        raise InputError(f"{path} names {len(names)} {kind}s, but the data has {count}.")
    return names[:count]


def _download(path: Path) -> None:
    """Fetch the corpus through scikit-learn, and keep it in the data folder as the archive."""
    from sklearn import datasets

    log.info("Downloading 20 Newsgroups to %s", path)
    try:
        halves = [datasets.fetch_20newsgroups(subset=s, shuffle=False) for s in ("train", "test")]
    except OSError as error:
        raise InputError(f"Could not download 20 Newsgroups: {error}") from None
    with replacing(path) as scratch, tarfile.open(scratch, "w:gz", compresslevel=3) as archive:
        for folder, half in zip(FOLDERS, halves, strict=True):
            for number, (text, label) in enumerate(zip(half.data, half.target, strict=True)):
                post = text.encode(ENCODING, "replace")
                member = tarfile.TarInfo(f"{folder}/{half.target_names[label]}/{number:06}")
                member.size = len(post)
                archive.addfile(member, io.BytesIO(post))


def _cached(paths: list[Path], read: Callable[..., Corpus]) -> Corpus:
    """Return read(*paths), from the user's cache folder unless one of the files has changed."""
    roots = [str(path.resolve()) for path in paths if path.exists()]
    files = roots + [f"{d}/{n}" for root in roots for d, _, names in os.walk(root) for n in names]
    stamps = [(file, (s := os.stat(file)).st_size, s.st_mtime_ns) for file in sorted(files)]
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    try:
        memory = Memory(home / "classbook", verbose=0)
    except OSError:  # A read-only home only costs time.
        memory = Memory(None)
    # joblib warns of a damaged cache, and then reads the files again.
    return memory.cache(_read, ignore=["read"])(read, paths, stamps, CACHE_FORMAT)


def _read(read: Callable[..., Corpus], paths: list[Path], *_version: object) -> Corpus:
    """The further arguments only tell one entry of the cache from another."""
    log.info("Reading %s", paths[0])
    return read(*paths)
