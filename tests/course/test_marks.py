"""Markers' points, the late policy, and regrading."""

import json
import re
import tarfile
import zipfile
from datetime import datetime, timedelta
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from classbook.course.assignment.late import LatePolicy
from classbook.course.assignment.rubric import Rubric
from classbook.course.checking.findings import Mark
from classbook.course.checking.verdicts import Status, Verdict
from classbook.course.export.feedback import report
from classbook.course.marking.final import finish
from classbook.course.marking.result import Entries, Result
from classbook.course.submissions.roster import read_roster
from classbook.course.submissions.submission import Submission, Timing
from classbook.reading.options import Reading

POLICY = """
[manual]
"write-up" = 72
[late]
deadline = 2030-03-04T23:59:00-05:00
percent_per_day = 10
max_percent = 30
"""
DEADLINE = datetime(2030, 3, 4, 23, 59)


@pytest.fixture
def canvas(term, write):
    term.rubric(POLICY)
    write("download/doejane_11_500_knn.py", term.right)
    write("download/roerick_LATE_12_501_knn.py", term.wrong)
    return term


def final(automatic, proof, **entries):
    marks = [
        Mark("a", "a.py", 50, automatic / 100, Verdict(Status.FAILED), "visible"),
        Mark("b", "b.py", 50, automatic / 100, Verdict(Status.FAILED), "hidden"),
    ]
    rubric = Rubric("", {}, {}, {}, {"proof": 10}, LatePolicy(DEADLINE, 10, 30))
    return finish(Result(Submission("jane"), marks), Entries({"proof": proof}, **entries), rubric)


@pytest.mark.parametrize(
    ("hours", "extension", "score"),
    [(-1, 0, 80), (0, 0, 80), (0.01, 0, 72), (24, 0, 72), (25, 0, 64), (25, 1, 72), (999, 0, 56)],
)
def test_part_days_round_up_and_the_penalty_has_a_cap(hours, extension, score):
    result = final(
        70, proof=10, submitted=DEADLINE + timedelta(hours=hours), extension_days=extension
    )
    assert (result.score, result.max_score, result.late) == (score, 110, score < 80)


@given(st.floats(0, 100), st.floats(0, 10), st.floats(-200, 20), st.integers(-50, 200))
def test_a_students_feedback_adds_up_to_the_mark(automatic, proof, adjustment, hours):
    submitted = DEADLINE + timedelta(hours=hours)
    result = final(automatic, proof=proof, adjustment=adjustment, submitted=submitted)
    checks, whole = report(result, for_student=True).split("\n\n")
    amounts = [
        list(map(float, re.findall(r"(?m)^.{7} *([-+]?[\d.]+)\S*  \w", p))) for p in (checks, whole)
    ]
    assert sum(amounts[0]) == pytest.approx(amounts[1][0])
    assert sum(amounts[1]) == pytest.approx(result.score, abs=1e-9) and result.score >= 0


def test_a_sheet_goes_from_blank_to_the_final_mark(canvas, write):
    first = canvas.grade("download", "--blank-marks", "marks.csv")
    assert first.scores == {"doejane": 8, "roerick": 6}
    assert "Late by an unknown time" in first.rows["roerick"]["notes"]
    header = "student_id,submission,write-up,adjustment,submitted,extension_days,comment\n"
    assert Path("marks.csv").read_text() == f"{header}11,doejane,,,,,\n12,roerick,,,,,\n"
    filled = (
        f"{header}11,doejane,72,,2030-03-06 00:59,,Clear.\n12,roerick,4,-1,2030-03-06T05:59Z,1,\n"
    )
    write("marks.csv", filled)
    ran = canvas.grade("download", "--marks", "marks.csv", "--feedback", "feedback")
    assert ran.scores == {"doejane": 64, "roerick": 8}
    assert list(ran.rows["doejane"])[-6:] == ["notes", *header.strip().split(",")[2:]]
    told = " ".join(Path("feedback/doejane_11.txt").read_text().split())
    assert told.endswith(
        "8/8 automatic points, as above 72/72 write-up -16 late penalty "
        "2 days late: 20% of 80 points. Comment: Clear. Total: 64/80"
    )
    assert "may hold marks" in canvas.grade("download", "--blank-marks", "marks.csv", status=1).err
    assert Path("marks.csv").read_text() == filled


def test_a_sheet_may_be_as_a_spreadsheet_saved_it(canvas, write):
    write("marks.csv", "\ufeffStudent ID;Write up;Submitted\r\n011;2,5;05.03.2030 08:00\r\n;;\r\n")
    book = openpyxl.Workbook()
    for row in (
        ["Marks"],
        [],
        ["student_id", "write-up", "submitted"],
        [11, 2.5, datetime(2030, 3, 5, 8)],
    ):
        book.active.append(row)
    book.save("marks.xlsx")
    for name in ("marks.csv", "marks.xlsx"):
        assert canvas.grade("download", "--marks", name).scores["doejane"] == 9.45


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("write-up\n11,73", "row 2, column write-up (cell B2): 73 is above the maximum, 72."),
        ("write-up\n11,1\n13,1", "row 3, column student_id (cell A3): '13' is no one student"),
        ("write-up\n11,1\n11,2", "(cell A3): '11' is in row 2 too"),
        ("write-up\n11,8/10", "(cell B2): '8/10' is no number"),
        ("extension_days\n11,-1", "(cell B2): -1 is below 0"),
        ("submission\n11,roerick", "(cell A2): '11' is not the ID of roerick"),
        ("writup\n11,1", "Try 'write-up'"),
        ("submitted\n11,03/05/2030 08:00", "--date-order"),
    ],
)
def test_a_fault_in_the_sheet_names_its_cell(text, message, canvas, write):
    write("marks.csv", f"student_id,{text}\n")
    assert message in canvas.grade("download", "--marks", "marks.csv", status=1).err


def test_gradescopes_time_is_charged_and_its_output_is_text(term, write):
    term.rubric(POLICY)
    write("export/submission_1/knn.py", term.right)
    write(
        "export/submission_metadata.yml", "submission_1:\n  :created_at: 2030-03-05 05:00:00.1 Z\n"
    )
    result = json.loads(term.grade("export", "--json").out)
    assert (result["score"], result["output_format"]) == (7.2, "text")
    assert sum(test["score"] for test in result["tests"]) == pytest.approx(7.2)


@pytest.mark.parametrize("again", ["12/knn.py", "roerick", "Rick Roe"])
def test_one_student_changes_one_row_and_keeps_their_marks(again, canvas, write):
    write("marks.csv", "student_id,write-up,submitted\n11,50,\n12,12,2030-03-05 08:00\n")
    canvas.grade("download", "--marks", "marks.csv", "-o", "grades.csv")
    header, jane, rick = Path("grades.csv").read_text().splitlines()
    write("grades.csv", f"{header},seat\n{jane},007\n{rick},A1\n")
    write(f"{again.partition('/')[0]}/knn.py", canvas.right)
    if again == "Rick Roe":  # a name that only the roster knows
        more = "--roster", write("r.csv", "student_id,name\n11,Jane Doe\n12,Rick Roe\n")
    else:
        more = ("--marks", "marks.csv") * (again == "roerick")
    ran = canvas.grade(again, *more, "-o", "grades.csv")
    assert Path("grades.csv").read_text().splitlines()[:2] == [f"{header},seat", f"{jane},007"]
    assert ran.scores == {"doejane": 58, "roerick": 18}
    assert [ran.rows["roerick"][name] for name in ("student_id", "late", "seat")] == [
        "12",
        "yes",
        "A1",
    ]
    assert "score: 16.2 -> 18" in ran.out and "Euclidean distances: 0 -> 2" in ran.out


def test_a_regrade_reaches_teammates_and_spares_a_namesake(term, write):
    write("class/doejane_11_5_knn.py", term.wrong)
    write("class/poepat_13_6_knn.py", term.wrong)
    write("roster.csv", "student_id,group\n11,a\n12,a\n13,\n")
    term.grade("class", "--roster", "roster.csv", "-o", "grades.csv")
    ran = term.grade(write("12/knn.py", term.right), "-o", "grades.csv")
    assert ran.scores == {"11": 8, "12": 8, "poepat": 6}
    for name in ("poepat_14_7_knn.py", "Downloads/knn.py"):
        assert "Which row" in term.grade(write(name, term.right), "-o", "grades.csv", status=1).err
    ran = term.grade(write("zedal_15_8_knn.py", term.right), "-o", "grades.csv")
    assert "had no row" in ran.out and len(ran.rows) == 4
    before, ran = Path("grades.csv").read_text(), term.grade("class", "-o", "grades.csv")
    assert list(ran.rows) == ["doejane", "poepat"] and "12; zedal" in ran.err
    assert Path("grades.csv.1.bak").read_text() == before


def test_a_regrade_spares_a_teammates_own_work(term, write):
    for name in ("al", "bo"):
        write(f"class/{name}/src/knn.py", term.wrong)
    more = "--roster", write("roster.csv", "student_id,group\nal,a\nbo,a\n"), "-o", "grades.csv"
    term.grade("class", *more)
    write("class/al/src/knn.py", term.right)
    assert term.grade("class/al", *more).scores == {"al": 8, "bo": 6}
    again = write("class/bo/src/knn.py", term.right)
    assert term.grade(again, "-o", "grades.csv").scores == {"al": 8, "bo": 8}


def test_a_regrade_takes_a_new_attempts_time_and_otherwise_the_rows(term, write):
    term.rubric(POLICY)
    for name in ("j_doe", "doe"):
        write(f"class/HW_{name}_attempt_2030-03-02-10-00-00_knn.py", term.wrong)
    term.grade("class", "-o", "grades.csv")
    for name in ("HW_j_doe_attempt_2030-03-06-10-00-00_knn.py", "j_doe/knn.py"):
        ran = term.grade(write(name, term.right), "-o", "grades.csv")
        assert ran.scores == {"doe": 6, "j_doe": 6.4}


def test_one_file_is_graded_alone_and_changes_only_its_columns(cli, plain, write):
    plain("crossval", "", "\nfrom helper import cross_validate\n", "class/jane")
    write("class/jane/helper.py", "def cross_validate(*_): return 0\n")
    plain("crossval", name="class/rick", alone=True)
    cli("grade", "class", "--assignment", "hw1", "-o", "grades.csv")
    write("class/jane/helper.py", Path("class/rick/crossval.py").read_text())
    assert cli("grade", "class/jane/crossval.py").out.endswith("Total: 5/5\n")
    Path("class/jane/naive_bayes.py").unlink()
    assert "score: 10 -> 15" in cli("grade", "class/jane/crossval.py", "-o", "grades.csv").out


def test_a_regrade_that_would_lose_marks_is_refused(canvas, write):
    before = canvas.grade("download", "-o", "grades.csv").rows
    write("11/essay.pdf", "")
    assert "stays as it is" in canvas.grade("11", "-o", "grades.csv", status=1).err
    write("11/knn.py", canvas.wrong)
    assert "--json would" in canvas.grade("11", "--json", "-o", "grades.csv", status=1).err
    canvas.rubric("")
    ran = canvas.grade("11", "-o", "grades.csv", status=1)
    assert "'write-up'" in ran.err and ran.rows == before


@pytest.mark.parametrize("flag", ["-o", "--report", "--blank-marks"])
@pytest.mark.parametrize(
    "name",
    [
        "key/key.json",
        "marks.csv",
        "roster.csv",
        "class/al/knn.py",
        "class/al/notes.txt",
        "x/knn.py",
    ],
)
def test_no_output_replaces_anyones_work(flag, name, term, write):
    for path in ("class/al/knn.py", "class/bo/knn.py", "class/al/notes.txt", "x/knn.py"):
        write(path, term.right)
    inputs = ["--marks", write("marks.csv", "student_id,comment\nal,Good\n")]
    inputs += ["--roster", write("roster.csv", "student_id\nal\nbo\n")]
    before = Path(name).read_bytes()
    assert name in term.grade("class", *inputs, flag, name, status=1).err
    assert Path(name).read_bytes() == before


def test_a_report_in_the_students_own_folder_can_be_written_again(term, write):
    write("al/knn.py", term.right)
    for _ in range(2):
        term.grade("al", "-o", "al/report.txt")
    assert Path("al/report.txt").read_text().endswith("Total: 8/8\n")


def test_a_file_that_is_regraded_unchanged_leaves_the_class_final(cli, plain):
    for name in ("jane", "rick"):
        folder = plain(name=f"class/{name}")
    command = "--assignment", "hw1", "-o", "grades.csv"
    cli("grade", "class", *command)
    cli("grade", folder / "crossval.py", *command)
    assert "Not final" not in cli("grade", "class", *command).err


@pytest.mark.parametrize(
    ("sheet", "days"),
    [
        ("student_id,write-up,extension_days\n11,70,\n", "2"),
        ("student_id,write-up\n11,70\n12,60\n", "2"),
        ("student_id,write-up,extension_days\n11,70,\n12,60,\n", ""),
    ],
)
def test_an_extension_stays_until_its_cell_is_cleared(sheet, days, canvas, write):
    write("first.csv", "student_id,extension_days\n12,2\n")
    canvas.grade("download", "--marks", "first.csv", "-o", "grades.csv")
    ran = canvas.grade("download", "--marks", write("second.csv", sheet), "-o", "grades.csv")
    assert ran.rows["roerick"]["extension_days"] == days
    assert Path("grades.csv.1.bak").exists() == (not days)


def test_a_markers_notes_in_a_write_up_are_not_lost(canvas, write):
    write("download/doejane_11_502_report.pdf", "%PDF as handed in")
    canvas.grade("download", "--blank-marks", "marks.csv")
    [copy] = Path("marks-write-ups").iterdir()
    copy.write_text("%PDF with notes")
    assert "It is kept as" in canvas.grade("download", "--blank-marks", "marks.csv").err
    assert Path(f"{copy}.1.bak").read_text() == "%PDF with notes"


def test_a_tar_file_that_ends_in_a_zip_is_read_as_a_tar_file(term, write):
    with zipfile.ZipFile("report.docx", "w") as document:
        document.writestr("word/document.xml", "")
    with tarfile.open(write("class/ann.tar", ""), "w") as archive:
        archive.add(write("knn.py", term.right))
        archive.add("report.docx")
    write("class/bo/knn.py", term.wrong)
    assert term.grade("class").scores == {"ann.tar": 8, "bo": 6}


def test_a_title_above_the_gradebook_loses_no_row(canvas, write):
    canvas.grade("download", "-o", "grades.csv")
    write("grades.csv", "Marks, spring 2030\n" + Path("grades.csv").read_text())
    write("again/doejane_11_502_knn.py", canvas.wrong)
    canvas.grade("again", "-o", "grades.csv")
    text = Path("grades.csv").read_text()
    assert "\nroerick,6," in text and "\ndoejane,6," in text


def test_a_namesake_in_another_section_inherits_nothing(term, write):
    for name in ("mon/alex", "mon/bo", "tue/cy", "tue/di"):
        write(f"class/{name}/knn.py", term.right)
    marks = write("marks.csv", "submission,adjustment,comment\nmon/alex,5,Get well.\n")
    term.grade("class", "--marks", marks, "-o", "grades.csv")
    write("class/tue/alex/knn.py", term.wrong)
    scores = term.grade("class", "-o", "grades.csv").scores
    assert (scores["mon/alex"], scores["tue/alex"]) == (13, 6)


def test_a_column_that_a_person_added_blocks_no_regrade(term, write):
    write("download/doejane_11_500_knn.py", term.right)
    write("download/roerick_12_501_knn.py", term.right)
    term.grade("download", "-o", "grades.csv")
    header, *rows = Path("grades.csv").read_text().splitlines()
    write("grades.csv", "\n".join([f"{header},room", *(f"{row},12" for row in rows), ""]))
    write("again/doejane_11_502_knn.py", term.wrong)
    marks = write("marks.csv", "student_id,adjustment\n11,1\n")
    term.grade("again", "-o", "grades.csv", "--marks", marks)
    assert term.grade("again", "-o", "grades.csv").scores == {"doejane": 7, "roerick": 8}


def test_full_marks_in_thirds_add_up():
    passed = [Mark("a", "a.py", 10 / 3, 1, Verdict(Status.PASSED))] * 3
    assert Result(Submission("jane"), passed).score == 10


@pytest.mark.parametrize(("hours", "says_late"), [(0.5, False), (-0.5, True)])
def test_work_is_held_if_the_sites_time_and_its_word_disagree(hours, says_late):
    timing = Timing(late=says_late, submitted=DEADLINE + timedelta(hours=hours))
    rubric = Rubric("", {}, {}, {}, {}, LatePolicy(DEADLINE, 10, 30))
    result = finish(Result(Submission("jane", timing=timing), []), Entries(), rubric)
    assert "Is its zone another?" in result.holds[0]


def test_a_registrars_roster_gives_whole_names_and_says_nothing_of_lateness(write):
    roster = write("roster.csv", "student_id,Name,Surname,Status\n1,Jane,Doe,Enrolled\n")
    [person] = read_roster(Path(roster), Reading()).people
    assert (person.name, person.timing.late) == ("Jane Doe", None)


def test_each_file_of_a_class_is_taken_for_what_it_is(term, write):
    reads = "\nassert open('weights.csv').read() == 'own'\n"
    write("class/bo/knn.py", term.right + reads)
    write("class/bo/weights.csv", "own")
    write("class/bo/weights-2.csv", "other")
    write("class/testa_knn.py", term.right)
    ran = term.grade("class")
    assert ran.scores == {"bo": 8, "testa": 8} and "skipped" not in ran.rows["bo"]["notes"]
