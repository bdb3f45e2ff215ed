"""The store: no code runs twice, no stale result is used, and no trouble with it loses a mark."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from importlib import metadata
from pathlib import Path
from types import SimpleNamespace

import pytest

from classbook.course import store
from classbook.course.checking.verdicts import Status, Verdict
from classbook.course.export.gradebook import gradebook
from classbook.course.export.tables import as_csv
from classbook.course.sandbox import jobs
from classbook.course.sandbox.jobs import Outcome
from classbook.course.sandbox.pool import Worker
from classbook.resources import project_file

STORE = Path("grades.csv.sqlite")
SCORES = {"doejane": 8, "roerick": 6}
ROSTER = 'Student,ID,Section\n"Doe, Jane",11,A\n"Roe, Rick",12,A\n'


@pytest.fixture
def runs(term, write, monkeypatch, tmp_path):
    """Hand in the work of two students, and return a list that gains each module that is run."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    write("download/doejane_11_500_knn.py", term.right)
    write("download/roerick_12_501_knn.py", term.wrong)
    modules = []
    real_run = Worker.run

    def run(worker, job):
        modules.append(job.files["knn.py"].decode())
        return real_run(worker, job)

    monkeypatch.setattr(Worker, "run", run)
    return modules


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


def execute(script):
    with closing(sqlite3.connect(STORE)) as database:
        database.executescript(script)


@pytest.mark.parametrize(
    ("output", "place"),
    [(["-o", "grades.csv"], "."), ([], "cache/classbook/grading")],
    ids=["beside the gradebook", "in the cache"],
)
def test_a_changed_markers_sheet_runs_no_code(output, place, runs, term, write):
    term.rubric('[manual]\n"write-up" = 12\n')
    write("marks.csv", "student_id,write-up\n11,9\n")
    first = term.grade("download", "--marks", "marks.csv", *output, "--feedback", "first")
    assert first.scores == {"doejane": 17, "roerick": 6} and len(runs) == 2
    write("marks.csv", "student_id,write-up,adjustment\n11,10,-0.5\n")
    second = term.grade("download", "--marks", "marks.csv", *output, "--feedback", "second")
    assert second.scores == {"doejane": 17.5, "roerick": 6} and len(runs) == 2
    told = Path("second/roerick_12.txt").read_text()
    assert "are squared" in told and told == Path("first/roerick_12.txt").read_text()
    assert [path.parent for path in Path().rglob("*.sqlite")] == [Path(place)]


def test_new_points_a_roster_and_a_download_made_again_run_no_code(runs, term, write):
    term.grade("download", "-o", "grades.csv")
    edit("key/rubric.toml", 'Euclidean distances" = 2', 'Euclidean distances" = 4')
    shutil.make_archive("submissions", "zip", "download")
    ran = term.grade("submissions.zip", "--roster", write("r.csv", ROSTER), "-o", "grades.csv")
    assert ran.scores == {"doejane": 10, "roerick": 6} and len(runs) == 2


def test_only_changed_work_runs_again_even_with_the_same_size_and_time(runs, term, write):
    term.grade("download", "-o", "grades.csv")
    path = Path("download/doejane_11_500_knn.py")
    before = path.stat()
    edit(path, "np.sqrt(squares)", "np.cbrt(squares)")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert term.grade("download", "-o", "grades.csv").scores == {"doejane": 6, "roerick": 6}
    assert runs[2:] == [path.read_text()]


def test_a_result_is_not_used_once_anything_that_it_rests_on_changes(
    runs, term, write, monkeypatch
):
    def run(worker, job):
        runs.append(job)
        return Outcome({check.name: Verdict(Status.FAILED) for check in job.checks})

    monkeypatch.setattr(Worker, "run", run)
    packages = list(metadata.distributions())
    newer = [*packages, SimpleNamespace(name="numpy", version="99")]
    grader = Path(write("grader/worker.py", "")).parent
    monkeypatch.setattr(jobs, "GRADER_FOLDERS", (*jobs.GRADER_FOLDERS, grader))
    seed = json.loads(Path("key/key.json").read_text())["seed"]
    changes = {
        "limits": lambda: edit("key/rubric.toml", "cpu_seconds = 10", "cpu_seconds = 20"),
        "seed": lambda: edit("key/key.json", f'"seed": {seed}', f'"seed": {seed + 1}'),
        "checks": lambda: edit("key/key.json", "changes the caller", "alters the caller"),
        "helper": lambda: write("download/doejane_11_502_helper.py", "K = 3\n"),
        "grader": lambda: write("grader/worker.py", "# mended\n"),
        "libraries": lambda: monkeypatch.setattr(metadata, "distributions", lambda: newer),
    }
    term.grade("download")
    counts = {}
    for name, change in changes.items():
        runs.clear()
        change()
        term.grade("download")
        counts[name] = len(runs)
    assert counts == dict.fromkeys(changes, 2) | {"helper": 1}


def test_a_run_that_was_killed_is_neither_uploaded_nor_kept(runs, term, write, monkeypatch):
    counted_run = Worker.run

    def run(worker, job):
        if job.files["knn.py"].decode() == term.right:
            return Outcome({check.name: Verdict(Status.KILLED) for check in job.checks})
        return counted_run(worker, job)

    more = "--roster", write("roster.csv", ROSTER), "-o", "grades.csv", "--upload", "up"
    with monkeypatch.context() as patch:
        patch.setattr(Worker, "run", run)
        assert "killed" in term.grade("download", *more).err
    assert Path("up/grades.csv").read_text().splitlines()[2:] == ['"Roe, Rick",12,,,A,6']
    assert term.grade("download", *more).scores == SCORES
    assert runs == [term.wrong, term.right]


def test_deleting_the_store_loses_no_mark(runs, term, write):
    term.rubric('[manual]\n"write-up" = 12\n')
    write("marks.csv", "student_id,write-up,adjustment,comment\n11,9,,Clear.\n12,4,-1,\n")
    before = term.grade("download", "--marks", "marks.csv", "-o", "grades.csv").rows
    STORE.unlink()
    after = term.grade("download", "-o", "grades.csv")
    assert after.rows == before and after.scores == {"doejane": 17, "roerick": 9}


def test_a_mark_typed_into_the_gradebook_beats_the_stores(runs, term, write):
    term.rubric('[manual]\n"write-up" = 12\n')
    write("marks.csv", "student_id,write-up\n11,9.25\n12,4\n")
    term.grade("download", "--marks", "marks.csv", "-o", "grades.csv")
    edit("grades.csv", ",9.25,", ",11,")
    assert term.grade("download", "-o", "grades.csv").scores == {"doejane": 19, "roerick": 10}


def test_an_unusable_store_is_named_and_nothing_is_lost(runs, term, write):
    write("marks.csv", "student_id,adjustment\n12,1\n")
    term.grade("download", "--marks", "marks.csv", "-o", "grades.csv")
    before_trouble, sound = Path("grades.csv").read_bytes(), STORE.read_bytes()
    troubles = [
        ("newer classbook", sound, "PRAGMA user_version = 999"),
        ("not a store of classbook's", b"", "CREATE TABLE runs (a); INSERT INTO runs VALUES (1)"),
        ("move it away", b"Notes to myself\n" * 100, ""),
        ("move it away", sound[: len(sound) // 2], ""),
        ("move it away", sound[:4096] + b"\xff" * (len(sound) - 4096), ""),
    ]
    for advice, content, script in troubles:
        STORE.write_bytes(content)
        execute(script)
        before = STORE.read_bytes()
        refusal = term.grade("download", "-o", "grades.csv", status=1).err
        assert advice in refusal and STORE.name in refusal
        assert Path("grades.csv").read_bytes() == before_trouble
        assert STORE.read_bytes() == before
    assert len(runs) == 2
    STORE.rename("damaged")
    assert term.grade("download", "-o", "grades.csv").scores == {"doejane": 8, "roerick": 7}


def test_a_damaged_cache_or_none_at_all_stops_no_grading(runs, term, write):
    term.grade("download")
    [cached] = Path("cache").rglob("*.sqlite")
    assert cached.stat().st_mode & 0o077 == 0
    cached.write_text("damaged " * 100)
    assert term.grade("download").scores == SCORES
    shutil.rmtree("cache")
    write("cache", "a file where the folder would be")
    assert term.grade("download").scores == SCORES


def test_a_new_store_is_as_private_as_its_gradebook(runs, term, write):
    Path(write("grades.csv", "")).chmod(0o600)
    term.grade("download", "-o", "grades.csv")
    assert [path.stat().st_mode & 0o777 for path in (Path("grades.csv"), STORE)] == [0o600] * 2


def test_a_gradebook_and_store_in_the_download_are_nobodys_work(runs, term):
    for _ in range(2):
        term.grade("download", "-o", "download/grades.csv")
    lines = Path("download/grades.csv").read_text().splitlines()
    assert [line.split(",")[:2] for line in lines[1:]] == [["doejane", "8"], ["roerick", "6"]]
    assert len(runs) == 2


@pytest.mark.parametrize(
    ("flag", "path"),
    [
        ("-o", "file/grades.csv"),
        ("-o", "folder"),
        ("--blank-marks", "file/marks.xlsx"),
        ("--feedback", "file"),
        ("--feedback", "file/feedback"),
        ("--report", "file/class.pdf"),
        ("--report", "folder"),
        ("--upload", "file/up"),
        ("--upload", "folder"),
    ],
)
def test_an_unwritable_output_is_found_before_any_code_runs(flag, path, runs, term, write):
    write("file", "kept")
    write("folder/changes.csv/notes.txt", "kept")
    write("roster.csv", ROSTER)
    before = sorted(Path().rglob("*"))
    assert path in term.grade("download", "--roster", "roster.csv", flag, path, status=1).err
    assert runs == [] and Path("file").read_text() == "kept"
    assert [each for each in sorted(Path().rglob("*")) if "cache" not in each.parts] == before


def test_a_second_markers_sheet_loses_no_entries(runs, term, write):
    for id in (11, 12):
        write(f"{id}.csv", f"student_id,adjustment\n{id},1\n")
        ran = term.grade("download", "--marks", f"{id}.csv", "-o", "grades.csv")
    assert [row["adjustment"] for row in ran.rows.values()] == ["1", "1"]
    both = "--marks", "11.csv", "--marks", "12.csv"
    assert "takes one file" in term.grade("download", *both, status=1).err


@pytest.mark.parametrize("has_store", [True, False])
def test_a_score_changed_by_hand_is_backed_up(has_store, runs, term):
    term.grade("download", "-o", "grades.csv")
    edit("grades.csv", "roerick,6", "roerick,7")
    if not has_store:
        STORE.unlink()
    assert "other cells for roerick." in term.grade("download", "-o", "grades.csv").err
    assert "roerick,7" in Path("grades.csv.1.bak").read_text()


def test_a_run_does_not_write_a_gradebook_that_another_has_open(runs, term, monkeypatch):
    term.grade("download", "-o", "grades.csv")
    monkeypatch.setattr(store, "WAIT_SECONDS", 0)
    with store.store_beside(Path("grades.csv")):
        assert "Another run" in term.grade("download", "-o", "grades.csv", status=1).err


def test_a_regrade_does_not_choose_between_two_submissions(runs, term, write):
    write("download/11/knn.py", term.wrong)
    term.grade("download", "--roster", write("roster.csv", ROSTER), "-o", "grades.csv")
    ran = term.grade("download/doejane_11_500_knn.py", "-o", "grades.csv", status=1)
    assert "several rows for 11" in ran.err


def test_a_moodle_teams_folder_finds_its_members_rows(term, write):
    for team in ("Owls_70", "Larks_71"):
        write(f"download/{team}_assignsubmission_file/knn.py", term.wrong)
    write("roster.csv", "student_id,group\nal,Owls\nbo,Larks\ncy,Larks\n")
    term.grade("download", "--roster", "roster.csv", "-o", "grades.csv")
    write("download/Larks_71_assignsubmission_file/knn.py", term.right)
    ran = term.grade("download/Larks_71_assignsubmission_file", "-o", "grades.csv")
    assert ran.scores == {"Owls": 6, "bo": 8, "cy": 8}


def test_a_store_of_format_1_opens_whole(cli, write):
    fixtures = project_file("tests/fixtures")
    execute((fixtures / "store-1" / "store.sql").read_text())
    with store.store_beside(Path("grades.csv")) as opened:
        exported = as_csv(*gradebook(opened.results()))
    assert exported == (fixtures / "store-1" / "grades.csv").read_text()
    # Only the store then knows that Jane and Rick are a team.
    write("grades.csv", exported.replace("Handed in by Jane Doe and Rick Roe. ", ""))
    write("11/knn.py", project_file("assignments/knn/knn.py").read_text())
    told = cli("grade", "11", "--key", fixtures / "kit-3", "-o", "grades.csv").out
    assert "score: 6.3 -> 8.1" in told and "score: 6.8 -> 8.6" in told
