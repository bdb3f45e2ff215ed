"""`--model boost`: which columns reach the trees, and that its held-out rows stay unseen."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics import log_loss

import classbook
from classbook.classify.kinds.boost import Boost
from classbook.classify.kinds.encoding import Column
from classbook.search.plan import Plan


def held_out(rows, kinds, y, **plan):
    learner = Boost(kinds)
    learner.fit(rows, y, Plan(**plan))
    positions, p = learner.held_out
    return y[positions], p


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
    assert len(model.learner.kept) == 1
    assert np.mean(model.predict(table[5000:]) == table.label[5000:]) > 0.98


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
    X = Column("x", form, edges=[1, 2]).encode(pd.Series([0, 2, np.nan, 5]))
    assert isinstance(X, sparse.csr_array)
    assert_allclose(X.toarray(), expected)


def test_a_blank_or_unknown_category_sets_no_feature():
    column = Column("x", "category")
    column.encode(pd.Series(["b", "", "a", "b"]), learn=True)
    X = column.encode(pd.Series(["a", "", "c", "b"]))
    assert_array_equal(X.toarray(), [[0, 1], [0, 0], [0, 0], [1, 0]])
