"""A model file holds no training row, and spells out nothing that fewer than five rows hold."""

import io
import json
from string import ascii_lowercase
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits
from sklearn.pipeline import make_pipeline

import classbook
from classbook.classify.model_file import MANIFEST, read_model
from classbook.classify.options import MODELS, ONLINE
from classbook.privacy.numbers import blurred, blurred_each, round_between
from classbook.resources import project_file
from classbook.search.arrays.export import export
from classbook.search.arrays.steps import Kernel
from classbook.search.concealing import without_rows
from classbook.search.kernels import KernelMachine
from classbook.search.views import Rescale

FIXTURES = project_file("tests/fixtures")


def patients(rng, n):
    """Each has a name, an address and numbers of their own. The label follows from a circle."""
    names = ["".join(row).title() for row in rng.choice(list(ascii_lowercase), (n, 9))]
    age = rng.uniform(20, 80, n).round(4)
    salary = rng.uniform(20_000, 120_000, n).round(2)
    is_ill = np.hypot((age - 50) / 30, (salary - 70_000) / 50_000) < 0.8
    accounts = rng.choice(10**9, n, replace=False) + 10**9
    notes = [
        f"called about account {number} for {name}"
        for number, name in zip(accounts, names, strict=True)
    ]
    table = {
        "surname": pd.Categorical(names),
        "rank": pd.Categorical(names, ordered=True),
        "email": [f"{name}@example.org" for name in names],
        "age": age,
        "salary": salary,
        "bonus": np.where(np.arange(n) == 7, salary / 7, np.nan),
        "note": notes,
        "hiv": np.where(is_ill, "positive", "negative"),
    }
    return pd.DataFrame(table), [*names, *map(str, accounts)]


def contents(path):
    """Return all of a file's bytes, and its numbers: each list's, and each matrix's by column."""
    with ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    vectors = list(lists_in(json.loads(parts[MANIFEST])))
    for name, part in parts.items():
        if name != MANIFEST:
            array = np.load(io.BytesIO(part)).astype(float)
            vectors += list(array.T) if array.ndim == 2 else [array.ravel()]
    return b"".join(parts.values()).replace(b"\0", b"").lower(), vectors


def lists_in(value):
    items = list(value.values()) if isinstance(value, dict) else value
    if isinstance(items, list):
        yield np.array([item for item in items if isinstance(item, int | float)], float)
        for item in items:
            yield from lists_in(item)


def gap_ratios(numbers):
    """No change of units alters the ratio of one gap between neighbours to the next."""
    gaps = np.diff(np.unique(numbers[np.isfinite(numbers)]))
    return np.abs(np.log(gaps[1:] / gaps[:-1]))


def n_matches(found, planted, tolerance):
    found = np.sort(found)
    ends = [np.searchsorted(found, planted * (1 + sign * tolerance)) for sign in (-1, 1)]
    return np.count_nonzero(ends[0] != ends[1])


def holds_in_any_units(vector, planted):
    """Say whether two ratios in a row match, as they do for any four neighbouring values."""
    ours, theirs = gap_ratios(vector), gap_ratios(planted)
    if min(len(ours), len(theirs)) < 2:
        return False
    pairs = [np.sort(np.c_[each[1:], each[:-1]]) for each in (ours[:3000], theirs)]
    return np.sum(cdist(*pairs, "chebyshev").min(axis=0) < 1e-5) > 2


def assert_gives_nobody_away(path, table, secrets):
    text, vectors = contents(path)
    assert not [secret for secret in secrets if secret.lower().encode() in text]
    for name in ("age", "salary", "bonus"):
        planted = table[name].dropna().to_numpy()
        # Of thousands of stored numbers, one may equal a planted one by chance.
        assert n_matches(np.concatenate(vectors), planted, 1e-12) <= len(planted) // 100
        assert not [vector for vector in vectors if holds_in_any_units(vector, planted)]


def test_the_search_finds_what_an_older_file_gave_away():
    table = pd.read_csv(FIXTURES / "parts.csv")
    _, vectors = contents(FIXTURES / "best-every-dense-2.model")
    assert any(holds_in_any_units(vector, table.width.to_numpy()) for vector in vectors)
    assert b"invoice" in contents(FIXTURES / "tree-1.model")[0]


@pytest.mark.parametrize("kind", MODELS)
@settings(
    max_examples=3,
    derandomize=True,
    deadline=None,
    phases=[Phase.generate],  # Shrinking would take minutes of fits.
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(seed=st.integers(0, 1000), n=st.integers(60, 240), is_weighted=st.booleans())
def test_no_name_or_number_can_be_read_from_a_file(kind, tmp_path, seed, n, is_weighted):
    rng = np.random.default_rng(seed)
    table, secrets = patients(rng, n)
    weighted = table.assign(w=rng.choice([1, 5], n) if is_weighted else 1)
    columns = {"email": "category", "note": "text"}
    classbook.fit(weighted, "hiv", kind, weight="w", columns=columns, output=tmp_path / "m")
    assert_gives_nobody_away(tmp_path / "m", table, secrets)
    explained = json.dumps(classbook.explain(tmp_path / "m")).lower()
    assert not [secret for secret in secrets if secret.lower() in explained]


@pytest.mark.parametrize("usual", [0, -1, 40])
def test_a_columns_mean_does_not_give_away_its_one_unusual_number(usual, tmp_path):
    X = np.random.default_rng(0).normal(size=(80, 2))
    bonus = np.where(np.arange(80) == 7, 123456.789, usual)
    table = pd.DataFrame({"x": X[:, 0], "z": X[:, 1], "bonus": bonus, "label": X.sum(axis=1) > 0})
    classbook.fit(table, output=tmp_path / "m")
    _, vectors = contents(tmp_path / "m")
    assert not np.isclose(np.concatenate(vectors), bonus.mean(), rtol=1e-6).any()


def test_a_kernel_member_keeps_no_row(tmp_path):
    table, secrets = patients(np.random.default_rng(0), 240)
    model = classbook.fit(table[["age", "salary", "hiv"]], output=tmp_path / "m")
    members = [member["name"] for member in classbook.explain(model)["members"]]
    assert any("kernel" in name or "SVM" in name for name in members)
    assert_gives_nobody_away(tmp_path / "m", table, secrets)
    fresh, _ = patients(np.random.default_rng(1), 500)
    assert np.mean(model.predict(fresh) == fresh.hiv) > 0.93


@pytest.mark.parametrize(
    "view, machine",
    [
        ("standard", KernelMachine("RBF", 1.5)),
        ("ranked", KernelMachine("RBF", 1.5, C=10)),
        ("raw", KernelMachine("Laplacian", 1.5, landmarks=200)),
    ],
)
def test_landmarks_lie_away_from_every_row_and_score_as_the_rows_did(view, machine):
    X, y = load_digits(return_X_y=True)
    pipeline = make_pipeline(Rescale(view), machine).fit(X[:600], y[:600])
    exact = export(pipeline, 10)
    stored = without_rows(exact, X[:600], y[:600], 1000)
    assert np.mean(stored(X[600:]).argmax(axis=1) == exact(X[600:]).argmax(axis=1)) > 0.96
    [landmarks] = [step.rows for step in stored.steps if isinstance(step, Kernel)]
    rows = pipeline[0].transform(X[:600])
    spacing = np.sort(cdist(rows, rows))[:, 1].min()
    assert cdist(landmarks, rows).min() > spacing / 3


@pytest.mark.parametrize("kind", ONLINE)
def test_an_update_of_one_row_keeps_the_promise_and_spells_a_word_at_its_fifth(kind, tmp_path):
    table, secrets = patients(np.random.default_rng(0), 106)
    table = table.drop(columns="rank")
    table.loc[100:, "note"] += " zymurgy"
    classbook.fit(table[:100], model=kind, output=tmp_path / "m")
    for row in range(100, 105):
        assert b"zymurgy" not in contents(tmp_path / "m")[0]
        classbook.fit(table[row : row + 1], output=tmp_path / "m", update=True)
    assert b"zymurgy" in contents(tmp_path / "m")[0]
    assert_gives_nobody_away(tmp_path / "m", table, secrets)
    for column in read_model(tmp_path / "m").state["columns"]:
        assert_array_equal(column["keys"], np.sort(column["keys"]))


@pytest.mark.parametrize("kind", MODELS)
def test_the_order_of_the_rows_leaves_no_trace_in_a_vocabulary(kind, tmp_path):
    table, _ = patients(np.random.default_rng(0), 80)
    table = table[["surname", "note", "salary", "hiv"]]
    found = []
    for rows in (table, table[::-1]):
        classbook.fit(rows, model=kind, output=tmp_path / "m")
        stored = read_model(tmp_path / "m")
        keys = [column["keys"] for column in stored.state["columns"]]
        found.append([keys, stored.facts["typical"]["counts"], stored.facts["typical"]["words"]])
    np.testing.assert_equal(*found)


def test_no_leaf_and_no_range_counts_fewer_than_five_rows():
    rng = np.random.default_rng(0)
    table, _ = patients(rng, 200)
    table = table[["age", "salary", "hiv"]]
    tree = classbook.fit(table, model="tree")
    assert min(rule["rows"] for rule in classbook.explain(tree)["rules"]) >= 5
    for kind in ONLINE:
        state = classbook.fit(table, model=kind).predictor.learner.state()
        sizes = state.get("tallies", state)["counts"].sum(axis=1)
        assert sizes[sizes > 0].min() >= 5
    # A row that weighs 5 is still one row.
    heavy = classbook.fit(table.assign(w=np.resize([1, 5], 200)), "hiv", "tree", weight="w")
    leaves = heavy.predict_proba(table).round(9).value_counts()
    assert leaves.min() >= 5


@pytest.mark.parametrize("kind", MODELS)
def test_a_rare_word_still_counts_and_only_a_new_row_shows_it(kind):
    texts = ["my parcel is late", "parcel went missing", "refund my money", "refund it please"]
    model = classbook.fit(texts, ["post", "post", "pay", "pay"], kind)
    answers = classbook.predict(model, ["a parcel", "a refund"], why=True)
    assert list(answers.prediction) == ["post", "pay"]
    assert "parcel" in answers.reason_1[0] or "refund" in answers.reason_1[1]
    explained = json.dumps(classbook.explain(model))
    assert "parcel" not in explained and "refund" not in explained


def test_a_rare_category_is_known_again_in_another_case_and_has_its_weight():
    towns = [f"Town{a}{b}" for a in "abcdefgh" for b in "abcdefgh"]
    table = pd.DataFrame({"town": pd.Categorical(towns * 4), "label": ["n", "y"] * 128})
    model = classbook.fit(table, model="bayes", independent=True)
    assert list(model.predict(table.assign(town=table.town.str.upper()))) == list(table.label)
    assert classbook.explain(model)["columns"][0]["weight"] > 0.2


@pytest.mark.parametrize("kind", MODELS)
def test_explain_says_to_fit_an_older_model_again_even_once_it_is_saved_anew(kind, cli):
    classbook.load(FIXTURES / f"{kind}-2.model").save("m")
    assert "fitted again before it is shared" in cli("explain", "m").out
    assert "fitted again" not in cli("explain", FIXTURES / f"{kind}-5.model").out


numbers = st.floats(-1e300, 1e300, allow_subnormal=False)


@given(numbers, numbers)
def test_a_round_number_parts_the_ends_of_any_gap(a, b):
    low, high = np.sort([[a], [b]], axis=0)
    [between] = round_between(low, high)
    assert low <= between <= high and (between < high or a == b)


@given(st.lists(st.integers(-(10**6), 10**6), min_size=2, unique=True), st.integers(-3, 9))
def test_blurred_numbers_keep_their_order_and_span_but_not_their_values(values, power):
    column = np.sort(values) * 10.0**power
    moved = blurred(column, column)
    assert (np.diff(moved) >= 0).all() and moved[0] <= column[0] and column[-1] <= moved[-1]
    assert not np.isin(moved[np.abs(column) > 9], column).any()


@given(st.lists(st.sampled_from([np.nan, 3, 10.5, 11, 250, -40]), min_size=24, max_size=24))
def test_columns_are_blurred_together_as_each_is_without_its_blanks(cells):
    columns = np.reshape(cells, (3, 8)).astype(float)
    for column, moved in zip(columns, blurred_each(columns, columns), strict=True):
        is_filled = ~np.isnan(column)
        assert_array_equal(moved[is_filled], blurred(column[is_filled], column[is_filled]))
        assert np.isnan(moved[~is_filled]).all()


@pytest.mark.parametrize("value", [-5234.17, 5234.17])
@pytest.mark.parametrize("inward", [False, True])
def test_a_columns_only_value_is_blurred_to_a_round_number(value, inward):
    [moved] = blurred([value], np.array([value, np.nan]), inward)
    assert moved % 100 == 0 and abs(moved - value) < abs(value) / 2
