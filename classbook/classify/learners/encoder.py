"""A pretrained sentence encoder: finding its files, knowing them again, and encoding once."""

import hashlib
import shlex
import sys
from collections import ChainMap
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import astuple, dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Self

import numpy as np

from classbook.classify.learners.encoder_network import (
    SETTINGS,
    TOKENISER,
    WEIGHTS,
    Network,
    weights_in,
)
from classbook.classify.learners.encoder_recipe import PROMPTS, RECIPE_FILES
from classbook.errors import InputError
from classbook.reading.messages import format_list, warn

LIBRARIES = ("onnxruntime", "tokenizers", "huggingface_hub")
# Each takes a few KB, and a long prediction must not fill the memory.
MAX_REMEMBERED_VECTORS = 100_000


@dataclass
class Encoder:
    """The fields are what a model file keeps. The network is opened when a text first needs it."""

    name: str
    revision: str | None = None
    checksum: str | None = None
    width: int = 0
    # Both of these are true in any new model, and false only to give an older file its own vectors.
    whole: bool = False  # All of the folder's recipe is followed, and not just its pooling.
    exact: bool = False  # Capitals and CLS pooling are treated as sentence-transformers does.

    def __post_init__(self) -> None:
        self._network: Network | None = None
        self._known: dict[str, np.ndarray] = {}

    @classmethod
    def named(cls, name: str) -> Self:
        """Return the encoder in a folder or, failing that, the hub's newest of that name."""
        on_disk = Path(name).expanduser()
        encoder = cls(str(on_disk.resolve()) if on_disk.is_dir() else name, whole=True, exact=True)
        if unused := encoder.open(encoder.name, download=True).recipe.unused_prompts:
            warn(
                f"The encoder {name} has the prompts {format_list(unused)}, and none is used: "
                f"{PROMPTS} names no default_prompt_name."
            )
        return encoder

    def __reduce__(self) -> tuple:  # An open network can be neither copied nor pickled.
        return Encoder, astuple(self)

    def open(self, source: str, download: bool) -> Network:
        """Open the files in a folder or on the hub. After the first time, they must not differ."""
        if not all(map(find_spec, LIBRARIES)):
            raise InputError(
                f"The encoder {self.name} needs an extra: in a clone, pip install '.[encoder]'"
            )
        folder = Path(source).expanduser()
        if on_hub := not folder.is_dir():
            folder = self._snapshot(source, download)
        if not weights_in(folder) or not (folder / TOKENISER).is_file():
            raise InputError(
                f"{source} is no ONNX encoder: that needs {TOKENISER}, and {WEIGHTS[0]} or "
                f"{WEIGHTS[1]}. Xenova/all-MiniLM-L6-v2 is one."
            )
        checksum = _checksum(folder, self.whole)
        if self.checksum is None:
            self.revision = folder.name if on_hub else None
            self.checksum = checksum
        elif checksum != self.checksum:
            raise InputError(
                f"The files of {source} are not this model's encoder. {self._remedy()}"
            )
        self._network = Network(folder, self.whole, self.exact)
        self.width = self._network.width
        return self._network

    def vectors(self, texts: Sequence[str], keep: bool = False) -> np.ndarray:
        """Return a unit vector per text. A blank one has zeros, and needs no network.

        Vectors are remembered up to a limit or, with `keep`, whatever their number.
        """
        new = [text for text in dict.fromkeys(texts) if text.strip() and text not in self._known]
        fresh = {}
        if new:
            network = self._network or self.open(self.name, download=False)
            fresh = dict(zip(new, network.encode(new), strict=True))
        if keep or len(self._known) < MAX_REMEMBERED_VECTORS:
            self._known |= fresh
        found = ChainMap(fresh, self._known)
        blank = np.zeros(self.width, np.float32)
        return np.array([found.get(text, blank) for text in texts]).reshape(-1, self.width)

    def _snapshot(self, source: str, download: bool) -> Path:
        """Return the folder of a hub model in the local cache, with one set of its weights."""
        from huggingface_hub import snapshot_download
        from huggingface_hub.utils import disable_progress_bars

        revision = self.revision if source == self.name else None
        fetch = partial(snapshot_download, source, revision=revision, local_files_only=not download)
        try:
            with nullcontext() if sys.stderr.isatty() else disable_progress_bars():
                recipe = RECIPE_FILES if self.whole else ()
                for weights in WEIGHTS:
                    wanted = [f"{weights}*", TOKENISER, *SETTINGS, *recipe]
                    folder = Path(fetch(allow_patterns=wanted))
                    if weights_in(folder):
                        break
        except (OSError, ValueError) as error:
            if not download:
                raise InputError(f"This model's encoder is missing. {self._remedy()}") from None
            reason = str(error).strip().partition("\n")[0]
            raise InputError(
                f"The encoder {source} is not a folder, and the model hub did not give it: {reason}"
            ) from None
        return folder

    def _remedy(self) -> str:
        if self.revision is None:
            return (
                f"It was trained with the folder {self.name} (checksum {self.checksum:.12}). "
                "Get a copy of that folder, and name it with --encoder."
            )
        return (
            f"It was trained with {self.name} at revision {self.revision:.12}. To download that, "
            f"pass --encoder {shlex.quote(self.name)}, or name a folder that holds a copy."
        )


def _checksum(folder: Path, whole: bool) -> str:
    """Return a SHA-256 over every file that bears on the vectors."""
    weights = weights_in(folder)
    assert weights
    # A network of over 2 GB keeps its numbers in a second file, whose name starts the same.
    paths = [*sorted(weights.parent.glob(f"{weights.name}*")), folder / TOKENISER]
    if whole:
        paths += sorted(path for pattern in RECIPE_FILES for path in folder.glob(pattern))
    digest = hashlib.sha256()
    for path in filter(Path.is_file, paths + [folder / name for name in SETTINGS]):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
