"""`best` on text, from rows that are already typed."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from classbook.classify.learners import new_learner
from classbook.classify.model_file import StoredModel, read_model, write_model
from classbook.errors import InputError
from classbook.search.plan import DEFAULT_PLAN, Plan

TEXT = {"text": "text"}
FILLER = np.array([a + b + c for a, b, c in product("bdfgklm", "aeiou", "nprst")])


def filler(n, rng, length=6):
    return pd.Series([" ".join(rng.choice(FILLER, length)) for _ in range(n)])


def learn(rows, y, kinds=TEXT, plan=DEFAULT_PLAN):
    learner = new_learner("best", kinds)
    learner.fit(pd.DataFrame(rows), np.asarray(y), plan)
    return learner


def measure(rows, y, kinds=TEXT, plan=DEFAULT_PLAN):
    return new_learner("best", kinds).fit(pd.DataFrame(rows), np.asarray(y), plan)


def guesses(learner, rows):
    return learner.probabilities(pd.DataFrame(rows)).argmax(axis=1).tolist()


def reopen(learner, path, spoil=lambda state: None):
    write_model(path, StoredModel({}, learner.state()))
    state = read_model(path).state
    spoil(state)
    reopened = new_learner("best", learner.kinds)
    reopened.restore(state)
    return reopened


@pytest.mark.parametrize(
    ("subjects", "good", "bad", "gap"),
    [
        ("ผัดไทย ต้มยำกุ้ง ข้าวผัด ส้มตำ แกงเขียวหวาน", "อร่อยมาก", "แย่ที่สุด", ""),
        ("饺子 面条 火锅 炒饭 烤鸭", "非常好吃", "最难吃", ""),
        ("ラーメン 寿司 うどん カレー 天ぷら", "はとてもおいしい", "は最悪でした", ""),
        ("soup pizza noodles salad curry", "😍", "🤮", " "),
        ("soup pizza noodles salad curry", ":)", ":(", " "),
        ("soup pizza noodles salad curry", "good not bad", "bad not good", " "),
        ("суп pizza 面条 سلطة curry", "очень вкусно", "最难吃 awful", " "),
    ],
)
def test_a_new_dish_is_classed_by_its_ending(subjects, good, bad, gap):
    *known, new = subjects.split()
    texts = [dish + gap + ending for dish in known for ending in (bad, good)]
    learner = learn({"text": texts}, [0, 1] * len(known))
    assert guesses(learner, {"text": [new + gap + bad, new + gap + good]}) == [0, 1]


def test_one_example_a_class_serves_for_typos_endings_and_missing_accents():
    learner = learn({"text": ["password reset", "invoice overdue", "téléphone cassé"]}, [0, 1, 2])
    assert guesses(learner, {"text": ["pasword", "INVOICES", "telephone casse"]}) == [0, 1, 2]


def test_one_class_has_probability_one():
    learner = learn({"text": ["a b", "c d"]}, [0, 0])
    assert learner.probabilities(pd.DataFrame({"text": ["e", ""]})).tolist() == [[1], [1]]


def test_blank_texts_alone_are_refused():
    with pytest.raises(InputError, match="nothing to learn"):
        learn({"text": ["", " "]}, [0, 1])


def test_a_few_templates_are_recalled_though_none_predicts_another():
    texts = ["red car", "red bus", "blue car", "blue bus"]
    learner = learn({"text": texts * 40}, [0, 1, 1, 0] * 40)
    assert guesses(learner, {"text": texts}) == [0, 1, 1, 0]


def test_a_stock_phrase_gets_the_shares_of_its_labels():
    texts = ["where is my order", "please call me"]
    y = np.r_[np.arange(200) < 40, np.arange(200) < 180].astype(int)
    learner = learn({"text": np.repeat(texts, 200)}, y)
    shares = learner.probabilities(pd.DataFrame({"text": texts}))[:, 1]
    assert shares == pytest.approx([0.2, 0.9], abs=0.05)


@pytest.mark.parametrize("copies", [1, 4])
def test_noise_is_expected_to_score_half(copies):
    rng = np.random.default_rng(0)
    texts, y = filler(150, rng).repeat(copies), rng.integers(2, size=150).repeat(copies)
    plan = Plan(copies=np.arange(150).repeat(copies))
    _, (low, high) = measure({"text": texts}, y, plan=plan).held_out.estimate()
    assert low < 0.5 < high < 0.7


def test_a_writer_stays_in_one_fold():
    rng = np.random.default_rng(0)
    writers = np.arange(80).repeat(4)
    rows = {"text": filler(320, rng, 2) + " regards " + FILLER[writers] + "son"}
    y = rng.integers(2, size=80)[writers]
    assert measure(rows, y).held_out.estimate()[0] > 0.8
    assert measure(rows, y, plan=Plan(groups=writers)).held_out.estimate()[0] < 0.65


def test_with_times_only_later_rows_are_held_out():
    y, times = np.arange(60) % 2, np.arange(60.0)[::-1]
    rows = {"text": filler(60, np.random.default_rng(0)) + np.where(y, " yes", " no")}
    held = measure(rows, y, plan=Plan(times=times)).held_out
    positions, probabilities = held.positions, held.probabilities
    assert sorted(times[positions]) == list(range(10, 60))
    assert np.mean(probabilities.argmax(axis=1) == y[positions]) > 0.8


def test_probabilities_are_true_and_unknown_words_give_no_confidence():
    rng = np.random.default_rng(0)
    cue = rng.integers(2, size=4000)
    rows = pd.DataFrame({"text": filler(4000, rng) + np.where(cue, " lovely", " dreadful")})
    y = cue ^ (rng.random(4000) < 0.2)
    learner = new_learner("best", TEXT)
    result = learner.fit(rows[:3000], y[:3000])
    probabilities = learner.probabilities(rows[3000:])
    assert np.mean(probabilities.argmax(axis=1) == y[3000:]) > 0.76
    assert probabilities.max(axis=1).mean() == pytest.approx(0.8, abs=0.04)
    assert learner.probabilities(pd.DataFrame({"text": ["", "χχχ ψψ"]})).max() < 0.6
    assert sum(row["weight"] for row in result.leaderboard) == pytest.approx(1)


def test_a_time_limit_that_has_passed_gives_a_model_of_a_sample_with_every_class():
    y = np.r_[np.arange(2999) % 2, 2]
    rows = {"text": filler(3000, np.random.default_rng(0)) + np.where(y, " yes", " no")}
    with pytest.warns(UserWarning, match="of 3,000 rows"):
        held = measure(rows, y, plan=Plan(time_limit=1e-6)).held_out
    positions, probabilities = held.positions, held.probabilities
    assert probabilities.shape == (len(positions), 3)
    assert np.mean(probabilities.argmax(axis=1) == y[positions]) > 0.95


def test_two_text_columns_are_kept_apart():
    rng = np.random.default_rng(0)
    y = np.arange(40) % 2
    rows = {name: filler(40, rng) + np.where(y == k, " late", "") for k, name in enumerate("ab")}
    learner = learn(rows, y, {"a": "text", "b": "text"})
    assert guesses(learner, {"a": ["late", ""], "b": ["", "late"]}) == [0, 1]


@pytest.fixture(scope="module")
def tickets():
    """Class 2 is an amount over 870. Otherwise, the class is a word XOR the customer's tier."""
    rng = np.random.default_rng(0)
    word, tier = rng.integers(2, size=(2, 900))
    rows = pd.DataFrame(
        {
            "amount": np.where(rng.random(900) < 0.05, np.nan, rng.uniform(0, 1000, 900)),
            "text": filler(900, rng) + np.where(word, " refund", " delivery"),
            "tier": np.where(tier, "gold", "basic"),
        }
    )
    y = np.where(rows["amount"] > 870, 2, word ^ tier)
    kinds = {"amount": "number", "text": "text", "tier": "category"}
    return learn(rows[:600], y[:600], kinds), rows[600:], y[600:]


def test_columns_count_beside_text_and_together_with_it(tickets):
    learner, rows, y = tickets
    assert np.mean(guesses(learner, rows) == y) > 0.97
    assert measure(rows, y, learner.kinds).held_out.estimate()[0] > 0.95


def test_a_rows_answer_does_not_depend_on_the_other_rows(tickets):
    learner, rows, _ = tickets
    assert learner.probabilities(rows[7:8]) == pytest.approx(
        learner.probabilities(rows)[7:8], abs=1e-5
    )


def test_a_saved_model_has_the_same_answers(tickets, tmp_path):
    learner, rows, _ = tickets
    opened = reopen(learner, tmp_path / "m")
    assert np.array_equal(opened.probabilities(rows), learner.probabilities(rows))


@pytest.mark.parametrize(
    "spoil",
    [
        lambda state: state["text"]["features"]["views"][0].update(way="__init__"),
        lambda state: state["text"]["features"]["views"][0]["keys"].fill(0),
        lambda state: state["text"]["idfs"].pop(),
        lambda state: state["text"].update(bias=np.zeros(7)),
        lambda state: state["text"].update(unit=np.nan),
        lambda state: state.update(table={"weights": 1}),
        lambda state: state.update(text={"weights": 1}),
    ],
)
def test_a_state_that_does_not_hold_together_is_refused(tickets, tmp_path, spoil):
    with pytest.raises(ValueError):
        reopen(tickets[0], tmp_path / "m", spoil)


def test_the_manual_routes_its_tickets(run_examples, tmp_path):
    run_examples("text.md", tmp_path)
    routed = pd.read_csv(tmp_path / "routed.csv", index_col="ticket")
    assert routed["team"].tolist() == ["account", "billing", "delivery", "reject"]
    assert "parcel" in routed.loc["T-103", "reason_1"]
