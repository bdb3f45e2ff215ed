"""Rosters as the sites export them, whose each submission is, and what goes back."""
# ruff: noqa: E501 (the exports are as the sites write them)

import csv
from pathlib import Path
from zipfile import ZipFile

import pytest

from classbook.course.submissions.matching import Directory
from classbook.course.submissions.roster import read_roster
from classbook.course.submissions.submission import Submission
from classbook.reading.options import Reading

CANVAS = """\
\ufeffStudent,ID,SIS User ID,SIS Login ID,Section,Quiz (5),KNN: neighbours (6),Current Score
,,,,,Manual Posting,Manual Posting,
    Points Possible,,,,,5.00,8.00,(read only)
"Doe, Jane",11,0042,jdoe,A,4.00,,80.00
"Roe, Rick",12,11,rroe,A,EX,,
"Poe, Zoë",13,0044,zpoe,B,,,
"Student, Test",99,,5f1c,A,,,
"""
CANVAS_GROUPS = """\
name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id
"Doe, Jane",11,0042,jdoe,A,Team 7,70,
"Roe, Rick",12,0043,rroe,A,Team 7,70,
"Poe, Zoë",13,0044,zpoe,B,,,
"""
MOODLE = """\
Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,Last modified (grade),Feedback comments
Participant 11,Jane Doe,jdoe@example.org,Submitted for grading - 2 hours late,Owls,,8.00,-,Seen
Participant 12,Rick Roe,rroe@example.org,Submitted for grading,Owls,,8.00,-,
Participant 13,Zoë Poe,zpoe@example.org,No submission,Default group,,8.00,-,
"""
OTHERS = [
    "First name,Last name,ID number,Email address\nJane,Doe,11,jdoe@example.org\nRick,Roe,12,\n",
    "First Name,Last Name,SID,Email,Role\nJane,Doe,11,jdoe@example.org,Student\nA,B,,c,TA\nRick,Roe,12,,Student\n",
    "Name,SID,Email,Role\nJane Doe,11,jdoe@example.org,Audit Student\nA B,9,,Reader\nRick Roe,12,,Learner\n",
    "OrgDefinedId,Username,Last Name,First Name,End-of-Line Indicator\n#11,#jdoe,Doe,Jane,#\n#12,#r,Roe,Rick,#\n",
    "Last Name\tFirst Name\tUsername\tStudent ID\nDoe\tJane\tjdoe\t11\nRoe\tRick\trroe\t12\n",
    "Class list\n\nName;Student ID;NetID\nJane Doe;11;jdoe\nRick Roe;12;rroe\n;;\n",
]  # fmt: skip


def table(path):
    return list(csv.reader(Path(path).read_text("utf-8").splitlines()))


@pytest.mark.parametrize("text", [CANVAS, CANVAS_GROUPS, MOODLE, *OTHERS])
def test_each_sites_export_is_a_roster(text, write):
    people = read_roster(Path(write("roster.csv", text)), Reading()).people
    assert [person.id for person in people] == ["11", "12", "13"][: 2 + ("Zoë" in text)]
    for name in ("doejane", "Jane_Doe", "JDOE", "11"):
        assert Directory(people).whose(Submission(name)) == people[:1]
    assert Directory(people).whose(Submission("jane")) == []


@pytest.mark.parametrize(
    ("roster", "work", "ids"),
    [
        (CANVAS, Submission("renamed", student_id="11", site="Canvas"), ["11"]),
        (CANVAS, Submission("poezoe\u0308"), ["13"]),
        (CANVAS, Submission("42"), ["11"]),
        (CANVAS_GROUPS, Submission("team7", student_id="12", site="Canvas"), ["11", "12"]),
        (MOODLE, Submission("Owls", student_id="13", site="Moodle"), ["11", "12"]),
        (MOODLE, Submission("Larks", student_id="13", site="Moodle"), []),
        (MOODLE, Submission("Owls-Rick Roe", student_id="12", site="Moodle"), ["12"]),
        (
            MOODLE,
            Submission("Participant", student_id="13", site="Moodle", is_anonymous=True),
            ["13"],
        ),
        (OTHERS[0], Submission("Rick Roe", student_id="11", site="Moodle"), ["12"]),
        (CANVAS, Submission("doejane", student_id="98", site="Canvas"), []),
        (MOODLE.replace("Group", "Room"), Submission("Owls", student_id="12", site="Moodle"), []),
        ("student_id,name\n7,Al B\n8,Cy D", Submission("dcy", student_id="7", site="Canvas"), []),
        ("student_id,group\n1,2\n2,1\n3,1\n", Submission("1"), ["1"]),
        ("sid,name\n1,Ann Li\n2,Mary-Ann Li", Submission("Mary-Ann Li", site="Moodle"), ["2"]),
        ("sid,name\n1,Li Na\n2,Na Li", Submission("Na Li", site="Moodle"), ["2"]),
        ("student_id,name\n1,Jane Doe\n2,Jane Doe\n", Submission("Jane Doe"), []),
    ],
)
def test_a_submission_finds_its_owners_and_no_other(roster, work, ids, write):
    people = read_roster(Path(write("roster.csv", roster)), Reading()).people
    assert [person.id for person in Directory(people).whose(work)] == ids


def test_canvas_takes_back_everyones_mark_and_feedback(term, write):
    write("download/doejane_11_500_essay.pdf", "")
    write("download/doejane_11_501_knn.py", term.right)
    with ZipFile("download/roerick_LATE_12_502_work.zip", "w") as archive:
        archive.writestr("knn.py", term.wrong)
    write("download/zedal_77_503_knn.py", term.right)
    write("download/notes.txt", "")
    ran = term.grade("download", "--roster", write("roster.csv", CANVAS), "--upload", "up")
    assert ran.scores == {"doejane": 8, "roerick": 6, "Poe, Zoë": 0, "zedal": 8}
    assert ran.rows["Poe, Zoë"]["notes"] == "Nothing was handed in."
    assert "Not on the roster, or not told apart by it: zedal." in ran.err
    assert "Ignored download/notes.txt" in ran.err and "maximum" not in ran.err
    assert table("up/grades.csv") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "KNN: neighbours (6)"],
        ["Points Possible", "", "", "", "", "8.00"],
        ["Doe, Jane", "11", "0042", "jdoe", "A", "8"],
        ["Roe, Rick", "12", "11", "rroe", "A", "6"],
    ]
    feedback = ZipFile("up/feedback.zip")
    jane, rick = feedback.namelist()
    assert (jane, rick) == ("doejane_11_501_knn.py", "roerick_LATE_12_502_work.zip")
    assert feedback.read(jane).endswith(b"Total: 8/8\n")
    assert b"are squared" in ZipFile(feedback.open(rick)).read("feedback.txt")


def test_moodle_takes_back_its_worksheet_and_a_groups_feedback(term, write):
    write("download/Owls_13_assignsubmission_file/knn.py", term.wrong)
    write("download/Larks_11_assignsubmission_file/knn.py", term.right)
    write("marks.csv", "student_id,adjustment,comment\n12,0.5,=good\n")
    more = "--roster", write("roster.csv", MOODLE), "--marks", "marks.csv", "--upload", "up"
    ran = term.grade("download", *more)
    assert ran.scores == {"Jane Doe": 6, "Rick Roe": 6.5, "Zoë Poe": 0, "Larks": 8}
    assert ran.rows["Jane Doe"]["late"] == "yes"
    header, *rows = table("up/grades.csv")
    assert header == table("roster.csv")[0]
    assert [(row[0], row[5], row[7], row[8]) for row in rows] == [
        ("Participant 11", "6", "-", "Seen"),
        ("Participant 12", "6.5", "-", "'=good"),
    ]
    feedback = ZipFile("up/feedback.zip")
    [name] = feedback.namelist()
    assert name == "Owls_13_assignsubmission_file_feedback.txt" and b"good" not in feedback.read(
        name
    )


def test_no_zero_is_uploaded_in_doubt_or_over_a_mark(term, write):
    write("download/doejane_98_500_knn.py", term.right)
    write("download/poezoe_13_501_knn.py", term.right)
    roster = write("roster.csv", CANVAS.replace("EX,,", "EX,EX,"))
    ran = term.grade("download", "--roster", roster, "--upload", "up")
    assert ran.rows["Doe, Jane"]["notes"] == "doejane may be this student's."
    assert [(row[1], row[-1]) for row in table("up/grades.csv")[2:]] == [("13", "8")]


@pytest.mark.parametrize("name", ["team7_12_500_knn.py", "doejane_11_500_knn.py", "jdoe/knn.py"])
def test_teammates_share_one_submission(name, term, write):
    write(f"download/{name}", term.right)
    ran = term.grade("download", "--roster", write("roster.csv", CANVAS_GROUPS), "--upload", "up")
    assert ran.scores == {"Doe, Jane": 8, "Roe, Rick": 8, "Poe, Zoë": 0}
    assert [row[1] for row in table("up/grades.csv")] == ["ID", "", "11", "12"]


def test_a_roster_says_that_a_folder_of_any_name_is_a_student(term, write):
    write("class/key/knn.py", term.right)
    write("class/old/knn.py", term.wrong)
    ran = term.grade("class", "--roster", write("roster.csv", "student_id\nkey\nold\nnew\n"))
    assert ran.scores == {"key": 8, "old": 6, "new": 0}


def test_a_folder_of_a_groups_members_is_no_one_submission(term, write):
    write("class/Mon/al/knn.py", term.right)
    write("class/Mon/bo/knn.py", term.wrong)
    write("class/cy/knn-cy/knn.py", term.right)
    write("class/cy/src/knn.py", term.right)
    roster = write("roster.csv", "student_id,group\nal,Mon\nbo,Mon\ncy,\n")
    assert term.grade("class", "--roster", roster).scores == {"Mon/al": 8, "Mon/bo": 6, "cy": 8}


@pytest.mark.parametrize(
    ("roster", "message"),
    [(None, "needs --roster"), (OTHERS[1], "none of those")],
)
def test_an_upload_that_cannot_be_right_is_refused(roster, message, term, write):
    for name in ("jdoe", "Jane Doe"):
        write(f"class/{name}/knn.py", term.right)
    more = ["--roster", write("roster.csv", roster)] if roster else []
    assert message in term.grade("class", *more, "--upload", "up", status=1).err
    assert not Path("up").exists()
