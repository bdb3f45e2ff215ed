"""The key, the marking of predictions, and the rubric."""

import io
import json
import shutil
import tomllib
from dataclasses import asdict
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

from classbook.course.assignment.key import load_key
from classbook.course.assignment.rubric import load_rubric
from classbook.course.checking.running import PUBLIC_SEED
from classbook.errors import InputError
from classbook.resources import project_file

LABELS = np.random.default_rng(0).integers(1, 12, 600).tolist()
PREDICTIONS = "predictions-BoostedDT.dat", "predictions-BestClassifier.dat"
NAME = PREDICTIONS[0]


@pytest.fixture
def marker(shipped):
    return shipped["hw3"].code["marking"].Marker


def line(labels):
    return ", ".join(map(str, labels))


def by_savetxt(labels):
    np.savetxt(text := io.StringIO(), [labels], delimiter=",")
    return text.getvalue()


@pytest.mark.parametrize(
    ("text", "share", "start"),
    [
        ("\ufeff" + ",".join(map(str, LABELS)) + ",\r\n", 1, "Accuracy 100.0%"),
        (by_savetxt(LABELS), 1, "Accuracy 100.0%"),
        (line(LABELS[:300] + [0] * 300), 0.5, "Input:"),
        (line(sorted(LABELS)), 0, "Input:"),
        (line(LABELS[:-1]), 0, "Likely mistake: the list is too short"),
        (line(LABELS * 2), 0, "Likely mistake: the list is too long"),
        ("", 0, "Likely mistake: the list is too short"),
        ("\r\n".join(map(str, LABELS)), 0.5, "Likely mistake: the predictions are on many lines"),
        (line(label - 1 for label in LABELS), 0, "Likely mistake: the labels are 0..K-1"),
        (line(label + 0.5 for label in LABELS), 0, "Likely mistake: the file holds something"),
        (str(LABELS), 1, "Accuracy 100.0%"),
        (line(f"np.float64({label}.0)" for label in LABELS), 1, "Accuracy 100.0%"),
        ("[1 2 3 ... 4 5 6]", 0, "Likely mistake: the file holds something"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_predictions_file_is_marked(text, share, start, marker):
    earned, _, output = marker("t", {}, 0.1, {NAME: 0.9}, LABELS).mark(NAME, text.encode())
    assert earned == pytest.approx(share, abs=0.03)
    assert output.startswith(start)


@pytest.mark.parametrize("goal", [0.89, 0.92, 0.95])
def test_a_constant_earns_nothing_where_one_class_is_common(goal, marker):
    labels = [1] * 92 + [2] * 8
    key = marker("t", {}, 0.92, {NAME: goal}, labels)
    assert key.mark(NAME, line([1] * 100).encode())[0] == 0
    assert key.mark(NAME, line([2] + [1] * 99).encode())[0] == 0
    assert key.mark(NAME, line(labels).encode())[0] == 1


def test_a_key_of_format_1_opens_and_has_a_seed(graded, write):
    file = project_file("tests/fixtures/key-1.json")
    key = load_key(file)
    assert key.secrets["class_names"] == {"1": "setosa", "2": "versicolor", "3": "virginica"}
    assert key.seed != PUBLIC_SEED
    write(f"work/{PREDICTIONS[1]}", line(key.secrets["labels"]))
    assert graded("work", "--key", file)[0] == 9


def test_predictions_and_code_may_be_saved_as_powershell_saves_them(graded, write, corpus):
    folder = project_file("tests/fixtures/kit-2")
    write(f"work/{NAME}", line(load_key(folder).secrets["labels"]) + "\r\n", "utf-16")
    write("work/crossval.py", (corpus / "plain" / "crossval.py").read_text(), "utf-16")
    assert graded("work", "--key", folder)[0] == 9 + 5


def test_a_released_key_and_rubric_open_whole(shipped):
    folder = project_file("tests/fixtures/kit-2")
    key = json.loads((folder / "key.json").read_text())
    opened = load_key(folder)
    assert opened.secrets | {"format": 2, "seed": opened.seed} == key
    rubric = tomllib.loads((folder / "rubric.toml").read_text())
    rubric["visibility"]["problems"] = "after_published"
    opened = asdict(load_rubric(folder, [*shipped.values()], False))
    assert opened | {"format": 1} == rubric | {
        "manual": {},
        "late": None,
        "individual_marks": False,
        "step_percent": 50,
    }
    assert list(opened["points"]) == list(rubric["points"])


def test_a_released_rubric_charges_for_the_guard_where_it_did(graded, plain, kit):
    work = plain("boostedDT", "max(w[wrong].sum(), 1e-10)", "w[wrong].sum()", alone=True)
    for key, column, lost in (
        (project_file("tests/fixtures/kit-2"), "boostedDT: trains a new tree in every round", 2),
        (kit, "boostedDT: survives a tree with no error", 0.5),
    ):
        score, failures = graded(work, "--key", key)
        assert score == 20 - lost
        assert "an error of 0" in failures[column]


def test_a_key_of_format_3_and_its_rubric_give_the_whole_mark(graded, write):
    write("7/knn.py", project_file("assignments/knn/knn.py").read_text())
    write("marks.csv", "student_id,proof,submitted\n7,2,2030-03-05 09:00\n")
    score, failures = graded(
        "7", "--key", project_file("tests/fixtures/kit-3"), "--marks", "marks.csv"
    )
    assert (score, list(failures)) == (9, ["problem: Votes", "late penalty"])


def test_a_key_of_format_3_runs_its_own_checks_of_hw1_and_hw3(graded, plain):
    ZipFile(project_file("tests/fixtures/kit-3-shipped.zip")).extractall("key")
    work = plain("boostedDT", "max(w[wrong].sum(), 1e-10)", "w[wrong].sum()")
    (work / "bestClassifier.py").unlink()
    score, failures = graded(work, "--key", "key")
    assert score == 69
    assert "an error of 0" in failures["boostedDT: survives a tree with no error"]


def test_a_released_gradebook_can_be_regraded(cli, write):
    folder = project_file("tests/fixtures/kit-3")
    header, jane, rick, pat = (folder / "grades.csv").read_text().splitlines()
    shutil.copy(folder / "grades.csv", "grades.csv")
    write("again/roerick_LATE_12_502_knn.py", project_file("assignments/knn/knn.py").read_text())
    cli("grade", "again", "--key", folder, "-o", "grades.csv")
    rows = Path("grades.csv").read_text().splitlines()
    assert rows[:2] + rows[3:] == [header, jane, pat]
    # He gains 2 points, and keeps the marker's point and the penalty of 10%.
    assert rick.startswith("roerick,6.3,") and rows[2].startswith("roerick,8.1,")


def test_a_released_kit_takes_an_update(cli):
    shutil.copytree(project_file("tests/fixtures/kit-2"), "kit/key")
    before = Path("kit/key/key.json").read_bytes()
    cli("handout", "kit", "--update")
    stated = json.loads(Path("kit/student/checks/course.json").read_text())
    assert (stated["test_rows"], stated["classes"], sum(stated["points"].values())) == (75, 3, 108)
    assert len(json.loads(ZipFile("kit/autograder.zip").read("key.json"))["assignments"]) == 2
    assert Path("kit/key/key.json").read_bytes() == before


def test_an_update_says_which_hidden_check_stays_in_a_released_kit(cli, write):
    ZipFile(project_file("tests/fixtures/kit-3-shipped.zip")).extractall("kit/key")
    for each in load_key(Path("kit/key")).assignments:
        write(f"kit/student/checks/{each.name}/recordings.json", json.dumps(each.recordings))
    rubric = Path("kit/key/rubric.toml")
    name = "boostedDT: updates the weights by SAMME's rule"
    rubric.write_text(
        rubric.read_text().replace("[visibility]", f'[visibility]\n"{name}" = "hidden"')
    )
    assert f'stays in the kit, as it was before. "{name}"' in cli("handout", "kit", "--update").err


def test_a_released_key_and_rubric_still_grade(graded, plain):
    folder, work = project_file("tests/fixtures/kit-2"), plain("crossval", alone=True)
    (work / NAME).write_text(line(load_key(folder).secrets["labels"]))
    assert graded(work, "--key", folder)[0] == 5 + 9


@pytest.mark.parametrize(
    ("content", "message"),
    [("{", "damaged"), ('{"format": 1}', "damaged"), ('{"format": 9}', "newer")],
)
def test_an_unusable_key_is_a_clear_error(content, message, cli, plain):
    Path("key.json").write_text(content)
    assert message in cli("grade", plain(), "--key", ".", status=1).err


def test_the_written_rubric_reads_back_as_the_default(kit, tmp_path, shipped):
    written, default = (load_rubric(f, [*shipped.values()], False) for f in (kit / "key", tmp_path))
    assert written == default


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[points]\n'crossval: returns the mean' = 1", "Try 'crossval: returns the mean accuracy'"),
        ("[points]\n'crossval: returns the mean accuracy' = -1", "0 or more"),
        ("[limits]\ncpu_seconds = '10'", "must be a number"),
        ("[limits]\ncpu_seconds = 0", "above 0"),
        ("[visibility]\naccuracy = 'never'", "'after_published'"),
        ("[visibility]\nleaderboard = 'no'", "true or false"),
        ("[limit]\ncpu_seconds = 1", "'limits'"),
        ("points = 3", "must be a section"),
        ("assignment = 'hw2'", "'hw1'"),
        ("format = 3", "newer"),
        ("[points", "rubric.toml"),
        ("[manual]\nscore = 1", "another use for 'score'"),
        ("[manual]\nproof = 'ten'", "must be a number"),
        ("[late]\ndeadline = 2030-03-04", "needs percent_per_day"),
        ("[late]\ndeadline = 'Friday'\npercent_per_day = 1", "write the deadline as"),
        ("[late]\npercent_per_day = 110", "percentage"),
        ("[late]\npercent_a_day = 1", "'percent_per_day'"),
    ],
)
def test_a_mistake_in_the_rubric_is_named(text, message, write, shipped):
    write("rubric.toml", text)
    with pytest.raises(InputError, match=message):
        load_rubric(Path(), [*shipped.values()], False)
