"""Workbooks and UTF-16 files give the marks that plain text does, and the class report is fair."""

import csv
from pathlib import Path

import openpyxl
import pytest

from classbook.course.assignment.answers import mark_problem, read_answers
from classbook.course.assignment.key import load_key

WRITE_UP = '[manual]\n"write-up" = 20\n'


@pytest.fixture
def pair(term, write):
    term.rubric(WRITE_UP)
    write("download/doejane_11_500_knn.py", term.right)
    write("download/roerick_12_501_knn.py", term.wrong)
    return term


def workbook(name, rows, **formats):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cell, number_format in formats.items():
        book.active[cell].number_format = number_format
    book.save(name)
    return name


def records(path):
    names, *rows = openpyxl.load_workbook(path).worksheets[0].values
    return [dict(zip(names, row, strict=True)) for row in rows]


def test_a_percentage_is_a_share_of_the_items_points(pair, write):
    def scores(name):
        return list(pair.grade("download", "--marks", name).scores.values())

    def sheet(jane, rick, **formats):
        return workbook("m.xlsx", [["student_id", "write-up"], [11, jane], [12, rick]], **formats)

    assert scores(sheet(0.85, 0.85, B2="0%")) == [8 + 17, 6 + 0.85]
    assert scores(sheet(1, 0.125, B2="0%", B3="0.00%")) == [8 + 20, 6 + 2.5]
    assert scores(sheet("85%", 0, B3="0%")) == [8 + 17, 6]
    assert scores(write("m.csv", "student_id;write-up\n11;85%\n12;12,5 %\n")) == [8 + 17, 6 + 2.5]


def test_a_percentage_is_found_below_a_title_and_beside_an_empty_column(pair):
    rows = [["Lab 2"], [], [None, "student_id", "write-up"], [None, 11, 0.85], [], [None, 12, 0.5]]
    workbook("marks.xlsx", rows, C4="0%")
    assert pair.grade("download", "--marks", "marks.xlsx").scores == {"doejane": 25, "roerick": 6.5}


@pytest.mark.parametrize(
    ("column", "value"), [("write-up", 1.2), ("write-up", 17), ("adjustment", -0.1)]
)
def test_a_percentage_that_cannot_be_points_names_its_cell(column, value, pair):
    workbook("marks.xlsx", [["student_id", column], [11, value]], B2="0%")
    assert "cell B2" in pair.grade("download", "--marks", "marks.xlsx", status=1).err


@pytest.mark.parametrize("cell", ["#REF!", "=-1-1"])
def test_an_error_or_a_formula_with_no_value_is_no_blank(cell, pair):
    workbook("marks.xlsx", [["student_id", "adjustment"], [11, cell]])
    refusal = pair.grade("download", "--marks", "marks.xlsx", status=1).err
    assert f"(cell B2): {cell!r} is no number" in refusal


def test_outputs_named_xlsx_are_workbooks_that_go_through_the_markers_hands(pair, write):
    more = "--roster", write("r.csv", "student_id,name\n0011,Jane Doe\n0012,Rick Roe\n0013,=1+1\n")
    pair.grade("download", *more, "-o", "grades.xlsx", "--blank-marks", "marks.xlsx")
    assert [(row["student_id"], row["score"]) for row in records("grades.xlsx")] == [
        ("0011", 8),
        ("0012", 6),
        ("0013", 0),
    ]
    absent = openpyxl.load_workbook("grades.xlsx").active["A4"]
    assert (absent.value, absent.data_type) == ("=1+1", "s")
    sheet = openpyxl.load_workbook("marks.xlsx")
    assert sheet.active["C1"].value == "write-up"
    sheet.active["C2"], sheet.active["C3"] = 17, 2.5
    sheet.save("marks.xlsx")
    ran = pair.grade("download", *more, "-o", "grades.xlsx", "--marks", "marks.xlsx")
    assert [row["score"] for row in records("grades.xlsx")] == [25, 8.5, 0]
    assert "bak" not in ran.err
    filled = Path("marks.xlsx").read_bytes()
    refusal = pair.grade("download", *more, "--blank-marks", "marks.xlsx", status=1).err
    assert "may hold marks" in refusal and Path("marks.xlsx").read_bytes() == filled


def test_a_regrade_into_a_workbook_keeps_what_the_instructor_added(pair, write):
    write("marks.csv", "student_id,write-up,comment\n11,17,\n12,10,=see me\n")
    pair.grade("download", "--marks", "marks.csv", "-o", "grades.xlsx")
    book = openpyxl.load_workbook("grades.xlsx")
    tab = book.active
    last = tab.max_column + 1
    for row, value in enumerate(["share", "=B2/C2", "=B3/C3"], 1):
        tab.cell(row, last, value)
    book.create_sheet("summary")["A1"] = "=AVERAGE(grades!B2:B3)"
    book.active = 1
    book.save("grades.xlsx")
    jane, rick = records("grades.xlsx")
    ran = pair.grade(write("again/roerick_12_502_knn.py", pair.right), "-o", "grades.xlsx")
    assert "score: 16 -> 18" in ran.out
    new_jane, new_rick = records("grades.xlsx")
    assert new_jane == jane
    changed = {name: value for name, value in new_rick.items() if value != rick[name]}
    changed.pop("notes", None)
    assert changed == {"score": 18, "knn: measures Euclidean distances": 2}
    assert openpyxl.load_workbook("grades.xlsx")["summary"]["A1"].value == "=AVERAGE(grades!B2:B3)"


def test_a_workbook_that_is_no_gradebook_is_not_replaced(pair):
    before = Path(workbook("budget.xlsx", [["item", "cost"], ["chalk", 3]])).read_bytes()
    assert "budget.xlsx" in pair.grade("download", "-o", "budget.xlsx", status=1).err
    assert Path("budget.xlsx").read_bytes() == before


def test_moodles_gradebook_may_be_the_workbook_that_it_exports(term, write):
    write("download/Jane Doe_4711_assignsubmission_file/knn.py", term.wrong)
    names = ["First name", "Last name", "ID number", "Email address", "Assignment: knn (Real)"]
    rows = [["Jane", "Doe", 11, "j@example.org", "-"], ["Rick", "Roe", 12, "r@example.org", 7]]
    term.grade("download", "--roster", workbook("ML Grades.xlsx", [names, *rows]), "--upload", "up")
    assert Path("up/grades.csv").read_text().splitlines() == [
        ",".join(names),
        "Jane,Doe,11,j@example.org,6",
    ]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-8"])
def test_every_file_that_people_bring_may_have_a_byte_order_mark(encoding, cli, write):
    def save(name, text):
        return write(name, "\ufeff" + text.replace("\n", "\r\n"), encoding)

    save("roster.txt", "student_id\tname\n11\tZoë Poe\n12\t李雷\n")
    cli("handout", "kit", "--assignment", "knn", "--roster", "roster.txt")
    answers = Path("kit/problems/11/answers.toml").read_text()
    for name, answer in load_key(Path("kit")).sheets["11"]["problem: Votes"]["answers"].items():
        answers = answers.replace(f'{name} = ""', f'{name} = "{answer}"')
    save("download/poezoe_11_500_answers.toml", answers)
    save(
        "kit/key/rubric.toml", Path("kit/key/rubric.toml").read_text() + '[manual]\n"résumé" = 5\n'
    )
    save("marks.txt", "student_id\trésumé\tcomment\n11\t4\tTrès bien\n")
    more = "--roster", "roster.txt", "--marks", "marks.txt"
    zoe, lei = csv.DictReader(cli("grade", "download", "--key", "kit", *more).out.splitlines())
    assert (zoe["problem: Votes"], zoe["score"], zoe["max_score"]) == ("2", "6", "15")
    assert (zoe["comment"], lei["submission"]) == ("Très bien", "李雷")


def test_a_gradebook_saved_as_unicode_text_can_be_regraded(pair, write):
    write("marks.csv", "student_id,write-up,comment\n11,17,Très bien\n12,10,\n")
    pair.grade("download", "--marks", "marks.csv", "-o", "grades.csv")
    write("grades.csv", Path("grades.csv").read_text("utf-8"), "utf-16")
    ran = pair.grade(write("again/roerick_12_502_knn.py", pair.right), "-o", "grades.csv")
    assert ran.scores == {"doejane": 25, "roerick": 18}
    assert ran.rows["doejane"]["comment"] == "Très bien"


@pytest.mark.parametrize(
    ("typed", "answer", "share"),
    [
        ("255", 255, 1),
        ("255.0", 255, 1),
        ("510/2", 255, 1),
        ("256", 255, 0),
        ("254", 255, 0),
        ("255.4", 255, 0),
        ("9007199254740993", 2**53 + 1, 1),
        ("9007199254740992", 2**53 + 1, 0),
        ("256", 255.5, 1),
    ],
)
def test_an_answer_that_is_a_whole_number_must_be_exact(typed, answer, share):
    problem = {"title": "Trees", "answers": {"nodes": answer}, "solution": ""}
    given = read_answers(f'[Trees]\nnodes = "{typed}"\n'.encode())
    assert mark_problem(problem, given)[0] == share


def test_a_count_worked_out_by_numpy_stays_exact_in_the_key(knn, cli, write):
    folder, edit = knn
    edit("problems.py", '"p_red": red / k,', '"nodes": rng.integers(255, 256),')
    write("roster.csv", "student_id\nal\nbo\n")
    cli("handout", "kit", "--assignment", folder, "--roster", "roster.csv")
    for name, nodes in (("al", 255), ("bo", 256)):
        write(f"class/{name}/answers.toml", f'student_id = "{name}"\n[Votes]\nnodes = {nodes}\n')
    rows = csv.DictReader(cli("grade", "class", "--key", "kit").out.splitlines())
    assert [row["score"] for row in rows] == ["1", "0"]


def test_the_class_report_counts_only_enrolled_work_and_shows_ids(term, write, pdf_text):
    write("download/李雷_11_500_knn.py", term.right)
    write("download/roerick_12_501_knn.py", term.wrong)
    write("download/zedal_77_502_essay.pdf", "")
    write("roster.csv", "student_id,name\n11,李雷\n12,Rick Roe\n13,Pat Poe\n14,Lou Loe\n")
    term.grade("download", "--roster", "roster.csv", "--report", "class.pdf")
    text = pdf_text("class.pdf")
    assert "2 submissions" in text and "mean is 7.0" in text
    assert "(11)" in text  # The name needs a font that this machine may lack.
