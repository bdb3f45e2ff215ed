import gc
import io
import os
import re
import shlex
import subprocess
from contextlib import chdir, redirect_stdout
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings
from sklearn.ensemble import ExtraTreesClassifier

from classbook.classify.options import MODELS
from classbook.cli import main

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parents[1]
REAL_DATA = Path(os.environ.get("CLASSBOOK_DATA") or ROOT / "data").resolve()


def pytest_collection_modifyitems(items):
    """Of two workers, one starts by compiling the kernels and the other on tests that need none.
    The longest files come next, so that the workers end together."""
    first = (
        "fast/test_kernels",
        "course/test_grading",
        "fast/",
        "course/",
        "homework/",
        "textbook/",
    )
    items.sort(key=lambda item: [f"tests/{start}" not in item.nodeid for start in first])


def pytest_collection_finish():
    gc.freeze()  # or every full collection walks all the libraries' objects again


@pytest.fixture(scope="session", autouse=True)
def _no_outside_state(tmp_path_factory):
    """Keep the user's data folder and cache out of every test that does not ask for them."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("CLASSBOOK_DATA", str(tmp_path_factory.mktemp("no-data")))
        yield


@pytest.fixture(scope="session")
def real():
    """Return a function that gives a real data file's path, or skips the test."""

    def find(name):
        if not (REAL_DATA / name).exists():
            pytest.skip(f"needs {name}: set CLASSBOOK_DATA (see data/README.md)")
        return REAL_DATA / name

    return find


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Return a function that runs a command in a scratch folder, and expects an exit status."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        actual = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        assert actual == status, err
        return SimpleNamespace(out=out, err=err)

    return run


@pytest.fixture(scope="session")
def pdf_text():
    from pypdf import PdfReader

    return lambda path: " ".join(" ".join(p.extract_text() for p in PdfReader(path).pages).split())


@pytest.fixture
def small_forests(monkeypatch):
    """On a few rows, most of the textbook search's time goes to setting up a hundred trees."""
    monkeypatch.setattr("bestClassifier.ExtraTreesClassifier", partial(ExtraTreesClassifier, 10))


@pytest.fixture(params=MODELS)
def kind(request):
    return request.param


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Return a function that writes a file in the scratch folder, and gives its name."""
    monkeypatch.chdir(tmp_path)

    def write_file(name, content, encoding="utf-8"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode(encoding))
        return name

    return write_file


@pytest.fixture
def people():
    """A table with two numbers, a category and blanks, whose label follows from the height."""
    rng = np.random.default_rng(0)
    tall = np.arange(60) % 2 == 0
    return pd.DataFrame(
        {
            "age": np.where(np.arange(60) % 13 == 5, np.nan, rng.integers(20, 40, 60)),
            "height": (1.5 + 0.3 * tall + 0.1 * rng.random(60)).round(2),
            "town": rng.choice(["Köln", "Lyon", "New York"], 60),
            "label": np.where(tall, "tall", "short"),
        }
    )


@pytest.fixture(scope="session")
def run_examples():
    """Return a function that runs a manual page's examples in a folder, and gives their output."""

    def run(page, folder):
        text = (ROOT / "docs" / page).read_text("utf-8")
        # All but plain shell runs in this process, which has imported the libraries already.
        with chdir(folder), redirect_stdout(io.StringIO()) as printed:
            for language, code in re.findall(r"```(sh|python)\n(.*?)```", text, re.DOTALL):
                if language == "python":
                    exec(code, {})
                    continue
                for part in filter(str.strip, re.split(r"(?m)^(classbook .*)$", code)):
                    if part.startswith("classbook "):
                        assert main(shlex.split(part, comments=True)[1:]) == 0
                    else:
                        print(subprocess.check_output(["bash", "-ec", part], text=True))
        return printed.getvalue()

    return run
