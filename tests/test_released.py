"""What a released main offered still works: its names, arguments, flags and model files."""

import inspect
import json
from functools import reduce
from importlib import import_module

import pytest

import classbook
from classbook.cli import main
from classbook.resources import project_file

FIXTURES = project_file("tests/fixtures")
# A file for each release. Arguments are in order, with "=" after those that have a default.
RELEASES = {path.stem: json.loads(path.read_text()) for path in sorted(FIXTURES.glob("names-*"))}


def released(part):
    """Parametrise a test over the entries of that part of every release."""
    cases = [
        pytest.param(name, entry, id=f"{release}:{name}")
        for release, parts in RELEASES.items()
        for name, entry in parts.get(part, {}).items()
    ]
    return pytest.mark.parametrize(("name", "entry"), cases)


def check_arguments(function, released):
    """Every call that fitted the released signature must mean the same under today's."""
    today = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    signature = inspect.Signature(today)
    names = [word.rstrip("=") for word in released.split() if not word.startswith("*")]
    signature.bind(**dict.fromkeys(name for name in names if name in released.split()))
    signature.bind(**dict.fromkeys(names))
    positional = names[: len(released.partition("*")[0].split())]
    assert list(signature.bind(*positional).arguments) == positional
    if "**" in released:
        signature.bind(*positional, encoding="utf-8")


@released("modules")
def test_released_names_import_and_take_their_arguments(name, entry):
    module = import_module(name)
    for member, arguments in entry.items():
        found = reduce(getattr, member.split("."), module)
        if arguments is not None:
            check_arguments(found, arguments)


@released("attributes")
def test_fitted_objects_have_their_released_attributes(name, entry):
    X, y = [[0, 1], [0, 2], [3, 0], [4, 0]], list("aabb")
    module, kind = name.split(".")
    if kind == "Model":
        fitted = classbook.load(FIXTURES / "tree-2.model")
    else:
        fitted = getattr(import_module(module), kind)().fit(X, y)
    assert [attribute for attribute in entry.split() if not hasattr(fitted, attribute)] == []


@released("flags")
def test_released_flags_are_still_taken(name, entry, capsys):
    with pytest.raises(SystemExit):
        main([name, "--help"])
    assert set(entry.split()) <= set(capsys.readouterr().out.replace(",", " ").split())
