"""`explain` and `predict --why`, on data whose causes are planted."""

import json

import numpy as np
import pandas as pd
import pytest

import classbook
from classbook.classify import column_weights
from classbook.classify.explanations import reasons
from classbook.classify.explanations.words import words_of_rows
from classbook.classify.profile import Profile
from classbook.resources import project_file

FIXTURES = project_file("tests/fixtures")


def tickets(n, seed=0):
    """Return messages that go to billing if they say "refund", and to support if "crash"."""
    rng = np.random.default_rng(seed)
    filler = np.array(
        ["please", "the", "my", "today", "help", "account", "again", "about", "thanks", "hello"]
    )
    words = [[*rng.choice(filler, 5), ("Refund!", "crash")[i % 2]] for i in range(n)]
    texts = [" ".join(rng.permutation(text)) for text in words]
    return pd.DataFrame({"message": texts, "team": np.resize(["billing", "support"], n)})


def test_the_planted_columns_lead_and_give_the_reasons(kind, customers, cli):
    table = customers(700)
    classbook.fit(table, model=kind, output="m")
    found = json.loads(cli("explain", "m", "--json").out)
    assert [column["name"] for column in found["columns"][:2]] == ["calls", "plan"]
    assert ("members" in found, "rules" in found) == (kind == "best", kind == "tree")
    assert all(member["name"] in cli("explain", "m").out for member in found.get("members", [])[:1])

    risky = table[:30].assign(calls=5, plan="monthly")
    answers = classbook.predict("m", risky, why=True).query("prediction == 'yes'")
    causes = (answers.reason_1 + answers.reason_2).str
    assert len(answers) > 15
    assert (
        np.mean(causes.contains("calls = 5 (+", regex=False) & causes.contains("= monthly")) > 0.8
    )


def test_causes_that_are_each_enough_are_both_named():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(100, size=(600, 4)), columns=["a", "heat", "b", "load"])
    model = classbook.fit(table, (table.heat > 70) | (table.load > 70), "tree")
    new = pd.DataFrame({"a": 95, "heat": [95, 95, 10], "b": 95, "load": [95, 10, 95]})
    answers = classbook.predict(model, new, why=True).filter(like="reason")
    named = [{reason.split()[0] for reason in row if reason} for row in answers.to_numpy()]
    assert named == [{"heat", "load"}, {"heat"}, {"load"}]


def test_a_rows_credits_add_up_and_do_not_depend_on_other_rows(customers):
    table = customers(200)
    model, rows = classbook.fit(table, model="bayes"), table.drop(columns="left")
    why, typed = reasons.Reasons(model), rows.astype({"age": float, "calls": float})
    gained = model.score_rows(typed)[:, 1] - model.score_rows(why.ends)[:, 1].mean()
    assert why.credits(typed, np.ones(200, int)).sum(axis=1) == pytest.approx(gained)
    together = classbook.predict(model, rows, why=True)
    assert classbook.predict(model, rows[7:8], why=True).equals(together[7:8])


def test_a_blank_can_be_the_reason():
    table = pd.DataFrame({"income": [1.5, 2.5, 3.5, None] * 10, "label": list("aaab") * 10})
    model = classbook.fit(table, model="tree")
    assert classbook.predict(model, table, why=True).reason_1[3].startswith("income is blank")
    assert classbook.explain(model)["rules"][1]["tests"] == ["income is blank"]


def test_the_causes_are_found_among_many_columns(monkeypatch):
    monkeypatch.setattr(column_weights, "MAX_PROBES", 12)
    monkeypatch.setattr(column_weights, "PROBE_ROWS", (100, 100))
    monkeypatch.setattr(reasons, "MAX_COLUMNS", 3)
    X = np.random.default_rng(0).random((300, 40)).round(2)
    table = pd.DataFrame(X).add_prefix("x")
    model = classbook.fit(table, (X[:, 5] > 0.3) & (X[:, 33] > 0.3), "tree")
    assert {column["name"] for column in classbook.explain(model)["columns"][:2]} == {"x5", "x33"}
    first = classbook.predict(model, table[:20], why=True).reason_1
    assert set(first.str.split().str[0]) == {"x5", "x33"}


def test_a_texts_reasons_are_whole_words(kind):
    model = classbook.fit(tickets(80), model=kind)
    words = {entry["class"]: entry["words"] for entry in classbook.explain(model)["words"]}
    answers = classbook.predict(model, tickets(6, seed=1), why=True)
    if kind in ("tree", "boost"):  # one of the two words settles it, and its absence the rest
        assert words["billing"][:1] == ["refund"] or words["support"][:1] == ["crash"]
        assert {"message has 'refund'", "message has 'crash'"} & set(answers.reason_1)
    else:
        assert (words["billing"][0], words["support"][0]) == ("refund", "crash")
        assert answers.reason_1.tolist() == ["message has 'refund'", "message has 'crash'"] * 3


def test_words_that_count_only_together_are_both_named():
    texts = ["my card is stolen", "my card is new", "my bike is stolen", "my bike is new"] * 10
    model = classbook.fit(texts, ["urgent", "calm", "calm", "calm"] * 10, "tree")
    [answer] = classbook.predict(model, ["Stolen: my CARD"], why=True).to_numpy()
    assert set(answer) == {"urgent", "text has 'card'", "text has 'stolen'", ""}


@pytest.mark.parametrize("typed", ["CAFÉ", "cafe\u0301", "ca\xadfé"])
def test_a_words_pull_is_the_same_however_it_is_typed(typed):
    texts = ["café open", "café shut", "bank open", "bank shut"] * 5
    model = classbook.fit(texts, [1, 1, 0, 0] * 5, model="bayes")
    rows = pd.DataFrame({"text": pd.array(["café open", f"{typed} open"], "str")})
    plain, other = words_of_rows(model, rows, "text", np.array([1, 1]))
    assert plain["café"] > 1
    assert other == pytest.approx(plain)


def test_a_reason_in_a_script_without_spaces_is_a_word():
    model = classbook.fit(["ข้าวผัดอร่อย", "ข้าวผัดแย่", "แกงอร่อย", "แกงแย่"] * 5, [1, 0] * 10)
    assert classbook.predict(model, ["ส้มตำอร่อย"], why=True).reason_1[0] == "text has 'อร่อย'"


def test_words_and_columns_compete_as_reasons():
    table = tickets(200).assign(amount=np.random.default_rng(0).integers(100, size=200))
    urgent = table.message.str.contains("crash") | (table.amount > 70)
    model = classbook.fit(table.drop(columns="team"), urgent, "tree")
    new = pd.DataFrame({"message": ["a crash today", "refund please"], "amount": [5, 95]})
    first, second = classbook.predict(model, new, why=True).reason_1
    assert first.startswith("message has") and second.startswith("amount = 95")


def test_a_trees_rules_say_each_column_once_and_cover_the_rows_they_claim(cli):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"age": rng.integers(20, size=400), "plan": rng.choice(list("abc"), 400)})
    wanted = table.age.between(6, 12) & (table.plan == "b")
    classbook.fit(table, wanted, "tree", output="m")
    rules = classbook.explain("m")["rules"]
    [rule] = [rule for rule in rules if rule["class"]]
    assert sorted(rule["tests"]) == ["5.5 < age <= 12.5", 'plan is "b"']
    assert (rule["rows"], rule["share"]) == (wanted.sum(), 1)
    assert sum(rule["rows"] for rule in rules) == 400
    assert "5.5 < age <= 12.5" in cli("explain", "m").out
    assert rules[0]["tests"] == ['plan is not "b"']


def test_typical_values_are_those_of_all_the_batches():
    rng, typical = np.random.default_rng(0), Profile()
    batches = [rng.normal(mean, size=n) for mean, n in ((0, 9000), (5, 1000), (-3, 6000))]
    for batch in batches:
        typical.add(pd.DataFrame({"x": batch}), {"x": "number"})
    ranks = np.searchsorted(np.sort(np.concatenate(batches)), typical.values["x"]) / 16_000
    assert ranks == pytest.approx(np.linspace(0.005, 0.995, 100), abs=0.03)


@pytest.mark.parametrize(
    ("name", "table"),
    [
        *((name, "tickets") for name in ("bayes", "bernoulli", "boost", "tree", "best")),
        ("best-booster", "parts"),
        ("best-every-dense", "parts"),
        ("best-selection", "orders"),
    ],
)
def test_a_file_of_format_1_is_explained(name, table, tmp_path, monkeypatch):
    monkeypatch.setattr(column_weights, "PROBE_ROWS", (100, 100))
    monkeypatch.setattr(reasons, "WALKS", 2)
    model, rows = (
        classbook.load(FIXTURES / f"{name}-1.model"),
        pd.read_csv(FIXTURES / f"{table}.csv"),
    )
    for column in rows.select_dtypes("number"):
        low, middle, high = np.quantile(model.typical.values[column], [0.1, 0.5, 0.9])
        assert rows[column].min() <= middle <= rows[column].max()
        assert 0.5 < (high - low) / rows[column].std() < 5
    found = classbook.explain(model)
    assert {column["name"] for column in found["columns"]} == set(model.schema.kinds)
    assert found["columns"][0]["weight"] > 0.05
    assert (
        classbook.predict(model, rows[:5], why=True)
        .reason_1.str.split()
        .str[0]
        .isin(list(rows))
        .all()
    )
    model.save(tmp_path / "m")
    assert classbook.explain(tmp_path / "m") == found
