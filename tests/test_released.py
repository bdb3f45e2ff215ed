"""What a released main offered still works: its names, arguments, flags and model files."""

import inspect
import json
from functools import reduce
from importlib import import_module

import pytest
from numpy.testing import assert_allclose

import classbook
from classbook.cli import main
from classbook.resources import project_file

FIXTURES = project_file("tests/fixtures")
# Arguments are listed in order, with "=" after those that have a default.
RELEASED = json.loads((FIXTURES / "names-1.json").read_text())
PROBABILITIES = json.loads((FIXTURES / "probabilities-1.json").read_text())
TABLES = {
    "best-booster": "parts.csv",
    "best-every-dense": "parts.csv",
    "best-selection": "orders.csv",
    "best-every-sparse": "orders.csv",
}


def check_arguments(function, released):
    """Every call that fitted the released signature must mean the same under today's."""
    today = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    signature = inspect.Signature(today)
    names = [word.rstrip("=") for word in released.split() if not word.startswith("*")]
    required = [name for name in names if name in released.split()]
    signature.bind(**dict.fromkeys(required))
    signature.bind(**dict.fromkeys(names))
    assert list(signature.bind(*names).arguments)[: len(names)] == names
    if "**" in released:
        signature.bind(*names, encoding="utf-8")


@pytest.mark.parametrize("path", RELEASED["modules"])
def test_released_names_import_and_take_their_arguments(path):
    module = import_module(path)
    for name, arguments in RELEASED["modules"][path].items():
        found = reduce(getattr, name.split("."), module)
        if arguments is not None:
            check_arguments(found, arguments)


@pytest.mark.parametrize("command", RELEASED["flags"])
def test_released_flags_are_still_taken(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    assert set(RELEASED["flags"][command].split()) <= set(
        capsys.readouterr().out.replace(",", " ").split()
    )


@pytest.mark.parametrize("name", PROBABILITIES)
def test_a_model_of_format_1_predicts_what_it_did(name):
    model, expected = classbook.load(FIXTURES / f"{name}-1.model"), PROBABILITIES[name]
    actual = model.predict_proba(FIXTURES / TABLES.get(name, "tickets.csv"))
    assert_allclose(actual[: len(expected)], expected, atol=1e-5)
