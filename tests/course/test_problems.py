"""Written problems, in a version for each student."""

import csv
import json
import os
import re
import subprocess
import sys
import tomllib
from fractions import Fraction
from itertools import product
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

from classbook import decide
from classbook.course.assignment.answers import (
    blank_answers,
    mark_problem,
    read_answers,
    whose_sheet,
)
from classbook.course.assignment.key import load_key
from classbook.course.assignment.problems import draw_sheets

COLUMN = "problem: Votes"
IDS = [str(number) for number in range(40)]


def share(typed, answer):
    problem = {"title": 'A "hard" one', "answers": {"P(y=1)": answer}, "solution": "Because."}
    blank = blank_answers("7", {"": problem})
    assert tomllib.loads(blank) == {"student_id": "7", 'A "hard" one': {"P(y=1)": ""}}
    filled = "\ufeff" + blank.replace('= ""', f"= {typed}").replace("\n", "\r\n")
    return mark_problem(problem, read_answers(filled.encode()))


@pytest.mark.parametrize(
    "typed",
    [
        *["0.25", '"0.25"', "1/4", '"1 / 4"', "25%", "'25 %'", ".25  # sure", "2.5e-1", "0,25"],
        "“¼”",
    ],
)
def test_a_number_may_be_written_in_any_usual_way(typed):
    assert share(typed, 0.25)[0] == 1


@pytest.mark.parametrize(
    ("typed", "answer", "worth", "told"),
    [
        ("0.2524", 0.25, 1, "is right"),
        ("0.2526", 0.25, 0, "is wrong. The answer is 0.25."),
        ("\u22123", -3, 1, "is right"),
        ("\u20132.5.", -2.5, 1, "is right"),
        ("1/8 = 0.125", 0.125, 1, "is right"),
        ("\u2248 1.5*10^3", 1500, 1, "is right"),
        ("0", 0.0, 1, "is right"),
        ('""', 0.0, 0, "no answer"),
        ("1/0", 1, 0, "cannot be read"),
        ("nan", 1, 0, "cannot be read"),
        ("1,250", 1.25, 0, "cannot be read"),
        ("1 1/4", 2.75, 0, "cannot be read"),
        ("Predict  0.", "predict 0", 1, "is right"),
        ("predict 1", "predict 0", 0, "is wrong"),
        ("Yes", True, 1, "is right"),
        ("true", False, 0, "is wrong"),
    ],
)
def test_an_answer_is_marked(typed, answer, worth, told):
    earned, output = share(typed, answer)
    assert earned == worth
    assert told in output and output.endswith("Solution: Because.")


def numbers(text):
    return [float(each) for each in re.findall(r"(?<![\w.])\d+(?:\.\d+)?", text)]


def test_the_decision_problems_agree_with_decide(shipped):
    for sheet in draw_sheets(shipped["hw3"], 5, IDS).values():
        for problem in (sheet["problem: Decision threshold"], sheet["problem: Reject option"]):
            _, table, ask, _ = problem["question"].split("\n\n")
            loss, answers = (
                [numbers(row)[-2:] for row in table.splitlines()[1:]],
                problem["answers"],
            )
            p = np.linspace(0, 1, 20_001)
            changes = p[np.flatnonzero(np.diff(decide(np.c_[1 - p, p], loss)))]
            thresholds = [value for name, value in answers.items() if "threshold" in name]
            assert changes == pytest.approx(thresholds, abs=1e-4)
            for letter, p in zip("ab", numbers(ask) if len(loss) == 3 else (), strict=False):
                best = ["predict 0", "predict 1", "reject"][decide([[1 - p, p]], loss)[0]]
                assert answers[f"action_{letter}"] == best


def test_the_error_rates_agree_with_the_handout_and_a_count(shipped):
    errors = shipped["hw3"].problems[1].test.__globals__["_error"]
    assert errors(0.5, [(0.8, 0.3), (0.5, 0.1)], [1, 1])[0] == pytest.approx(0.235)
    for sheet in draw_sheets(shipped["hw3"], 5, IDS).values():
        problem = sheet["problem: Double counting the evidence"]
        prior, *table = (Fraction(str(n)) for n in numbers(problem["question"])[:-1])
        chances, priors = np.reshape(table, (2, 2)), np.array([prior, 1 - prior])
        for name, seen in zip(problem["answers"], ([0], [1], [0, 1], [0, 1, 1]), strict=True):
            error = 0
            for x in product((True, False), repeat=2):
                p = np.where(np.c_[list(x)], chances, 1 - chances)
                error += (priors * p.prod(axis=0))[(priors * p[seen].prod(axis=0)).argmin()]
            assert problem["answers"][name] == pytest.approx(float(error))


def test_the_blood_type_follows_bayes_rule_and_differs_by_student_and_key(shipped):
    sheets = draw_sheets(shipped["hw1"], 5, IDS)
    [problems] = zip(*(sheet.values() for sheet in sheets.values()), strict=True)
    for problem in problems:
        percent, others, _ = numbers(problem["question"])
        prior = 1 / (others + 1)
        posterior = prior / (prior + (1 - prior) * percent / 100)
        assert problem["answers"]["p_guilty"] == pytest.approx(posterior)
    assert len({problem["question"] for problem in problems}) > 35
    assert draw_sheets(shipped["hw1"], 5, IDS[:1])["0"] == sheets["0"]
    assert draw_sheets(shipped["hw1"], 6, IDS[:1])["0"] != sheets["0"]


def filled(student_id):
    text = Path("kit/problems", student_id, "answers.toml").read_text()
    for name, answer in load_key(Path("kit")).sheets[student_id][COLUMN]["answers"].items():
        text = text.replace(f'{name} = ""', f"{name} = {answer}")
    return text


def test_a_class_gets_sheets_and_marks(knn, cli, write, pdf_text):
    folder, edit = knn
    edit("problems.py", "of P(red),", "of $P(red)$ #panic() *x*,")
    edit("problems.py", '"p_red": red / k,', '"p_red": red / k, "own": 2 ** rng.uniform(0, 900),')
    write("roster.csv", "\ufeffName;Student ID\r\nJane;0042\r\nRick; 17\r\nPat;p.poe\r\n;\r\n")
    cli("handout", "kit", "--assignment", folder, "--roster", "roster.csv")
    sheet = pdf_text("kit/problems/0042/problems.pdf")
    assert "for 0042" in sheet and "$P(red)$ #panic() *x*" in sheet and "majority" not in sheet
    key = Path("kit/key/key.json").read_text()
    write("roster.csv", "student_id\n17\n99\nP.Poe\n")
    cli("handout", "kit", "--update", "--roster", "roster.csv")
    sheets = load_key(Path("kit")).sheets
    assert sheets == json.loads(key)["sheets"] | {"99": sheets["99"]}
    write("class/doejane_0042_5_answers-1.toml", filled("0042").replace("[Votes]", "[votes]"))
    write("class/doejane_0042_4_answers-2.toml", Path("kit/problems/0042/answers.toml").read_text())
    write("class/roerick_17_6_answers.toml", filled("0042"))
    write("class/poepat_23_7_answers.toml", filled("p.poe"))
    write("class/zedzoe_99_8_knn.py", (folder / "knn.py").read_text())
    out = cli("grade", "class", "--key", "kit", "--feedback", "feedback").out
    jane, pat, rick, zoe = csv.DictReader(out.splitlines())
    assert [(row["score"], row["max_score"]) for row in (jane, pat, zoe)] == [
        ("2", "10"),
        ("2", "10"),
        ("8", "10"),
    ]
    assert float(rick[COLUMN]) < 2 and "is that of 0042" in rick["notes"]
    assert "Only answers.toml says" in pat["notes"] and "answers.toml is missing" in zoe["notes"]
    assert "the majority wins" in Path("feedback/roerick_17.txt").read_text()

    ZipFile("kit/autograder.zip").extractall("source")
    write("submission/answers.toml", filled("17").replace('student_id = "17"', ""))
    write("submission_metadata.json", json.dumps({"users": [{"sid": "17", "email": ""}]}))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(["bash", "source/run_autograder"], env={"PATH": path}, check=True)
    last = json.loads(Path("results/results.json").read_text())["tests"][-1]
    assert (last["name"], last["score"], last["visibility"]) == (COLUMN, 2, "after_published")


@pytest.mark.parametrize(
    ("roster", "old", "new", "message"),
    [
        ("name,number\na,1\n", "", "", "needs a column student_id"),
        ("student_id\nab\nAB\n", "", "", "row 3, .*only in capitals"),
        ("student_id\n1.2E+11\n", "", "", "row 2, .*rounded"),
        ("student_id\n../a\n", "", "", "row 2: .*cannot name a folder"),
        ("name,student_id\na,1\nb,\n", "", "", "row 3: "),
        ("student_id\n1\n", "red / k", "red / 0", r"problems.py, line 13: ZeroDivisionError"),
        ("student_id\n1\n", "red / k", "[red]", r"problems.py, line 4: an answer is"),
        ("student_id\n1\n", "red / k", "__import__('time').time()", "line 4: .*not repeatable"),
        ("student_id\n1\n", "question, answers,", "answers,", r"line 4: return a question"),
    ],
)
def test_a_fault_in_the_roster_or_a_problem_is_named(roster, old, new, message, knn, cli, write):
    folder, edit = knn
    edit("problems.py", old, new)
    arguments = "--assignment", folder, "--roster", write("roster.csv", roster)
    assert re.search(message, cli("handout", "kit", *arguments, status=1).err)
    assert not Path("kit").exists()


def test_an_id_with_an_apostrophe_finds_its_sheet():
    answers = read_answers(blank_answers("o'brien", {}).encode())
    assert whose_sheet(answers, ["o'brien"], {"o'brien": {}}) == ("o'brien", "")
    assert whose_sheet(answers, [], {"o'brien": {}})[0] == "o'brien"
