"""`--model bayes`: its evidence, its calibration, and that any stream equals one batch."""

import pickle
from copy import deepcopy
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, softmax
from sklearn.metrics import log_loss
from sklearn.naive_bayes import CategoricalNB, ComplementNB, MultinomialNB
from sklearn.preprocessing import normalize

import classbook
from classbook.classify.learners import bernoulli as bayes
from classbook.classify.learners import calibrated_bayes, ranges, tallies
from classbook.classify.learners.calibrated_bayes import CalibratedBayes
from classbook.classify.learners.encoding import ColumnEncoder
from classbook.classify.migrations import format4_state
from classbook.classify.migrations.bayes import Multinomial
from classbook.privacy.terms import key_of
from classbook.resources import project_file

FIXTURES = project_file("tests/fixtures")
KINDS = {"size": "number", "town": "category", "note": "text"}


def fitted(rows, y, kinds=None):
    learner = CalibratedBayes(kinds or dict.fromkeys(rows, "number"))
    learner.fit(rows, np.asarray(y))
    return learner


def mixed_rows(n, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.integers(3, size=n)
    size = np.where(rng.random(n) < 0.1, np.nan, rng.normal(y))
    town = np.array(["", "Köln", "Lyon", "Pisa", "York"])[y + rng.integers(3, size=n)]
    note = [" ".join(f"w{j}" for j in rng.integers(k, k + 12, rng.integers(5))) for k in 2 * y]
    return pd.DataFrame({"size": size, "town": town, "note": note}), y


def counted(form, cells, y):
    [tally] = tallies.new_tallies([ColumnEncoder(cells.name, form)])
    coded = tally.encode(cells.to_frame(), learn=True)
    tally.add(coded, y, y.max() + 1)
    return tally, coded


@pytest.mark.parametrize(
    "x",
    [
        (7, 7, np.nan, np.nan),
        ("red", "red", None, None),
        (47.6060, 47.6060, 47.6063, 47.6063),
        (16777216, 16777216, 16777217, 16777217),
        (-1e-300, -1e-300, 1e-300, 1e-300),
        (1, 1, 1 + 2**-52, 1 + 2**-52),
    ],
)
def test_blanks_and_close_numbers_are_told_apart(x):
    table = pd.DataFrame({"x": x, "label": list("aabb")})
    assert "".join(classbook.fit(table, model="bayes").predict(table)) == "aabb"


def test_many_close_numbers_stay_apart_in_a_bounded_tally():
    latitude = 47.606 + 0.0003 * np.random.default_rng(0).random(20_000)
    rows, y = pd.DataFrame({"latitude": latitude}), 1 * (latitude > 47.60615)
    learner = fitted(rows, y)
    assert np.mean(learner.probabilities(rows).argmax(axis=1) == y) > 0.98
    assert learner.tallies[0].ranges.counts.shape[1] <= 1 + tallies.RANGES


@pytest.mark.parametrize("n", [4, 40, 2000])
def test_ten_copies_of_a_column_say_what_one_does(n):
    y = np.arange(n) % 2
    x = np.random.default_rng(0).normal(1.5 * y)
    once, often = pd.DataFrame({"x": x}), pd.DataFrame({f"x{j}": x * (j + 1) for j in range(10)})
    one, ten = (fitted(rows, y).probabilities(rows) for rows in (once, often))
    assert np.abs(one - ten).mean() < 0.03


@pytest.mark.parametrize(("n", "shift"), [(3000, 0), (30_000, -7)])
def test_probabilities_are_near_the_truth_on_related_columns_and_for_a_rare_class(n, shift):
    rng = np.random.default_rng(0)
    cause = rng.normal(size=2 * n)
    truth = expit(2 * cause + shift)
    y = 1 * (rng.random(2 * n) < truth)
    rows = pd.DataFrame({f"x{j}": rng.normal(cause, 0.3) for j in range(8)})
    p = fitted(rows[:n], y[:n]).probabilities(rows[n:])[:, 1]
    assert log_loss(y[n:], p) < 1.15 * log_loss(y[n:], truth[n:])
    assert p.mean() == pytest.approx(y[n:].mean(), rel=0.2)


@pytest.mark.parametrize("most_weights", [10, 300])
@pytest.mark.parametrize(("shift", "loss"), [(0, 0.75), (2, 0.25)])
def test_a_few_useful_columns_or_none_among_noise(shift, loss, most_weights, monkeypatch):
    monkeypatch.setattr(calibrated_bayes, "MAX_WEIGHTS", most_weights)
    y = np.arange(400) % 2
    cells = np.random.default_rng(0).normal(np.outer(y, shift * (np.arange(60) < 3)))
    rows = pd.DataFrame(cells).add_prefix("x")
    assert log_loss(y[200:], fitted(rows[:200], y[:200]).probabilities(rows[200:])) < loss


def test_a_few_refunds_are_not_lost_beside_many_zeros():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"amount": np.r_[np.zeros(3000), -rng.random(40), rng.random(300)]})
    learner = fitted(rows, 1 * (rows.amount < 0))
    assert learner.probabilities(pd.DataFrame({"amount": [-0.5, 0]})).argmax(axis=1).tolist() == [
        1,
        0,
    ]


def test_rows_that_only_repeat_get_their_true_shares():
    rows = pd.DataFrame({"x": np.repeat([0.0, 0, 1, 1], [400, 100, 100, 400])})
    y = np.repeat([0, 1, 0, 1], [400, 100, 100, 400])
    assert_allclose(fitted(rows, y).probabilities(rows[:1]), [[0.8, 0.2]], atol=0.01)


def test_a_category_gives_the_evidence_of_scikit_learn_for_even_classes():
    y, codes = np.arange(60) % 2, np.random.default_rng(0).integers(4, size=(60, 1))
    cells = pd.Series(np.array(["", "a", "b", "c"])[codes[:, 0]], name="x")
    [evidence] = counted("category", cells, y)[0].weigh(cells.to_frame())
    assert_allclose(softmax(evidence, axis=1), CategoricalNB().fit(codes, y).predict_proba(codes))


def test_words_give_the_evidence_of_scikit_learns_two_models():
    rows, y = mixed_rows(200)
    tally, counts = counted("text", rows.note, y)
    X = normalize(np.log1p(counts.toarray()))
    own = MultinomialNB(alpha=tallies.WORD_ALPHA, fit_prior=False)
    others = ComplementNB(alpha=tallies.COMPLEMENT_ALPHA)
    for view, peer in zip(tally.weigh(rows), (own, others), strict=True):
        assert_allclose(softmax(view, axis=1), peer.fit(X, y).predict_proba(X), atol=1e-5)


@pytest.mark.parametrize("name", ["town", "note"])
def test_rows_taken_out_are_as_if_never_counted(name):
    rows, y = mixed_rows(30)
    tally, coded = counted(KINDS[name], rows[name], y)
    expected = counted(KINDS[name], rows[name][18:], y[18:])[0].weigh(rows[:18])
    assert_allclose(tally.scorer(coded[:18], y[:18])(coded[:18]), expected, atol=1e-12)


@pytest.mark.parametrize("seed", range(6))
def test_a_stream_in_any_order_and_any_batches_equals_one_fit(seed, monkeypatch):
    monkeypatch.setattr(calibrated_bayes, "SAMPLE_ROWS", 60)
    monkeypatch.setattr(ranges, "MAX_VALUES", 40)
    rng = np.random.default_rng(seed)
    rows, y = mixed_rows(200, seed)
    order = rng.integers(200, size=300)  # with copies
    batch = fitted(rows.iloc[order], y[order], KINDS)
    order = order[np.argsort(y[order] + 3 * seed * rng.random(300))]  # classes may come late
    stream = CalibratedBayes(KINDS)
    for start, stop in pairwise([0, *sorted(rng.choice(range(1, 300), 3, replace=False)), 300]):
        stream.count(rows.iloc[order[start:stop]], y[order[start:stop]])
    stream.settle()
    assert_array_equal(stream.tallies[0].ranges.counts, batch.tallies[0].ranges.counts)
    assert_allclose(stream.probabilities(rows), batch.probabilities(rows), atol=1e-9)


@pytest.mark.parametrize("flag", ["group", "time"])
def test_it_is_calibrated_for_new_subjects_or_for_the_future(flag, tmp_path):
    """Each ward has its own label, which tells nothing of a ward that comes later."""
    rng, ward = np.random.default_rng(0), np.arange(1200) // 10
    names = [f"w{number}" for number in ward]
    table = pd.DataFrame({"key": ward, "ward": names, "label": rng.integers(2, size=120)[ward]})
    table["x"] = rng.normal(table.label)
    options = {"label": "label", "model": "bayes", "columns": {"ward": "category"}}
    plain = classbook.fit(table.drop(columns="key"), **options, independent=True)
    classbook.fit(table, **options, **{flag: "key"}, output=tmp_path / "m")
    updated = classbook.load(tmp_path / "m").update(table[:50].replace({"label": {1: 2}}))
    new = table.assign(ward="", x=rng.normal(table.label))
    truth = log_loss(new.label, expit(new.x - 0.5))
    planned = classbook.load(tmp_path / "m")
    assert log_loss(new.label, planned.predict_proba(new)) < 1.05 * truth
    assert log_loss(new.label, plain.predict_proba(new)) > 1.2 * truth
    assert_array_equal(updated.predictor.learner.mix.weights, planned.predictor.learner.mix.weights)
    assert updated.predict_proba(new).shape == (1200, 3)


def test_a_restored_model_goes_on_as_the_first_does():
    rows, y = mixed_rows(90)
    first, second = fitted(rows[:60], y[:60], KINDS), CalibratedBayes(KINDS)
    second.restore(deepcopy(first.state()))
    for learner in (first, second):
        learner.fit(rows[60:], y[60:])
    assert_array_equal(second.probabilities(rows), first.probabilities(rows))


def test_a_used_model_can_be_pickled():
    rows, y = mixed_rows(30)
    learner = fitted(rows, y, KINDS)
    expected = learner.probabilities(rows)
    assert_array_equal(pickle.loads(pickle.dumps(learner)).probabilities(rows), expected)


@pytest.mark.parametrize(
    ("good", "bad", "dishes"),
    [
        ("อร่อยมาก", "แย่ที่สุด", ["ข้าวผัด", "ต้มยำ", "ส้มตำ", "แกงเขียวหวาน"]),
        ("非常好吃", "最差", ["炒饭", "饺子", "面条", "火锅"]),
    ],
)
def test_a_new_dish_is_classed_by_its_ending(good, bad, dishes):
    reviews = [dish + ending for dish in dishes for ending in (good, bad)]
    table = pd.DataFrame({"review": reviews, "label": ["good", "bad"] * 4})
    model = classbook.fit(table[:6], model="bayes", columns={"review": "text"})
    assert model.predict(table[6:]).tolist() == ["good", "bad"]


@pytest.mark.parametrize("name", ["bayes", "bernoulli"])
def test_a_model_of_format_1_keeps_its_encoding_when_updated(name, tmp_path):
    model, table = (
        classbook.load(FIXTURES / f"{name}-1.model"),
        pd.read_csv(FIXTURES / "tickets.csv"),
    )
    text = next(column for column, kind in model.schema.kinds.items() if kind == "text")
    model.update(table.assign(**{text: "อร่อยมาก again 😀"})).save(tmp_path / "m")
    learner = classbook.load(tmp_path / "m").predictor.learner
    [keys] = [column.keys.tolist() for column in learner.columns if column.name == text]
    assert type(learner) is (Multinomial if name == "bayes" else bayes.Bernoulli)
    assert key_of("อร่อยมาก") in keys and key_of("😀") not in keys


ties = st.builds(
    lambda n, power: (n + 0.5) * 10.0**power, st.integers(10**4, 10**5), st.integers(-9, 9)
)


@given(st.one_of(st.floats(-1e300, 1e300), ties), st.integers(0, 55))
def test_an_old_models_edge_parts_numbers_as_it_parted_their_roundings(edge, bits):
    for rounding in (format4_state._rounded, lambda x: ranges.without_last_bits(x, bits)):
        [last] = format4_state._before_rounding([edge], rounding)
        below, above = rounding(np.array([last, np.nextafter(last, np.inf)]))
        assert below <= edge < above


@pytest.mark.parametrize("kind", ["bayes", "bernoulli"])
def test_an_update_refines_the_ranges_and_reaches_beyond_them(kind):
    rng = np.random.default_rng(0)

    def table(n, high):
        x = rng.uniform(0, high, n)
        return pd.DataFrame({"x": x, "label": x // 5 % 2 == 1})

    model = classbook.fit(table(60, 10), model=kind).update(table(3000, 20))
    fresh = table(2000, 20)
    assert np.mean(model.predict(fresh) == fresh.label) > 0.85


@pytest.mark.parametrize("seed", range(3))
def test_columns_that_share_a_tally_give_the_evidence_that_each_would_alone(seed):
    rng = np.random.default_rng(seed)
    n = 3000
    rows = pd.DataFrame(
        {
            "fine": rng.normal(size=n),
            "flag": rng.integers(2, size=n),
            "blank": np.nan,
            "mostly 0": rng.exponential(size=n) * (rng.random(n) < 0.1),
            "some blanks": np.where(rng.random(n) < 0.5, np.nan, rng.integers(40, size=n)),
            "shifting": rng.normal(np.arange(n) / 300),
        }
    )
    y = rng.integers(3, size=n)

    def evidence(names):
        [tally] = tallies.new_tallies([ColumnEncoder(name, "number") for name in names])
        for part in np.split(np.arange(n), [100, 2000]):
            tally.add(tally.encode(rows.iloc[part]), y[part], 3)
            tally.pool()
        return tally.weigh(rows)

    assert_allclose(evidence(rows), np.vstack([evidence([name]) for name in rows]), atol=1e-9)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_small_first_fit_loses_little_once_it_is_updated():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 3, 2600)
    table = pd.DataFrame(rng.normal(size=(2600, 6)) + rng.normal(size=(3, 6))[y] / 2).assign(y=y)
    updated = classbook.fit(table[:100], model="bayes").update(table[100:600])
    whole = classbook.fit(table[:600], model="bayes")
    losses = [classbook.evaluate(model, test=table[600:])["log_loss"] for model in (updated, whole)]
    assert losses[0] < losses[1] + 0.05
