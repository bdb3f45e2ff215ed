"""`--model boost`: which columns reach the trees, and that its held-out rows stay unseen."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.metrics import log_loss
from sklearn.preprocessing import OneHotEncoder

import classbook
from classbook.classify.learners.blended import Boost
from classbook.classify.learners.encoding import ColumnEncoder
from classbook.search.plan import Plan
from classbook.search.table import EFFECT_ROWS, TableInputs


def held_out(rows, kinds, y, **plan):
    learner = Boost(kinds)
    held = learner.fit(rows, y, Plan(**plan)).held_out
    return held.y, held.probabilities


def test_of_the_rows_given_nine_in_ten_nine_in_ten_are_right():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(13_000, 5))).add_prefix("x")
    odds = np.exp(table.x0 + table.x1 * (table.x2 > 0) + 0.7 * np.sign(table.x3))
    table["label"] = np.where(rng.random(len(table)) < odds / (1 + odds), "yes", "no")
    p = classbook.fit(table[:3000], model="boost").predict_proba(table[3000:])
    right, sure = p.idxmax(axis=1) == table.label[3000:], p.max(axis=1).between(0.85, 0.95)
    assert right.mean() < 0.8 and sure.sum() > 500
    assert right[sure].mean() == pytest.approx(0.9, abs=0.03)


def test_categories_too_rare_for_the_trees_still_count(tmp_path):
    shop = np.random.default_rng(0).integers(1000, size=6000)
    table = pd.DataFrame({"shop": [f"s{i}" for i in shop], "label": shop % 3})
    classbook.fit(table[:5000], model="boost", columns={"shop": "category"}).save(tmp_path / "m")
    model = classbook.load(tmp_path / "m")
    assert np.mean(model.predict(table[5000:]) == table.label[5000:]) > 0.98


def test_a_rare_category_tells_among_more_classes_than_it_has_effects_on():
    shop = np.random.default_rng(0).integers(400, size=3000)
    table = pd.DataFrame({"shop": [f"s{i}" for i in shop], "label": shop % 40})
    model = classbook.fit(table[:2500], model="boost", columns={"shop": "category"})
    assert np.mean(model.predict(table[2500:]) == table.label[2500:]) > 0.98


def test_effects_are_ridge_regression_and_leave_out_a_rows_own_label(monkeypatch):
    monkeypatch.setattr("classbook.search.table.BACKFITTING_PASSES", 100)
    rng = np.random.default_rng(0)
    X, y, rows = 2.0 + rng.integers(150, size=(900, 2)), rng.integers(2, size=900), np.arange(900)
    table = TableInputs(X, [152, 152], y, rows)
    wanted, one_hot = 1.0 * (y == table.effect_classes[0]), OneHotEncoder().fit_transform(X)
    peer = Ridge(EFFECT_ROWS, fit_intercept=False, tol=1e-9).fit(one_hot, wanted - wanted.mean())
    assert_allclose(table.step(rows)(X)[:, -2:].sum(axis=1), peer.predict(one_hot), atol=1e-4)

    before = table.split(rows[:800], rows[800:])
    table.y = np.r_[1 - y[0], y[1:800], 1 - y[800:]]
    after = table.split(rows[:800], rows[800:])
    assert_array_equal(before[0][0], after[0][0])
    table.y[0] = y[0]
    assert_equal(table.split(rows[:800], rows[800:]), before)


def test_a_small_gap_between_two_large_prices_is_found():
    rng = np.random.default_rng(0)
    listed, cut = rng.uniform(100, 9000, 1500), rng.uniform(0, 20, 1500)
    table = pd.DataFrame({"listed": listed, "paid": listed - cut, "label": cut > 10})
    model = classbook.fit(table[:1000], model="boost")
    assert np.mean(model.predict(table[1000:]) == table.label[1000:]) > 0.97


def test_noise_words_and_categories_look_like_noise():
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{j}" for j in row) for row in rng.integers(2000, size=(300, 12))]
    rows = pd.DataFrame({"note": texts, "shop": rng.integers(150, size=300).astype(str)})
    y, p = held_out(rows, {"note": "text", "shop": "category"}, rng.integers(2, size=300))
    assert log_loss(y, p) == pytest.approx(np.log(2), abs=0.03)


def test_a_subject_does_not_vouch_for_itself():
    rng = np.random.default_rng(0)
    patient = np.arange(600) // 3
    rows = pd.DataFrame({"patient": patient.astype(str), "pulse": rng.normal(size=600)})
    kinds, labels = {"patient": "category", "pulse": "number"}, rng.integers(2, size=200)[patient]
    assert log_loss(*held_out(rows, kinds, labels)) < 0.3
    assert log_loss(*held_out(rows, kinds, labels, groups=patient)) > 0.65


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("value", [[0], [2], [np.nan], [5]]),
        ("rank", [[1 / 3], [2 / 3], [0], [1]]),
        ("ranges", [[1, 0, 0], [0, 1, 0], [0, 0, 0], [0, 0, 1]]),
        ("steps", [[0, 0, 0], [1, 0, 0], [0, 0, 1], [1, 1, 0]]),
    ],
)
def test_each_form_of_a_number(form, expected):
    X = ColumnEncoder("x", form, edges=[1, 2]).encode(pd.Series([0, 2, np.nan, 5]))
    assert isinstance(X, sparse.csr_array)
    assert_allclose(X.toarray(), expected)


def test_a_blank_or_unknown_category_sets_no_feature():
    column = ColumnEncoder("x", "category")
    column.encode(pd.Series(["b", "", "a", "b"]), learn=True)
    X = column.encode(pd.Series(["a", "", "c", "b"]))
    assert sorted(X.toarray()[[0, 3]].tolist()) == [[0, 1], [1, 0]]
    assert not X.toarray()[[1, 2]].any()
