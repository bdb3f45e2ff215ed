"""docs/api.md is an index of what the manual shows in use: no more, and no less."""

import re
import tomllib
from importlib import import_module
from pathlib import Path

import pytest

import classbook
from classbook.cli import main

ROOT = Path(__file__).parents[1]
INDEX = ROOT / "docs/api.md"
PAGES = [ROOT / "README.md", ROOT / "data/README.md", *sorted({*ROOT.glob("docs/*.md")} - {INDEX})]
MANUAL = "\n".join(page.read_text("utf-8") for page in [*PAGES, *ROOT.glob("notebooks/*.ipynb")])
FLAT = [path.stem for path in ROOT.glob("*.py") if not path.stem.startswith("test_")]


def rows(heading):
    """Yield the quoted words of each row under a heading, and the text of the page it links to."""
    section = INDEX.read_text("utf-8").split(f"\n## {heading}\n")[1].split("\n#")[0]
    for row in re.findall(r"(?m)^\| `.*", section):
        page = INDEX.parent / re.search(r"\]\(([^)#]+)", row)[1]
        yield re.findall("`(.*?)`", row), page.read_text("utf-8")


NAMES = {(module, name): page for (module, *names), page in rows("Python") for name in names}
COMMANDS = {command: page for commands, page in rows("Commands") for command in commands}


@pytest.fixture
def printed(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(arguments)
        assert stop.value.code == 0
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize(("module", "name"), NAMES)
def test_an_indexed_name_exists_and_is_shown_on_its_page(module, name):
    home = "classbook.course.checking" if module == "checking" else module
    assert hasattr(import_module(home), name)
    assert re.search(rf"[`.@ ]{name}\b", NAMES[module, name])


def test_the_package_offers_just_its_indexed_names():
    assert set(classbook.__all__) == {name for module, name in NAMES if module == "classbook"}


def test_every_name_that_the_manual_uses_is_indexed():
    module = rf"(?:classbook|checking|{'|'.join(FLAT)})\b"
    used = set(re.findall(rf"\b({module})\.(?!py\b|dat\b)(\w+)\b(?!\.\w)", MANUAL))
    for home, names in re.findall(rf"from ({module}[\w.]*) import ([\w, ]+)", MANUAL):
        used |= {(home, name) for name in names.split(", ")}
    assert {("classbook.search.plan", "Plan"), ("classbook", "load")} <= used <= set(NAMES)


def test_every_command_is_indexed_and_shown_on_its_page(printed):
    assert set(COMMANDS) == set(re.findall(r"(?m)^    (\w+)", printed("--help")))
    for command, page in COMMANDS.items():
        assert re.search(rf"(classbook |`){command}\b", page)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_manual_shows_every_flag(command, printed):
    flags = set(re.findall(r"(?m)^  (-[\w-]+)", printed(command, "--help"))) - {"-h"}
    assert flags and not flags - set(re.findall(r"(?<![\w-])-[\w-]+", MANUAL))


def test_every_flag_that_the_manual_shows_is_taken(printed):
    usage = printed("--help") + "".join(printed(command, "--help") for command in COMMANDS)
    # The examples of Dask, of gunicorn, of the benchmarks and of the kit have flags of their own.
    ours = re.sub(
        r"(?m)^\$ dask .*|`(gunicorn |python benchmarks/|python check.py).*?`", "", MANUAL
    )
    assert set(re.findall(r"--[a-z][\w-]*", ours)) <= set(re.findall(r"--[\w-]+", usage))


def test_the_version_is_the_projects_and_heads_the_changelog(printed):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    assert printed("--version") == f"classbook {version}\n"
    assert re.search(r"(?m)^## (.*)", (ROOT / "CHANGELOG.md").read_text("utf-8"))[1] == version
