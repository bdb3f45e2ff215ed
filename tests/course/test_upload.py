"""The upload changes only marks that are finished and certain, and only in the right column."""
# ruff: noqa: E501 (the exports are as the sites write them)

import csv
from pathlib import Path
from zipfile import ZipFile

import pytest

from classbook.course.assignment.source import sources
from classbook.course.export.site_column import choose_column
from classbook.course.submissions.roster import read_roster
from classbook.errors import InputError
from classbook.reading.options import Reading

LATE = "[late]\ndeadline = 2030-03-04T23:59:00\npercent_per_day = 10\n"
NAMES = {11: "Doe, Jane", 12: "Roe, Rick", 13: "Poe, Pat", 14: "Loe, Lou", 15: "Moe, Max"}
GROUPS = """\
name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id
"Doe, Jane",11,0011,jdoe,A,Owls,70,
"Roe, Rick",12,0012,rroe,A,Owls,70,
"Poe, Pat",13,0013,ppoe,A,Larks,71,
"Loe, Lou",14,0014,lloe,A,Larks,71,
"""
WORKSHEET = 'Identifier,"Full name","Email address",Status,Group,Grade,"Maximum Grade","Grade can be changed","Last modified (submission)","Last modified (grade)","Feedback comments"\n'
MOODLE_GRADEBOOK = """\
"First name","Last name","ID number",Institution,Department,"Email address","Quiz: knn (Real)","Assignment: knn (Real)","Assignment: knn (Percentage)","Course total (Real)","Last downloaded from this course"
Jane,Doe,0011,,,jdoe@example.org,3.00,-,-,3.00,1898900000
Rick,Roe,0012,,,rroe@example.org,4.00,7.00,"87.50 %",11.00,1898900000
Pat,Poe,,,,ppoe@example.org,-,2.00,"25.00 %",2.00,1898900000
"""


def canvas(*cells, headings="knn (56)", most="8.00"):
    """Return Canvas's gradebook, with these cells for the students 11, 12 and so on."""
    lines = [
        f"\ufeffStudent,ID,SIS User ID,SIS Login ID,Section,{headings},Current Score",
        f"    Points Possible,,,,,{most},(read only)",
    ]
    for (id, name), cell in zip(NAMES.items(), cells, strict=False):
        lines.append(f'"{name}",{id},00{id},u{id},A,{cell},50.00')
    return "\n".join([*lines, ""])


def participant(id, name, status="Submitted for grading", group="", changeable="Yes"):
    return f'"Participant {id}","{name}",u{id}@example.org,"{status}","{group}",,8.00,{changeable},-,-,\n'


def rows(path):
    return list(csv.DictReader(Path(path).read_text("utf-8-sig").splitlines()))


@pytest.fixture
def upload(term, write):
    """Return a function that grades the download, and says who went up and who was held back."""

    def run(roster, *more):
        write("roster.csv", roster)
        ran = term.grade("download", "--roster", "roster.csv", "--upload", "up", *more)
        ran.changes = rows("up/changes.csv")
        ran.sent = {c["student_id"]: float(c["uploaded"]) for c in ran.changes if c["uploaded"]}
        ran.held = {c["student_id"]: c["reason"] for c in ran.changes if not c["uploaded"]}
        ran.file = [row for row in rows("up/grades.csv") if "Points Possible" not in row.values()]
        assert len(ran.file) == len(ran.sent)
        for change in ran.changes:
            assert bool(change["reason"]) != bool(change["uploaded"])
            if change["reason"]:
                lines = ran.err.splitlines()
                assert any(change["name"] in line and change["reason"] in line for line in lines)
        return ran

    return run


@pytest.fixture(scope="module")
def knn_alone():
    return [source.assignment for source in sources("knn")]


@pytest.fixture
def column(write, knn_alone):
    """Return a function that gives the column chosen among these, which are all out of 8."""

    def choose(headings, named=None):
        most = ",".join(["8.00"] * len(headings))
        text = canvas("," * (len(headings) - 1), headings=",".join(headings), most=most)
        roster = read_roster(Path(write("roster.csv", text)), Reading())
        return choose_column(roster, knn_alone, 8, named).name

    return choose


@pytest.mark.parametrize(
    "heading",
    ["knn (56)", "KNN (56)", "Lab 2: kNN (56)", "Nearest Neighbours (56)", "HW #04 - kNN (56)"],
)
def test_the_column_that_plainly_is_the_assignment_is_chosen(heading, column):
    assert column(["kNN reading quiz (55)", heading, "Programming 2 (57)"]) == heading


@pytest.mark.parametrize(
    "headings",
    [
        ["kNN reading quiz (55)"],
        ["Programming 2 (56)"],
        ["kNN resubmission (55)", "kNN peer review (56)", "kNN extra credit (57)"],
        ["kNN part 1 (55)", "kNN part 2 (56)"],
        ["Lab 2: kNN (55)", "Homework 2: kNN (56)"],
        ["knn (55)", "knn (56)"],
        ["sknn (55)"],
    ],
)
def test_a_column_in_doubt_is_not_guessed_and_all_are_listed(headings, column):
    with pytest.raises(InputError, match="--site-column") as refusal:
        column(headings)
    assert all(heading in str(refusal.value) for heading in headings)


@pytest.mark.parametrize("named", ["Programming 2 (56)", "Programming 2", "programming 2"])
def test_a_named_column_beats_the_one_with_the_assignments_name(named, column):
    headings = ["knn (55)", "Programming 2 (56)", "Programming 21 (57)"]
    assert column(headings, named) == "Programming 2 (56)"


@pytest.mark.parametrize("named", ["Programming", "Essay", "Current Score", "Section"])
def test_a_name_that_fits_no_one_column_of_marks_is_refused(named, column):
    with pytest.raises(InputError, match=named):
        column(["Programming 2 (55)", "Essay (56)", "Essay (57)"], named)


def test_nothing_is_uploaded_until_the_column_is_named(term, write, upload):
    write("download/doejane_11_500_knn.py", term.wrong)
    roster = canvas("5.00,", headings="kNN reading quiz (55),Programming 2 (56)", most="8.00,8.00")
    more = "--roster", write("roster.csv", roster), "--upload", "up"
    refusal = term.grade("download", *more, status=1).err
    assert "kNN reading quiz (55)" in refusal and "Programming 2 (56)" in refusal
    assert not Path("up").exists()
    ran = upload(roster, "--site-column", "Programming 2")
    assert "Programming 2 (56)" in ran.err
    assert list(ran.file[0].items())[-2:] == [("Section", "A"), ("Programming 2 (56)", "6")]


@pytest.mark.parametrize(
    ("roster", "more", "told"),
    [
        (canvas("", most="100.00"), [], "out of 100"),
        (canvas("", most="100.00"), ["--site-column", "knn"], "out of 100"),
        (WORKSHEET + participant(11, "Jane Doe").replace("8.00", "10.00"), [], "out of 10"),
        (MOODLE_GRADEBOOK.replace("7.00", "87.00"), [], "87"),
    ],
    ids=["Canvas", "named", "Moodle's worksheet", "Moodle's gradebook"],
)
def test_a_column_with_another_maximum_gets_no_upload(roster, more, told, term, write):
    write("download/Jane Doe/knn.py", term.right)
    write("roster.csv", roster)
    ran = term.grade("download", "--roster", "roster.csv", "--upload", "up", *more, status=1)
    assert told in ran.err and "8 points" in ran.err
    assert not Path("up").exists()


def test_the_sites_marks_stay_for_the_excused_and_for_those_with_no_work(term, write, upload):
    term.rubric('[manual]\n"write-up" = 112\n')
    write("download/doejane_11_500_knn.py", term.right)
    write("download/loelou_14_501_knn.py", term.right)
    write("marks.csv", "student_id,write-up\n11,100\n14,100\n")
    roster = canvas("90.00", "EX", "116.00", "EX", "", headings="Homework 3 (9003)", most="120.00")
    ran = upload(roster, "--marks", "marks.csv", "--site-column", "Homework 3")
    assert [(row["ID"], row["Homework 3 (9003)"]) for row in ran.file] == [("11", "108")]
    assert list(ran.changes[0]) == ["student_id", "name", "on_site", "uploaded", "reason"]
    assert [c["on_site"] for c in ran.changes] == ["90.00", "EX", "116.00", "EX", ""]
    assert "Excused" in ran.held["12"] and "Excused" in ran.held["14"]
    assert "No work" in ran.held["13"] and "No work" in ran.held["15"]
    assert ZipFile("up/feedback.zip").namelist() == ["doejane_11_500_knn.py"]


def test_a_student_with_no_work_goes_up_only_with_a_mark_from_the_markers(term, write, upload):
    write("download/doejane_11_500_knn.py", term.right)
    write("marks.csv", "student_id,adjustment,comment\n12,0,\n13,,Ill\n14,0,\n15,5,On paper\n")
    ran = upload(canvas("", "7.00", "", "EX", ""), "--marks", "marks.csv")
    assert ran.sent == {"11": 8, "12": 0, "15": 5}


def test_unfinished_marks_are_held_back_until_the_sheet_completes_them(term, write, upload):
    term.rubric(f'[manual]\n"write-up" = 12\n{LATE}')
    for name in ("doejane_11_500", "roerick_12_501", "poepat_LATE_13_502"):
        write(f"download/{name}_knn.py", term.right)
    roster = canvas("", "", "", most="20.00")
    write("marks.csv", "student_id,write-up\n11,0\n12,\n13,12\n")
    ran = upload(roster, "--marks", "marks.csv")
    assert ran.sent == {"11": 8}
    assert "write-up" in ran.held["12"] and "Late by an unknown time" in ran.held["13"]
    write("marks.csv", "student_id,write-up,submitted\n11,0,\n12,9,\n13,12,2030-03-05 08:00\n")
    assert upload(roster, "--marks", "marks.csv").sent == {"11": 8, "12": 17, "13": 18}
    steps = " ".join(Path("up/README.txt").read_text().split())
    assert steps.index("late policy") < steps.index("grades.csv") < steps.index("feedback.zip")


def test_late_work_goes_up_where_the_rubric_has_no_late_policy(term, write, upload):
    write("download/doejane_LATE_11_500_knn.py", term.right)
    ran = upload(canvas(""))
    assert ran.sent == {"11": 8} and "knn (56)" in ran.err


def test_a_canvas_team_whose_marks_differ_goes_up_only_if_marked_one_by_one(term, write, upload):
    write("download/owls_11_500_knn.py", term.right)
    write("download/larks_14_501_knn.py", term.wrong)
    write("marks.csv", "student_id,adjustment\n11,-1\n12,-2\n13,1\n14,1\n")
    ran = upload(GROUPS, "--marks", "marks.csv")
    assert ran.sent == {"13": 7, "14": 7}
    assert all("individual_marks" in ran.held[id] for id in ("11", "12"))
    assert ZipFile("up/feedback.zip").namelist() == ["larks_14_501_knn.py"]
    rubric = Path("key/rubric.toml").read_text()
    write("key/rubric.toml", rubric.replace("# individual_marks", "individual_marks"))
    assert upload(GROUPS, "--marks", "marks.csv").sent == {"11": 7, "12": 6, "13": 7, "14": 7}


def test_canvas_with_split_names_and_a_row_for_each_section_is_taken_back(term, write, upload):
    write("download/doejane_11_500_knn.py", term.right)
    write("download/roerick_12_501_knn.py", term.right)
    ran = upload(
        "LastName,FirstName,ID,SIS User ID,SIS Login ID,Section,knn (56),Assignments Current Score,Assignments Current Score\n"
        "    Points Possible,,,,,,8.00,(read only),(read only)\n"
        "Doe,Jane,11,0011,jdoe,Lecture,,,\n"
        "Doe,Jane,11,0011,jdoe,Lab 2,,,\n"
        "Roe,Rick,12,0012,rroe,Lecture,,,\n"
        "Roe,Rick,12,0012,rroe,Lab 1,EX,,\n"
        "Student,Test,99,,5f1c,Lecture,,,\n"
    )
    [jane] = ran.file
    assert list(jane)[:3] == ["LastName", "FirstName", "ID"]
    assert list(jane.values()) == ["Doe", "Jane", "11", "0011", "jdoe", "Lecture", "8"]
    assert list(ran.held) == ["12"]


def test_canvas_with_semicolons_and_decimal_commas_is_read(term, write, upload):
    write("download/muellerjoerg_11_500_knn.py", term.wrong)
    write("marks.csv", "student_id;adjustment\n11;0,5\n")
    roster = (
        "\ufeffStudent;ID;SIS User ID;SIS Login ID;Section;knn (56);Current Score\r\n"
        "    Points Possible;;;;;8,00;(read only)\r\n"
        "Müller, Jörg;11;0011;jm;A;5,50;68,75\r\n"
        "Roe, Rick;12;0012;rroe;A;7,50;93,75\r\n"
    )
    ran = upload(roster, "--marks", "marks.csv")
    assert [(row["Student"], row["knn (56)"]) for row in ran.file] == [("Müller, Jörg", "6.5")]


def test_ids_that_pandas_saved_as_floats_find_their_students(term, write, upload):
    write("download/doejane_11_500_knn.py", term.right)
    write("download/roerick_12_501_knn.py", term.wrong)
    ran = upload(canvas("", "").replace('",11,', '",11.0,').replace('",12,', '",12.0,'))
    assert ran.sent == {"11": 8, "12": 6}
    assert [row["ID"] for row in ran.file] == ["11", "12"]


def test_work_that_could_not_be_read_is_no_zero_until_a_person_has_looked(term, write, upload):
    write("download/doejane_11_500_work.rar", "Rar!")
    write("download/roerick_12_link.html", "")
    write("download/poepat_13_502_knn.py", "import nothing as")
    write("download/loelou_14_503_knn.py", term.right)
    write("download/loelou_14_504_figures.rar", "Rar!")
    roster = canvas("7.00", "", "", "")
    assert upload(roster).sent == {"13": 0, "14": 8}
    write("marks.csv", "student_id,adjustment\n11,6\n12,0\n")
    assert upload(roster, "--marks", "marks.csv").sent == {"11": 6, "12": 0, "13": 0, "14": 8}


def test_a_sheet_for_the_whole_class_lowers_no_mark_of_work_that_is_elsewhere(term, write, upload):
    term.rubric('[manual]\n"write-up" = 12\n')
    write("download/doejane_11_500_knn.py", term.right)
    write("marks.csv", "student_id,write-up\n11,9\n12,10\n")
    assert upload(canvas("", "18.00", most="20.00"), "--marks", "marks.csv").sent == {"11": 17}


def test_a_mark_that_moodle_would_pass_over_in_silence_is_held_back(term, write, upload):
    write("download/Jane Doe_11_assignsubmission_file/knn.py", term.right)
    write("marks.csv", "student_id,adjustment\n11,2\n")
    ran = upload(WORKSHEET + participant(11, "Jane Doe"), "--marks", "marks.csv")
    assert "above the maximum" in ran.held["11"]


def test_namesakes_get_their_own_marks_and_a_student_who_dropped_gets_none(term, write, upload):
    write("download/doejane_11_500_knn.py", term.right)
    write("download/doejane_12_501_knn.py", term.wrong)
    write("download/zedal_77_502_knn.py", term.right)
    ran = upload(canvas("", "").replace("Roe, Rick", "Doe, Jane"))
    assert ran.sent == {"11": 8, "12": 6} and list(ran.held) == ["77"]


def test_work_sent_by_email_beside_the_download_holds_back_a_second_submission(term, write, upload):
    write("download/doejane_11_500_knn.py", term.wrong)
    write("download/u11/knn.py", term.right)
    write("download/u12/knn.py", term.right)
    ran = upload(canvas("", ""))
    assert ran.sent == {"12": 8} and "2 submissions" in ran.held["11"]


def test_an_anonymous_canvas_download_becomes_no_zeros(term, write, upload):
    write("download/anon_aB3x9_500_knn.py", term.right)
    write("download/LATE_anon_Zq7k2_501_knn.py", term.wrong)
    write("marks.csv", "student_id,adjustment\n12,0\n")
    ran = upload(canvas("", ""), "--marks", "marks.csv")
    assert ran.sent == {} and {"11", "12"} <= set(ran.held)


def test_a_regrade_uploads_that_student_alone(term, write, upload):
    write("first/doejane_11_500_knn.py", term.wrong)
    write("first/roerick_12_501_knn.py", term.wrong)
    term.grade("first", "-o", "grades.csv")
    write("download/roerick_12_502_knn.py", term.right)
    ran = upload(canvas("7.00", "6.00"), "-o", "grades.csv")
    assert ran.sent == {"12": 8} and ran.scores == {"doejane": 6, "roerick": 8}


def test_moodles_gradebook_keeps_the_mark_of_one_who_is_not_in_the_download(term, write, upload):
    write("download/Jane Doe_4711_assignsubmission_file/knn.py", term.right)
    write("download/Pat Poe_4713_assignsubmission_file/knn.py", term.wrong)
    ran = upload(MOODLE_GRADEBOOK)
    assert [(row["Email address"], row["Assignment: knn (Real)"]) for row in ran.file] == [
        ("jdoe@example.org", "8"),
        ("ppoe@example.org", "6"),
    ]
    assert [name for name in ran.file[0] if "(" in name] == ["Assignment: knn (Real)"]
    assert list(ran.held) == ["0012"] and ran.changes[1]["on_site"] == "7.00"


def test_a_lab_group_of_moodles_participants_is_no_team(term, write, upload):
    write("download/Jane Doe_4711_assignsubmission_file/knn.py", term.right)
    ran = upload(
        '\ufeff"First name","Last name","Email address",Groups\n'
        'Jane,Doe,jdoe@example.org,"Tuesday lab"\n'
        'Rick,Roe,rroe@example.org,"Tuesday lab"\n'
    )
    assert ran.scores == {"Jane Doe": 8, "Rick Roe": 0}
    assert ran.sent == {"jdoe@example.org": 8}


def test_moodle_holds_back_drafts_locked_marks_and_work_that_is_missing(term, write, upload):
    people = [
        (11, "Jane Doe", "Submitted for grading"),
        (12, "Rick Roe", "Draft (not submitted)"),
        (13, "Pat Poe", "Reopened"),
        (14, "Lou Loe", "Submitted for grading - Graded", "", "No"),
        (15, "Max Moe", "Submitted for grading"),
    ]
    for id, name, *_ in people[:4]:
        write(f"download/{name}_{id}_assignsubmission_file/knn.py", term.right)
    write("marks.csv", "student_id,adjustment\n15,0\n")
    roster = WORKSHEET + "".join(participant(*person) for person in people)
    ran = upload(roster, "--marks", "marks.csv")
    assert [(row["Identifier"], row["Grade"]) for row in ran.file] == [("Participant 11", "8")]
    assert "draft" in ran.held["12"] and "locked" in ran.held["14"]
    assert "not in the download" in ran.held["15"]
    steps = Path("up/README.txt").read_text()
    assert steps.index("grades.csv") < steps.index("feedback.zip")


def test_moodles_default_group_is_no_team_and_gets_no_zeros(term, write, upload):
    write("download/Owls_70_assignsubmission_file/knn.py", term.right)
    write("download/Default group_0_assignsubmission_file/knn.py", term.wrong)
    write("marks.csv", "student_id,adjustment\n12,-1\n14,0\n")
    groups = {11: "Owls", 12: "Owls", 13: "Default group", 14: "Default group"}
    people = [participant(id, NAMES[id], group=group) for id, group in groups.items()]
    ran = upload(WORKSHEET + "".join(people), "--marks", "marks.csv")
    assert ran.sent == {"11": 8, "12": 7}


def test_moodles_anonymous_worksheet_matches_by_participant_number(term, write, upload):
    write("download/Participant_501_assignsubmission_file/knn.py", term.right)
    write("download/Participant_502_assignsubmission_file/knn.py", term.wrong)
    ran = upload(
        'Identifier,Status,Grade,"Maximum Grade","Grade can be changed","Last modified (grade)"\n'
        '"Participant 502","Submitted for grading",,8.00,Yes,-\n'
        '"Participant 501","Submitted for grading",,8.00,Yes,-\n'
        '"Participant 503","No submission",,8.00,Yes,-\n'
    )
    assert {row["Identifier"]: row["Grade"] for row in ran.file} == {
        "Participant 501": "8",
        "Participant 502": "6",
    }


def test_moodles_worksheet_gets_back_the_decimal_comma_that_it_wrote(term, write, upload):
    write("download/Jane Doe_11_assignsubmission_file/knn.py", term.wrong)
    write("marks.csv", 'student_id,adjustment,comment\n11,0.5,"Good, but ""terse""."\n')
    roster = WORKSHEET + participant(11, "Jane Doe").replace("8.00", '"8,00"')
    [jane] = upload(roster, "--marks", "marks.csv").file
    assert (jane["Grade"], jane["Feedback comments"]) == ("6,5", 'Good, but "terse".')


def test_blackboards_tab_separated_xls_is_a_roster(term, write):
    write("download/Lab 2_jdoe_attempt_2030-03-02-21-54-07_knn.py", term.right)
    write("download/Lab 2_zpoe_attempt_2030-03-02-22-00-00_knn.py", term.wrong)
    lines = [
        "Last Name,First Name,Username,Student ID,Last Access,Availability,Lab 2 [Total Pts: 8 Score] |4711",
        "Doe,Jane,jdoe,0011,2030-03-02 21:55:00,Yes,Needs Grading",
        "Poe,Zoë,zpoe,,2030-03-02 22:01:00,Yes,Needs Grading",
        "Roe,Rick,rroe,0012,,Yes,",
    ]
    text = "".join('"' + line.replace(",", '"\t"') + '"\r\n' for line in lines)
    ran = term.grade("download", "--roster", write("gc_ML_fullgc.xls", text, "utf-16"))
    assert {row["student_id"]: row["score"] for row in ran.rows.values()} == {
        "0011": "8",
        "zpoe": "6",
        "0012": "0",
    }


def test_an_excused_student_under_a_heading_of_ones_own_is_spared(term, write, upload):
    write("download/doejane_11_500_knn.py", term.right)
    assert "Excused" in upload('Student,ID,Section,knn\n"Doe, Jane",11,A,EX\n').held["11"]


def test_a_column_that_excuses_anyone_holds_marks_whatever_its_heading(term, write):
    write("download/doejane_11_500_knn.py", term.right)
    write("roster.csv", 'Student,ID,Section,Week 3\n"Doe, Jane",11,A,EX\n')
    assert (
        "Week 3" in term.grade("download", "--roster", "roster.csv", "--upload", "up", status=1).err
    )


def test_moodles_own_comment_goes_back_as_it_came(term, write, upload):
    write("download/Jane Doe_11_assignsubmission_file/knn.py", term.right)
    [jane] = upload(WORKSHEET + participant(11, "Jane Doe").replace("-,\n", "-,- seen\n")).file
    assert jane["Feedback comments"] == "- seen"


def test_a_deduction_is_no_mark_for_one_who_has_no_work(term, write, upload):
    write("download/doejane_11_500_knn.py", term.right)
    write("marks.csv", "student_id,adjustment\n12,-3\n")
    assert upload(canvas("", ""), "--marks", "marks.csv").sent == {"11": 8}


def test_work_under_a_groups_name_waits_until_the_groups_are_known(term, write, upload):
    write("download/owls_11_500_knn.py", term.right)
    write("download/poepat_13_501_knn.py", term.wrong)
    write("marks.csv", "student_id,adjustment\n12,0\n")  # Canvas would give Jane this 0 too.
    for _ in range(2):
        ran = upload(canvas("", "", ""), "--marks", "marks.csv", "-o", "grades.csv")
        assert ran.sent == {"13": 6}
        assert all("Canvas's groups" in ran.held[id] for id in ("11", "12"))


def test_a_group_of_one_goes_up_once_the_groups_have_shown_it(term, write, upload):
    write("download/owls_11_500_knn.py", term.right)
    write("download/poepat_13_501_knn.py", term.wrong)
    upload(GROUPS.replace("rroe,A,Owls", "rroe,A,Wrens"), "-o", "grades.csv")
    assert upload(canvas("", "", "", ""), "-o", "grades.csv").sent["11"] == 8


@pytest.mark.parametrize("name", ["doejanie", "janedoe", "doejanem", "u11"])
def test_another_spelling_of_a_name_is_no_group(name, term, write, upload):
    write(f"download/{name}_11_500_knn.py", term.right)
    assert upload(canvas("", "")).sent == {"11": 8}


def test_a_second_markers_sheet_adds_to_the_first(term, write):
    term.rubric('[manual]\n"write-up" = 10\n"talk" = 5\n')
    for name in ("al", "bo"):
        write(f"download/{name}/knn.py", term.right)

    def scores(sheet):
        write("marks.csv", sheet)
        return term.grade("download", "--marks", "marks.csv", "-o", "grades.csv").scores

    assert scores("submission,write-up,adjustment\nal,9,-1\n") == {"al": 16, "bo": 8}
    assert scores("submission,write-up\nbo,7\n") == {"al": 16, "bo": 15}
    assert scores("submission,talk\nal,4\nbo,3\n") == {"al": 20, "bo": 18}
    assert scores("submission,write-up,talk\nal,9,4\nbo,,3\n") == {"al": 20, "bo": 11}
    assert scores("submission,write-up,talk,adjustment\nal,9,4,\n") == {"al": 21, "bo": 11}


def test_the_skeleton_beside_a_classs_folders_is_nobodys_work(term, write, knn_key):
    write("download/knn.py", (knn_key.parent / "student" / "knn.py").read_text())
    write("download/al/knn.py", term.right)
    write("download/bo/knn.py", term.wrong)
    assert term.grade("download").scores == {"al": 8, "bo": 6}


def test_teams_from_the_groups_hold_when_the_gradebook_is_the_roster(term, write, upload):
    write("download/owls_11_500_knn.py", term.right)
    write("download/larks_13_501_knn.py", term.wrong)
    write("marks.csv", "student_id,adjustment\n12,-3\n")
    upload(GROUPS, "--marks", "marks.csv", "-o", "grades.csv")
    for _ in range(2):
        ran = upload(canvas("", "", "", ""), "-o", "grades.csv")
        assert list(ran.scores.values()) == [8, 5, 6, 6] and ran.sent == {"13": 6, "14": 6}


def test_times_and_drafts_from_the_worksheet_hold_for_unchanged_work(term, write, upload):
    term.rubric(LATE)
    for name in ("Jane Doe_1", "Rick Roe_2", "Pat Poe_3"):
        write(f"download/{name}_assignsubmission_file/knn.py", term.right)
    assert upload(MOODLE_GRADEBOOK).sent == {}
    late = participant(1, "Jane Doe", "Submitted for grading - 8 hours late")
    worksheet = WORKSHEET + late.replace("-,-", "2030-03-05 08:00,-")
    worksheet += participant(2, "Rick Roe", "Draft (not submitted)") + participant(3, "Pat Poe")
    upload(worksheet, "-o", "grades.csv")
    regrade = term.grade("download/Jane Doe_1_assignsubmission_file", "-o", "grades.csv")
    assert regrade.scores["Jane Doe"] == 7.2
    write("download/Pat Poe_3_assignsubmission_file/knn.py", term.wrong)
    ran = upload(MOODLE_GRADEBOOK, "-o", "grades.csv")
    assert ran.sent == {"0011": 7.2} and "draft" in ran.held["0012"]
    assert "worksheet" in ran.held["ppoe@example.org"]


def test_work_that_is_gone_or_was_replaced_stays_held_however_often_the_class_is_graded(
    term, write, upload
):
    write("download/doejane_11_500_knn.py", term.wrong)
    write("download/roerick_12_501_knn.py", term.wrong)
    write("marks.csv", "student_id,adjustment\n13,0\n")
    roster = canvas("", "", "")
    assert upload(roster, "--marks", "marks.csv", "-o", "grades.csv").sent["13"] == 0
    for name in ("doejane_11_502_knn.py", "poepat_13_503_knn.py"):
        term.grade(write(f"again/{name}", term.right), "-o", "grades.csv")
    for _ in range(2):
        assert upload(roster, "-o", "grades.csv").sent == {"12": 6}
    assert [row["score"] for row in rows("grades.csv.1.bak")] == ["8", "6", "8"]
    for path in Path("again").iterdir():
        path.rename(Path("download", path.name))
    Path("download/doejane_11_500_knn.py").unlink()
    assert upload(roster, "-o", "grades.csv").sent == {"11": 8, "12": 6, "13": 8}


def test_a_zero_for_no_work_does_not_settle_work_that_comes_later(term, write, upload):
    write("download/doejane_11_500_knn.py", term.right)
    write("marks.csv", "student_id,adjustment\n12,0\n")
    upload(canvas("", ""), "--marks", "marks.csv", "-o", "grades.csv")
    write("download/roerick_12_501_knn.rar", "Rar!")
    assert upload(canvas("", ""), "-o", "grades.csv").sent == {"11": 8}
