import json
import shutil
from pathlib import Path

import pytest

from classbook.course.handout.kit import write_handout

PLAIN = Path(__file__).with_name("plain")


@pytest.fixture(scope="session")
def kit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kit")
    write_handout(folder)
    return folder


@pytest.fixture
def plain(tmp_path):
    """Return a function that copies the plain solutions, with one piece of one file replaced."""

    def copy(module=None, old="", new="", name="submission"):
        folder = Path(shutil.copytree(PLAIN, tmp_path / name))
        if module:
            text = (folder / f"{module}.py").read_text()
            assert not old or text.count(old) == 1
            (folder / f"{module}.py").write_text(text.replace(old, new) if old else text + new)
        return folder

    return copy


@pytest.fixture
def graded(cli):
    """Return a function that grades a submission, and gives its score and each failure's text."""

    def grade(*arguments):
        result = json.loads(cli("grade", "--json", *arguments).out)
        failures = {t["name"]: t["output"] for t in result["tests"] if t["status"] == "failed"}
        return result["score"], failures

    return grade
