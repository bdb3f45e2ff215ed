"""Weights, unlabelled rows, and scikit-learn's tools."""

import numpy as np
import pandas as pd
import pytest
from sklearn.inspection import permutation_importance
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

import classbook
from classbook.classify.metrics.measures import KEYS

EXCEPTIONS = {  # of `best` and `boost`
    "check_sample_weight_equivalence_on_dense_data": "a row's weight always counts, while "
    "repeated rows get other folds, and may be taken for oversampling",
}


def risks(model, table):
    return model.predict_proba(table)["yes"].to_numpy()


def test_a_weight_counts_as_so_many_rows(kind, customers):
    table, new = customers(300), customers(300, seed=1)
    weights = np.where(table.left == "yes", 3, 1)
    weighted = classbook.fit(table.assign(w=weights), "left", kind, weight="w")
    once = risks(classbook.fit(table, "left", kind), new)
    ours = risks(weighted, new)
    assert ours.mean() > once.mean() + 0.05
    # By Bayes' rule, three times the rows of a class give it three times the odds.
    assert ours.mean() == pytest.approx(np.mean(3 * once / (1 + 2 * once)), abs=0.04)
    if kind in ("bayes", "bernoulli"):
        rows = table.loc[table.index.repeat(weights)]
        assert (
            abs(ours - risks(classbook.fit(rows, "left", kind, independent=True), new)).mean()
            < 0.03
        )
    assert weighted.schema.left_out == {"w": "weight"}


def test_weights_by_class_lose_no_rows(customers):
    table, new = customers(600), customers(200, seed=1)
    model = classbook.fit(
        table.assign(w=np.where(table.left == "no", 100, 1)), "left", "tree", weight="w"
    )
    plain = risks(classbook.fit(table, model="tree"), new)
    assert risks(model, new) == pytest.approx(plain / (plain + 100 * (1 - plain)))


@pytest.mark.parametrize("name", ["boost", "bayes"])
def test_a_table_of_counts_is_its_rows(name, customers):
    table = customers(900)[["calls", "plan", "left"]]
    counts = table.value_counts().reset_index()
    ours, theirs = (
        classbook.evaluate(counts, "left", name, weight="count"),
        classbook.evaluate(table, model=name),
    )
    assert ours["auc"] == pytest.approx(theirs["auc"], abs=0.02) and ours["rows"] == 900


def test_stock_phrases_with_some_wrong_labels_are_no_copies():
    rng = np.random.default_rng(0)
    phrase = rng.integers(0, 60, 2000)
    labels = (phrase % 2 == 0) ^ (rng.random(2000) < 0.1)
    table = pd.DataFrame({"text": [f"please help with w{j} now" for j in phrase], "label": labels})
    assert (
        np.mean(
            classbook.fit(table, model="bayes", columns={"text": "text"}).predict(table) == labels
        )
        > 0.88
    )


def test_the_scale_of_weights_does_not_matter_and_an_update_keeps_it(customers):
    table, new = customers(1500), customers(200, seed=1)
    share = np.where(table.left == "yes", 2.5, 1)
    small, large = (table.assign(w=share * scale) for scale in (0.001, 4000))
    model = classbook.fit(small, "left", "bayes", weight="w")
    in_parts = classbook.fit(large[:700], "left", "bayes", weight="w").update(large[700:])
    assert abs(risks(model, new) - risks(in_parts, new)).mean() < 0.02


@pytest.mark.parametrize("name", ["boost", "tree"])
def test_weights_count_in_held_out_scores_and_leak_nothing(name):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.random((200, 3))).assign(w=rng.choice([0.3, 1, 40], 200))
    results = classbook.evaluate(table, rng.choice(["a", "b"], 200), name, weight="w")
    assert results["accuracy"] < 0.65 and results["rows"] == 200 >= results["scored"]
    assert np.sum(results["confusion"]) == pytest.approx(table.w.sum(), rel=0.1)


def test_a_weighted_test_file_scores_as_its_rows_repeated(customers):
    model, test = classbook.fit(customers(300), model="bayes"), customers(200, seed=1)
    test["w"] = np.arange(200) % 4
    weighted = classbook.evaluate(model, test=test, weight="w")
    repeated = classbook.evaluate(model, test=test.loc[test.index.repeat(test.w)])
    assert weighted["confusion"] == repeated["confusion"]
    for key in (*KEYS.values(), "baseline"):
        assert weighted[key] == pytest.approx(repeated[key])


def test_rows_that_weigh_nothing_are_as_if_absent(customers):
    table, junk = (
        customers(200).assign(w=1),
        customers(50, seed=1).assign(left="odd", town="?", w=0),
    )
    with_them = classbook.fit(pd.concat([junk, table]), "left", "tree", weight="w")
    assert risks(with_them, table) == pytest.approx(
        risks(classbook.fit(table.drop(columns="w"), model="tree"), table)
    )


@pytest.mark.parametrize(("cell", "fault"), [("", "blank"), ("-1", "negative")])
def test_a_bad_weight_names_its_row(cell, fault, write, cli):
    write("t.csv", f"x,w,label\n1,1,a\n2,{cell},b\n3,1,a\n")
    err = cli("fit", "t.csv", "-o", "m", "--weight", "w", status=1).err
    assert f"row 3: the weight ('w') is {fault}" in err


def messages(n, rng):
    """Each class has its own rare words, which only their company in a message reveals."""
    y = rng.integers(0, 4, n)
    texts = [" ".join(f"w{k}x{j}" for j in rng.integers(0, 300, 5)) + " and so on" for k in y]
    return pd.DataFrame({"text": texts, "label": np.array(list("abcd"))[y]})


def test_unlabelled_rows_are_learned_from_where_they_help(cli):
    table, new = (messages(n, np.random.default_rng(n)) for n in (1500, 500))
    table.loc[100:, "label"] = ""
    table.to_csv("t.csv", index=False)
    printed = cli("fit", "t.csv", "-o", "m", "--model", "bayes", "--unlabelled").out
    assert "The 1,400 unlabelled rows helped" in printed and "helped" in cli("explain", "m").out
    plain = classbook.fit(table[:100], model="bayes")
    assert (
        np.mean(classbook.load("m").predict(new) == new.label)
        > np.mean(plain.predict(new) == new.label) + 0.05
    )


def test_guessed_labels_never_flatter_an_estimate(customers):
    table = customers(400).assign(left=np.random.default_rng(7).choice(["a", "b"], 400))
    table.loc[150:, "left"] = None
    results = classbook.evaluate(table, model="tree", unlabelled=True)
    assert (
        results["scored"] == 150 and max(results["accuracy"], results["unlabelled"]["with"]) < 0.6
    )


def test_scikit_learns_tools_work_on_a_raw_table(people):
    X, y = people.drop(columns="label"), people.label
    X.loc[::7, "town"] = None
    model = classbook.Classifier("bayes", metric="f1", positive="tall")
    piped = make_pipeline(FunctionTransformer(lambda table: table.drop(columns="age")), model)
    assert cross_val_score(piped, X, y, scoring="roc_auc").min() > 0.95
    search = GridSearchCV(model, {"model": ["tree", "bernoulli"]}, cv=3).fit(X, y)
    best = search.best_estimator_
    assert isinstance(best.model_, classbook.Model) and best.model_.positive == "tall"
    weighted = classbook.Classifier("bayes", weight="w").fit(X.assign(w=2), y)
    assert (weighted.predict(X) == y).all()
    with pytest.raises(classbook.InputError, match="Did you mean 'seed'"):
        classbook.Classifier(random_state=1)
    assert X.columns[permutation_importance(best, X, y).importances_mean.argmax()] == "height"


@parametrize_with_checks(
    [classbook.Classifier(name) for name in ("bayes", "boost", "best")],
    expected_failed_checks=lambda estimator: {} if estimator.model == "bayes" else EXCEPTIONS,
)
def test_the_estimator_checks(estimator, check):
    check(estimator)
