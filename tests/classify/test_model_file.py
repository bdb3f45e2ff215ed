"""The model file: it holds plain data, and what any release stored opens under any libraries."""

import io
import json
import pickle
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from pandas.testing import assert_frame_equal
from scipy import sparse

import classbook
from classbook.classify.model_file import FORMAT, MANIFEST, StoredModel, read_model, write_model
from classbook.classify.options import MODELS
from classbook.resources import project_file
from classbook.search.arrays.steps import Step

FIXTURES = project_file("tests/fixtures")
# What the release that wrote each model gave for the first rows of its table.
PROBABILITIES = {
    f"{name}-{number}": expected
    for number in range(1, FORMAT + 1)
    for name, expected in json.loads(
        (FIXTURES / f"probabilities-{number}.json").read_text()
    ).items()
}
DECISIONS = json.loads((FIXTURES / "decisions-4.json").read_text())


def rewrite(source, target, change):
    with ZipFile(source) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    change(parts)
    with ZipFile(target, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return target


def rows_for(model):
    tables = (pd.read_csv(path) for path in sorted(FIXTURES.glob("*.csv")))
    return next(
        table for table in tables if {*model.schema.inputs, model.schema.label} <= set(table)
    )


def test_a_state_of_any_depth_comes_back(tmp_path):
    state = {"a": [{"b": np.arange(3, dtype=np.uint8)}, np.float32(2), None]}
    words = {"$array": 1.0, "$sparse": [1, 2, 3, 4]}  # what a user's data might hold
    write_model(tmp_path / "m", StoredModel({"words": words}, state | {"d": sparse.eye_array(3)}))
    stored = read_model(tmp_path / "m")
    facts, restored = stored.facts, stored.state
    assert_array_equal(restored.pop("d").toarray(), np.eye(3))
    assert_equal(restored, state)
    assert (facts["format"], facts["words"]) == (FORMAT, words)
    assert facts["versions"]["scikit-learn"] == sklearn.__version__


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.model")), ids=lambda path: path.stem)
def test_a_model_of_any_format_can_be_saved_as_plain_data(path, tmp_path):
    old = classbook.load(path)
    old.save(tmp_path / "m")
    new, rows = classbook.load(tmp_path / "m"), rows_for(old)
    assert_frame_equal(new.predict_proba(rows), old.predict_proba(rows))
    with ZipFile(tmp_path / "m") as archive:
        assert {Path(name).suffix for name in archive.namelist()} == {".json", ".npy"}
        assert not [
            w for w in (b"$bytes", b"sklearn", b"classbook.") if w in archive.read(MANIFEST)
        ]


@pytest.mark.parametrize("name", PROBABILITIES)
def test_a_stored_model_predicts_what_it_did(name):
    model, expected = classbook.load(FIXTURES / f"{name}.model"), PROBABILITIES[name]
    tolerance = 1e-5 if name.endswith("-1") else 1e-6  # as many digits as were recorded
    assert_allclose(model.predict_proba(rows_for(model))[: len(expected)], expected, atol=tolerance)


@pytest.mark.parametrize("name", DECISIONS)
def test_a_stored_model_keeps_its_positive_class_target_and_thresholds(name):
    model, expected = classbook.load(FIXTURES / f"{name}-4.model"), DECISIONS[name]
    assert Counter(model.predict(rows_for(model)).tolist()) == expected["predicted"]
    explained = classbook.explain(model)
    assert {key: explained[key] for key in expected["explained"]} == expected["explained"]


def test_every_kind_and_every_step_has_a_fixture():
    manifests = ""
    for name in PROBABILITIES:
        classbook.load(path := FIXTURES / f"{name}.model")  # which imports its kind's steps
        with ZipFile(path) as archive:
            manifests += archive.read(MANIFEST).decode()
    todays = [name for name in PROBABILITIES if name.endswith(f"-{FORMAT}")]
    assert {name.split("-")[0] for name in todays} == set(MODELS)
    assert set(re.findall(r'"step": "(\w+)"', manifests)) == set(Step.by_name)


def test_an_old_search_opens_without_the_libraries_that_stored_it():
    script = f"""
import sys, classbook
model = classbook.load({str(FIXTURES / "best-every-dense-1.model")!r})
print(model.leaderboard[0]["folds"] > 0, {{"skops", "sklearn"}} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "True set()\n"


def test_a_search_keeps_its_answers_and_its_record(people, tmp_path):
    model = classbook.fit(people)
    model.save(tmp_path / "m")
    loaded = classbook.load(tmp_path / "m")
    assert_frame_equal(loaded.predict_proba(people), model.predict_proba(people))
    for name in ("leaderboard", "estimates", "findings"):
        assert getattr(loaded, name) == getattr(model, name)
    assert model.estimates[0]["accuracy"] > 0.9
    assert not [row for row in model.leaderboard if row["note"]]


def test_an_old_search_keeps_its_estimate_and_knows_its_rows():
    model = classbook.load(FIXTURES / "best-text-4.model")
    record = read_model(FIXTURES / "best-text-4.model").state["search"]
    assert classbook.explain(model)["expected_accuracy"] == record["expected_accuracy_"]
    assert classbook.evaluate(model, test=rows_for(model))["overlap"] > 0


def test_a_damaged_or_foreign_file_is_a_clear_error(cli):
    saved = (FIXTURES / "best-1.model").read_bytes()
    flipped = saved[:99] + bytes([saved[99] ^ 255]) + saved[100:]
    np.savez(foreign := io.BytesIO(), weights=np.ones(3))
    for content in (b"", saved[:-30], flipped, pickle.dumps({}), foreign.getvalue()):
        Path("m").write_bytes(content)
        assert (
            "not a classbook model" in cli("predict", "m", FIXTURES / "tickets.csv", status=1).err
        )


def test_a_newer_file_is_a_clear_error(tmp_path):
    newer = {MANIFEST: json.dumps({"format": FORMAT + 1})}
    path = rewrite(FIXTURES / "tree-1.model", tmp_path / "m", lambda parts: parts.update(newer))
    with pytest.raises(classbook.InputError, match="install a newer one"):
        classbook.load(path)


def test_a_kind_of_column_that_is_unknown_is_refused_when_the_file_is_opened(tmp_path):
    def rename(parts):
        assert b'"number"' in parts[MANIFEST]
        parts[MANIFEST] = parts[MANIFEST].replace(b'"number"', b'"postcode"')

    table = pd.DataFrame({"size": np.linspace(0, 1, 30), "label": ["a"] * 15 + ["b"] * 15})
    classbook.fit(table, model="bayes").save(tmp_path / "m")
    with pytest.raises(classbook.InputError, match="unknown kind of column, 'postcode'"):
        classbook.load(rewrite(tmp_path / "m", tmp_path / "m", rename))


def test_a_class_that_an_old_file_names_is_never_imported(tmp_path):
    def rename(parts):
        def schema(inner):
            inner["schema.json"] = inner["schema.json"].replace(b'"KernelMachine"', b'"Stranger"')

        parts["search.bin"] = rewrite(
            io.BytesIO(parts["search.bin"]), io.BytesIO(), schema
        ).getvalue()

    path = rewrite(FIXTURES / "best-every-dense-1.model", tmp_path / "m", rename)
    with pytest.raises(classbook.InputError, match="Stranger"):
        classbook.load(path)


def test_a_sparse_matrix_that_points_outside_itself_is_refused(tmp_path):
    matrix = sparse.eye_array(3, format="csr")
    matrix.indices[0] = 99
    write_model(tmp_path / "m", StoredModel({}, {"weights": matrix}))
    with pytest.raises(ValueError, match="indices"):
        read_model(tmp_path / "m")


def test_an_array_of_pickled_objects_is_refused(tmp_path):
    write_model(tmp_path / "m", StoredModel({}, {"weights": np.ones(1)}))
    np.save(pickled := io.BytesIO(), np.array([{}]))
    rewrite(
        tmp_path / "m", tmp_path / "m", lambda parts: parts.update({"1.npy": pickled.getvalue()})
    )
    with pytest.raises(ValueError, match="allow_pickle"):
        read_model(tmp_path / "m")


def test_an_older_model_still_predicts_the_currency_that_it_was_trained_on():
    """It learnt from these cells, and stored their currency as a bare dollar sign."""
    table = pd.read_csv(FIXTURES / "fees.csv")
    model = classbook.load(FIXTURES / "bayes-dollars-4.model")
    with pytest.raises(classbook.InputError, match="has € among its"):
        classbook.predict(model, table.assign(fee=table.fee.str.replace("AUD $", "€")))
    predictions = classbook.predict(model, table, strict=True)
    assert predictions.prediction.tolist() == table.label.tolist()
