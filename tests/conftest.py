import os
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from classbook.cli import main

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

REAL_DATA = Path(os.environ.get("CLASSBOOK_DATA") or Path(__file__).parents[1] / "data").resolve()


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
