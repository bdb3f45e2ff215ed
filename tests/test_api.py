"""docs/api.md lists all that is public, and nothing else."""

import ast
import inspect
import json
import re
from pathlib import Path
from pkgutil import resolve_name

import pytest
from sklearn.base import BaseEstimator

import classbook
from classbook.cli import main

ROOT = Path(__file__).parents[1]
FLAT = [path.stem for path in ROOT.glob("*.py") if not path.stem.startswith("test_")]


def table(heading):
    """Return the first cell of each row under a heading, with the second."""
    page = (ROOT / "docs/api.md").read_text("utf-8")
    section = page.split(f"\n## {heading}\n")[1].split("\n#")[0]
    return dict(re.findall(r"^\| `?([\w.]+)`? \| (`.*?) \|", section, re.MULTILINE))


def quoted(cell):
    return set(re.findall("`(.*?)`", cell))


LISTED = {n: quoted(cell) for n, cell in (table("The package") | table("The flat modules")).items()}
MOVED = {name: quoted(cell) for name, cell in table("Names kept for older programs").items()}


def is_ours(thing):
    return thing.__module__.split(".")[0] in ("classbook", *FLAT)


def defined_in(module):
    for node in ast.parse(inspect.getsource(module)).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            names = (part for part in ast.walk(node) if isinstance(part, ast.Name))
            yield from (name.id for name in names if isinstance(name.ctx, ast.Store))


def members(kind):
    """Return what a class of ours and a fitted instance offer, less what scikit-learn adds."""
    names = {name for base in filter(is_ours, kind.__mro__) for name in vars(base)}
    if kind is classbook.Model:
        return names | set(vars(classbook.load(ROOT / "tests/fixtures/tree-2.model")))
    if issubclass(kind, BaseEstimator):
        names |= set(vars(kind().fit([[0, 1], [0, 2], [3, 0], [4, 0]], list("aabb"))))
    names -= {"n_features_in_", *inspect.signature(kind).parameters}
    return {name for name in names if not name.endswith("_request")}


def listed_for(kind):
    return set().union(*(LISTED[name] for name in LISTED if resolve_name(name) in kind.__mro__))


def public(names):
    return {name for name in names if not name.startswith("_")}


def test_the_packages_names():
    assert LISTED["classbook"] == set(classbook.__all__)


@pytest.mark.parametrize("name", FLAT)
def test_a_flat_modules_names(name):
    module = resolve_name(name)
    assert LISTED[name] == public(defined_in(module))
    releases = [json.loads(path.read_text()) for path in ROOT.glob("tests/fixtures/names-*")]
    released = {path.split(".")[0] for each in releases for path in each["modules"][name]}
    assert MOVED.get(name, set()) == released - LISTED[name]


NAMES = {f"{module}.{name}" for module in ("classbook", *FLAT) for name in LISTED[module]}
NAMES |= {name for name in LISTED if "." in name}


@pytest.mark.parametrize("name", sorted(name for name in NAMES if re.search(r"\.[A-Z][a-z]", name)))
def test_a_classs_members(name):
    kind = resolve_name(name)
    if inspect.isclass(kind) and not issubclass(kind, Exception):
        assert listed_for(kind) == public(members(kind))
    else:
        assert name not in LISTED


def test_the_commands_and_their_flags(capsys):
    def usage(*command):
        with pytest.raises(SystemExit):
            main([*command, "--help"])
        return capsys.readouterr().out

    rows = table("Commands")
    commands = {name for name in rows if name.islower()}
    assert commands == set(re.findall(r"^    (\w+)", usage(), re.MULTILINE))
    for command in commands:
        cells = [rows[command], *(rows[group] for group in re.findall("[A-Z]+", rows[command]))]
        options = " ".join(re.findall(r"^  (-.*?)(?:  |$)", usage(command), re.MULTILINE))
        assert quoted("".join(cells)) | {"-h", "--help"} == set(re.findall(r"-[\w-]+", options))


def test_every_name_that_the_manual_uses_is_listed():
    pages = {*ROOT.glob("docs/*.md"), *ROOT.glob("notebooks/*.ipynb"), ROOT / "README.md"}
    text = "\n".join(page.read_text("utf-8") for page in pages - {ROOT / "docs/api.md"})
    module = rf"(?:classbook|{'|'.join(FLAT)})\b"
    used = set(re.findall(rf"\b{module}(?:\.(?!py\b|dat\b)\w+)+(?! import)\b(?!\.\w)", text))
    for home, names in re.findall(rf"from ({module}[\w.]*) import ([\w, ]+)", text):
        used |= {f"{home}.{name}" for name in names.split(", ")}
    assert {"classbook.search.plan.Plan", "classbook.load"} <= used <= NAMES
