"""A column that has changed since training is named, and ordinary new rows pass in silence."""

import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import fisher_exact

import classbook
from classbook.classify.excess import fisher_tail
from classbook.classify.validation import sampling
from classbook.reading import cells
from classbook.resources import project_file

FIXTURES = project_file("tests/fixtures")


def said(model, data):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model.predict(data)
    return [str(warning.message) for warning in caught]


def named(model, data):
    return [re.search("column '(.*?)'", line)[1] for line in said(model, data)]


def quietly(data, **flags):
    with warnings.catch_warnings(action="ignore"):
        return classbook.fit(data, model="bayes", **flags)


@pytest.fixture(scope="module")
def model(customers):
    return quietly(customers(1000))


@given(st.integers(1, 300), st.integers(1, 300), st.data())
def test_the_tail_is_a_close_bound_on_fishers(cells, known, data):
    had = data.draw(st.integers(0, known - 1))
    count = data.draw(st.integers(min(cells, 1 + cells * had // known), cells))
    exact = fisher_exact([[count, cells - count], [had, known - had]], "greater").pvalue
    bound = fisher_tail(count, cells, had / known, known)
    assert bound >= exact * (1 - 1e-9)
    assert bound <= 1.2 * exact or exact > 0.01


CHANGES = {
    "zeros": ({"calls": 0}, "'calls' is 0 in 100%"),
    "a larger unit": ({"age": lambda t: t.age / 1000}, "'age' has numbers far outside 18 to 79"),
    "a smaller unit": ({"fee": lambda t: t.fee * 1000}, "'fee' has numbers far outside .* in 100%"),
    "a shift": ({"fee": lambda t: t.fee + 15}, "'fee' is .* in .* against"),
    "a sentinel": ({"calls": lambda t: t.calls.mask(t.index % 3 == 0, -999)}, "'calls'.* -999"),
    "a default": ({"fee": lambda t: t.fee.mask(t.index % 3 > 0, 50)}, "'fee' is "),
    "blank numbers": ({"age": np.nan}, "'age' is blank in 100% of its cells, against 0%"),
    "blank words": ({"town": None}, "'town' is blank in 100%"),
    "new words": ({"town": ["Rome", "Lyon"] * 100}, "'town' has values .* in 50% .* 'Rome'"),
    "one word": ({"plan": "family"}, "'plan' is 'family' in 100%"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_column_is_named_alone(change, model, customers):
    columns, message = CHANGES[change]
    [line] = said(model, customers(200, seed=1).assign(**columns))
    assert re.search(message, line)


def test_swapped_columns_are_named_in_order_of_their_weight(model, customers):
    table = customers(200, seed=1)
    assert named(model, table.assign(age=table.calls, calls=table.age)) == ["calls", "age"]


def test_strict_fails_with_no_output(model, customers, cli):
    model.save("m")
    customers(200, seed=1).to_csv("usual.csv", index=False)
    customers(200, seed=1).assign(calls=0).to_csv("odd.csv", index=False)
    printed = cli("predict", "m", "odd.csv", "--strict", status=1)
    assert (printed.out, "'calls'" in printed.err) == ("", True)
    cli("predict", "m", "odd.csv", "--strict", "-o", "out.csv", status=1)
    assert not Path("out.csv").exists()
    assert cli("predict", "m", "usual.csv", "--strict").out.count("\n") == 201


@pytest.mark.parametrize("rows", [1, 5, 2000])
def test_rows_like_trainings_pass_in_silence(rows):
    def table(n, rng):
        return pd.DataFrame(
            {
                "income": rng.lognormal(10, 1.5, n),
                "claims": rng.poisson(0.01, n),
                "score": np.where(rng.random(n) < 0.02, np.nan, rng.random(n)),
                "shop": rng.zipf(1.5, n).astype(str).astype(object) + " st",
                "note": [" ".join(f"w{k}" for k in row) for row in rng.zipf(1.2, (n, 6))],
                "label": rng.integers(2, size=n),
            }
        )

    rng = np.random.default_rng(rows)
    models = [quietly(table(n, rng), columns={"shop": "category"}) for n in (40, 200, 1000) * 4]
    assert sum(bool(said(model, table(rows, rng))) for model in models * 3) <= 1


def test_one_row_in_another_unit_is_named_and_one_new_category_is_not(customers):
    table = customers(200).assign(share=[f"{x:.1%}" for x in np.linspace(0.1, 0.9, 200)])
    model, row = quietly(table, label="left"), table.iloc[0].to_dict()
    assert named(model, [row | {"share": 65.4}]) == ["share"]
    assert named(model, [row | {"share": 0.654, "town": "Rome"}]) == []


def test_text_in_another_language_or_all_alike_is_named():
    table = pd.DataFrame(
        {"text": [f"the order {n} is late" for n in range(40)], "y": list("ab" * 20)}
    )
    model = quietly(table)
    assert said(model, ["my order is here", "is it late"]) == []
    assert "mostly words that training never saw" in said(model, ["wo bleibt mein Paket"] * 3)[0]
    assert "is 'late' in 100%" in said(model, ["late"] * 30)[0]


def test_time_may_pass_but_not_run_backwards(customers):
    days = pd.Timestamp("2024") + pd.to_timedelta(
        np.random.default_rng(0).integers(400, size=300), "D"
    )
    model = quietly(customers(300).assign(at=days), label="left")
    assert named(model, customers(100, seed=1).assign(at="2027-05-01")) == []
    for broken in ("1970-01-01", "9999-12-31", None):
        assert named(model, customers(100, seed=1).assign(at=broken)) == ["at"]


def test_birth_dates_and_hours_are_held_to_trainings(customers):
    moments = pd.Timestamp("1950") + pd.to_timedelta(np.arange(300) * 1601, "h")
    table = customers(300).assign(born=moments)
    model = quietly(table, label="left")
    assert named(model, table.assign(born=moments.normalize())) == ["born (hour)"]
    assert named(model, table.assign(born=moments + pd.Timedelta(days=9000))) == ["born"]


def test_strict_refuses_another_currency(customers):
    table = customers(100)
    model = quietly(table.assign(fee=table.fee.map("${}".format)))
    with pytest.raises(classbook.InputError, match="'fee' has €"):
        classbook.predict(model, table.assign(fee=table.fee.map("€{}".format)), strict=True)


def test_a_sorted_file_is_judged_as_a_whole(model, customers, write, monkeypatch):
    monkeypatch.setattr(cells, "CHUNK_ROWS", 3000)
    customers(10_000, seed=1).sort_values("fee").to_csv("t.csv", index=False)
    assert said(model, Path("t.csv")) == []


def test_batches_and_updates_remember_what_one_reading_does(people, write, monkeypatch):
    people.to_csv("t.csv", index=False)
    whole, updated = quietly("t.csv"), quietly(people[:20]).update(people[20:])
    monkeypatch.setattr(cells, "CHUNK_ROWS", 20)
    monkeypatch.setattr(sampling, "MAX_BYTES", 0)
    for model in (updated, quietly("t.csv")):
        for name in ("rows", "blanks", "counts"):
            assert getattr(model.typical, name) == getattr(whole.typical, name)
        for name, (low, high) in model.typical.ends.items():
            assert low <= people[name].min() and people[name].max() <= high
            assert [low, high] == pytest.approx(whole.typical.ends[name], rel=0.05)
        np.testing.assert_equal(model.seen.keys, whole.seen.keys)


@pytest.mark.parametrize("name", ["bayes-1", "bayes-2"])
def test_an_older_model_names_what_it_can(name):
    model, table = classbook.load(FIXTURES / f"{name}.model"), pd.read_csv(FIXTURES / "tickets.csv")
    assert said(model, table.assign(channel=table.channel.str.upper())) == []
    assert named(model, table.assign(hours=table.hours * 100)) == ["hours"]
    assert (
        named(model, table.assign(channel="fax"))
        == named(model, table.assign(channel=None))
        == ["channel"]
    )
    assert named(model, table.assign(message="wo bleibt mein Paket")) == ["message"]
