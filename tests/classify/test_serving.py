"""A saved model behind a web request: a few records get a batch's answers, with few imports."""

import json
import os
import re
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from http.client import HTTPConnection
from socketserver import ThreadingMixIn
from threading import Thread
from wsgiref.simple_server import WSGIServer, make_server

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import classbook
from classbook.classify.options import MODELS
from classbook.reading.records import as_records
from classbook.resources import project_file

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
FIXTURES = project_file("tests/fixtures")
BLANKS = [None, float("nan"), "", "NA"]
CELLS = {
    "fee": [12, 48.5, 1e9, "33", " 20.5 ", "$1,200.00", "(5)", "-999", "much", np.inf, *BLANKS],
    "paid": [0, 1, 1.0, True, "yes", "No", *BLANKS],
    "plan": [
        "gold",
        "GOLD",
        " basic",
        "Ko\u0308ln",
        "new",
        11,
        11.0,
        "11.0",
        True,
        "-999",
        *BLANKS,
    ],
    "joined": ["2024-03-09", "9 March 2024", "never", None],
    "note": ["please cancel my plan", " thanks ", "", None, 7.0],
}


@cache
def trained(kind):
    rng, leaves = np.random.default_rng(0), np.arange(80) % 2
    words = rng.choice(["box", "van", "door", "road", "call", "day"], (80, 5))
    table = pd.DataFrame(
        {
            "fee": (30 + 20 * leaves + rng.normal(0, 10, 80)).round(2),
            "paid": 1 * (rng.random(80) < 0.3 + 0.4 * leaves),
            "plan": np.array(["gold", "basic", "Köln", "11", "true"])[
                rng.integers(4, size=80) + leaves
            ],
            "joined": (np.datetime64("2020-01-01") + rng.integers(1500, size=80)).astype(str),
            "note": [" ".join(row) for row in np.c_[words, np.where(leaves, "cancel", "thanks")]],
            "label": leaves,
        }
    )
    return classbook.fit(table, model=kind, missing=["-999"])


def outcome(model, data):
    """Return the probabilities or the error, and the warnings, without the source's name."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = model.predict_proba(data).to_dict("split")
        except classbook.InputError as error:
            return str(error).partition(",")[2], []
    return result, [re.split("[:,]", str(each.message), maxsplit=1)[1] for each in caught]


records = st.fixed_dictionaries({name: st.sampled_from(cells) for name, cells in CELLS.items()})


def are_all_data(rows):
    """Only a table can have an empty row or a row of units, and the reading tests cover those."""
    is_filled = all(any(pd.notna(cell) and cell != "" for cell in row.values()) for row in rows)
    has_number = any(type(cell) in (int, float) and np.isfinite(cell) for cell in rows[0].values())
    return is_filled and (has_number or len(rows) == 1)


@given(st.sampled_from(MODELS), st.lists(records, min_size=1, max_size=2).filter(are_all_data))
@settings(max_examples=150)
def test_records_get_a_dataframes_answers_warnings_and_errors(kind, rows):
    model = trained(kind)
    assert as_records(rows, model.schema)
    (quick, warned), (batch, expected) = (
        outcome(model, each) for each in (rows, pd.DataFrame(rows))
    )
    if isinstance(batch, dict):
        assert_allclose(quick.pop("data"), batch.pop("data"), atol=1e-6)
    assert quick == batch
    assert warned == expected


def test_a_record_that_lacks_a_column_or_spells_it_otherwise_is_read_as_a_table_is():
    model, row = trained("tree"), {name: cells[0] for name, cells in CELLS.items()}
    shouted = {name.upper(): cell for name, cell in row.items()}
    assert model.predict_proba(shouted).equals(model.predict_proba(row))
    assert model.predict(row | {"label": "0"}).dtype.kind == "U"
    with pytest.raises(classbook.InputError, match="lacks the column 'fee'"):
        model.predict({name: row[name] for name in row if name != "fee"})


@pytest.mark.parametrize("name", ["boost", "best"])
def test_serving_a_table_imports_no_learning_library(name):
    row = pd.read_csv(FIXTURES / "sales.csv").iloc[0].to_json()
    script = f"""
import json, sys, classbook
classbook.load(sys.argv[1]).predict_proba([json.loads({row!r})])
print({{"numba", "sklearn", "scipy.sparse", "scipy.stats", "joblib", "tqdm"}} & set(sys.modules))
"""
    command = [sys.executable, "-c", script, FIXTURES / f"{name}-3.model"]
    assert subprocess.check_output(command, text=True) == "set()\n"


def test_the_manuals_service_answers_several_threads_at_once(customers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model, table = classbook.fit(customers(300), model="boost", output="churn.model"), customers(60)
    page = project_file("docs/serving.md").read_text("utf-8")
    [code] = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec(code, names := {})
    threaded = type("Threaded", (ThreadingMixIn, WSGIServer), {})

    def ask(body):
        connection = HTTPConnection(*server.server_address, timeout=60)
        connection.request("POST", "/", json.dumps(body))
        with connection.getresponse() as response:
            return response.status, response.read()

    with (
        make_server("127.0.0.1", 0, names["app"], threaded) as server,
        ThreadPoolExecutor(4) as pool,
    ):
        Thread(target=server.serve_forever).start()
        try:
            answers = list(pool.map(ask, table.to_dict("records")))
            status, complaint = ask({"age": 30})
        finally:
            server.shutdown()
    assert_allclose(
        [json.loads(body)["yes"] for _, body in answers], model.predict_proba(table).yes
    )
    assert status == 400 and b"lacks the columns" in complaint


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_child_that_is_forked_after_a_fit_can_predict():
    script = """
import os, numpy as np, classbook
X = np.random.default_rng(0).normal(size=(600, 4))
booster = classbook.FastBoostedDT(6, 3).fit(X, X[:, 0] > X[:, 1])
expected = booster.predict(X)
if os.fork() == 0:
    os._exit(0 if (booster.predict(X) == expected).all() else 1)
print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    threads = os.environ | {"NUMBA_NUM_THREADS": "2", "OMP_NUM_THREADS": "2"}
    printed = subprocess.check_output([sys.executable, "-c", script], text=True, env=threads)
    assert printed == "0\n"
