from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from classbook.learners import NAMES


@pytest.fixture(params=NAMES)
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
