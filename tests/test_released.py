"""What a released main offered still works: its names, arguments, flags and model files."""

import inspect
import json
from functools import reduce
from importlib import import_module

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import classbook
from classbook.cli import main
from classbook.resources import project_file

FIXTURES = project_file("tests/fixtures")
# A file for each release. Arguments are in order, with "=" after those that have a default.
RELEASES = {path.stem: json.loads(path.read_text()) for path in sorted(FIXTURES.glob("names-*"))}
PROBABILITIES = json.loads((FIXTURES / "probabilities-1.json").read_text())
TABLES = {
    "best-booster": "parts.csv",
    "best-every-dense": "parts.csv",
    "best-selection": "orders.csv",
    "best-every-sparse": "orders.csv",
}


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


@pytest.mark.parametrize("name", PROBABILITIES)
def test_a_model_of_format_1_predicts_what_it_did(name):
    model, expected = classbook.load(FIXTURES / f"{name}-1.model"), PROBABILITIES[name]
    actual = model.predict_proba(FIXTURES / TABLES.get(name, "tickets.csv"))
    assert_allclose(actual[: len(expected)], expected, atol=1e-5)


def test_read_like_spells_cells_and_labels_as_training_did(write):
    from classbook.data.examples import read_examples, read_like
    from classbook.data.options import Reading

    table = pd.DataFrame({"tier": ["Gold", "Tin"] * 2, "y": [1, 0] * 2})
    schema, batches = read_examples(table, None, Reading())
    assert len(list(batches)) == 1
    for each in (schema, classbook.fit(table, model="bayes").schema):
        [(rows, labels)] = read_like(write("t.csv", "tier,y\nGOLD,1\n"), each, Reading(), "y")
        assert (rows.tier.tolist(), labels.tolist()) == (["Gold"], [1])
