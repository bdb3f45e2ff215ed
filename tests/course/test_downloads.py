"""Finding the students in a download, and each one's files."""

import io
import tarfile
from pathlib import Path
from zipfile import ZipFile

import pytest
from classbook.course.submission import read_submission

from classbook.course.grading.downloads import read_class

SKELETON = "class BoostedDT:\n    def fit(self): raise NotImplementedError('x')\n"
FOLDS = "def cross_validate(): return 1\n"
METADATA = """\
submission_7:
  :submitters:
  - {':name': Jane Doe, ':sid': '0042', ':email': j@example.org}
  :created_at: 2020-03-04 09:00:00.000000000 Z
submission_8:
  :submitters:
  - :name: Rick Roe
    :sid: 0043
  - :name: Pat Poe
    :sid:
    :email: p@example.org
"""


def work(owner):
    return f"class BoostedDT:\n    def fit(self): return {owner!r}\n"


def zipped(files):
    with ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        for name, text in files.items():
            (entry := tarfile.TarInfo(name)).size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return buffer.getvalue()


@pytest.fixture(params=["folder", "zip"])
def read(request, tmp_path, wanted):
    def students(files):
        path = tmp_path / "download"
        if request.param == "zip":
            path.write_bytes(zipped(files))
        for name, content in files.items() if request.param == "folder" else ():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_class([path], wanted)[0]

    return students


def owners(students):
    return {s.name: s.files.get("boostedDT.py", b"''").decode().split("'")[1] for s in students}


@pytest.mark.parametrize("name", ["roe-poemary", "o'neilpat", "lijose\u0301"])
def test_a_canvas_name_may_hold_more_than_letters(name, read):
    uploads = "doejane_11_500_boostedDT.py", f"{name}_LATE_12_501_boostedDT.py"
    students = read({upload: work("") for upload in uploads})
    assert [(s.student_id, s.late) for s in students] == [("11", False), ("12", True)]


def test_canvas(read):
    students = read(
        {
            "doejane_11_500_boostedDT.py": work("jane"),
            "doejane_11_502_hw3-jdoe.pdf": "",
            "doejane_14_505_hw_3_4_final.zip": zipped({"a/boostedDT.py": work("other jane")}),
            "roerick_LATE_12_501_boostedDT-1.py": work("rick"),
            "van_dykeal_13_text.html": "",
            "LATE_anon_aB3x9_77_boostedDT.py": work("nobody"),
        }
    )
    assert {(s.name, s.student_id, s.late, owners([s])[s.name]) for s in students} == {
        ("doejane (11)", "11", False, "jane"),
        ("doejane (14)", "14", False, "other jane"),
        ("roerick", "12", True, "rick"),
        ("van_dykeal", "13", False, ""),
        ("aB3x9", "aB3x9", True, "nobody"),
    }


def test_moodle(read):
    students = read(
        {
            "ML-hw3/Jane Doe_4711_assignsubmission_file_/boostedDT.py": work("jane"),
            "ML-hw3/Jane Doe_4711_assignsubmission_onlinetext_/onlinetext.html": "",
            "ML-hw3/Rick Roe_4712_assignsubmission_file/code/boostedDT.py": work("rick"),
            "ML-hw3/Zoë Poe_4713_assignsubmission_file_boostedDT.py": work("zoe"),
        }
    )
    assert owners(students) == {"Jane Doe": "jane", "Rick Roe": "rick", "Zoë Poe": "zoe"}
    assert [s.student_id for s in students] == ["4711", "4712", "4713"]


def test_gradescope(read):
    students = read(
        {
            "assignment_1_export/submission_metadata.yml": METADATA,
            "assignment_1_export/submission_7/boostedDT.py": work("jane"),
            "assignment_1_export/submission_8/boostedDT.py": work("team"),
        }
    )
    assert owners(students) == {"Jane Doe": "jane", "Rick Roe": "team", "Pat Poe": "team"}
    assert [s.student_id for s in students] == ["0042", "0043", "p@example.org"]
    assert students[1].notes == ["Handed in by Rick Roe and Pat Poe."]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"al/boostedDT.py": work("a"), "bo/hw3/boostedDT.py": work("b")}, {"al": "a", "bo": "b"}),
        ({"al/boostedDT.py": work("a"), "bo/crossval.py": FOLDS}, {"al": "a", "bo": ""}),
        ({"al/boostedDT.py": work("a"), "bo/essay.pdf": ""}, {"al": "a", "bo": ""}),
        ({"al/boostedDT.py": work("a"), "bo.zip": "damaged"}, {"al": "a", "bo.zip": ""}),
        (
            {"student1/boostedDT.py": work("a"), "student2/boostedDT.py": work("b")},
            {"student1": "a", "student2": "b"},
        ),
        (
            {f"ml_2024_0{i}_{who}/boostedDT.py": work(who) for i, who in enumerate(["al", "bo"])},
            {"ml_2024_00_al": "al", "ml_2024_01_bo": "bo"},
        ),
        ({f"{i}_hw3/boostedDT.py": work(i) for i in "78"}, {"7_hw3": "7", "8_hw3": "8"}),
        ({f"p{i}/boostedDT.py": work(i) for i in "1234"}, {f"p{i}": i for i in "1234"}),
        ({"101/boostedDT.py": work("a"), "102/boostedDT.py": work("b")}, {"101": "a", "102": "b"}),
        (
            {"al/boostedDT.py": work("a"), "solution/boostedDT.py": work("s")},
            {"al": "a", "solution": "s"},
        ),
        (
            {"al_boostedDT.py": work("a"), "boostedDT_bo.py": work("b")},
            {"al": "a", "bo": "b"},
        ),
        (
            {f"{path}/boostedDT.py": work(path[-2:]) for path in ("mon/al", "mon/bo", "tue/cy")},
            {"mon/al": "al", "mon/bo": "bo", "tue": "cy"},
        ),
        (
            {"boostedDT.py": work("x"), "al/boostedDT.py": work("a"), "bo/boostedDT.py": work("b")},
            {"al": "a", "bo": "b", "(loose files)": "x"},
        ),
    ],
)
def test_students_are_never_merged(files, expected, read):
    assert owners(read(files)) == expected


@pytest.mark.parametrize(
    ("files", "note"),
    [
        ({"boostedDT-1.py": work("me")}, "Graded boostedDT-1.py as boostedDT.py."),
        ({"boostedDT (1).py": work("me")}, "Graded boostedDT (1).py as"),
        ({"BoostedDT.py.txt": work("me")}, "Graded BoostedDT.py.txt as"),
        ({"hw3.py": work("me"), "test_boostedDT.py": work("no")}, "Graded hw3.py as"),
        ({"boostedDT.py": work("no"), "boostedDT-2.py": work("me")}, "and not boostedDT.py"),
        ({"boostedDT.py": SKELETON, "mine/boostedDT.py": work("me")}, "(the skeleton)"),
        ({"boostedDT.py": SKELETON, "boostedDT_jane.py": work("me")}, "(the skeleton)"),
        ({"skeleton/boostedDT.py": SKELETON, "jane/boostedDT.py": work("me")}, "(the skeleton)"),
        (
            {"cse446_starter/boostedDT.py": SKELETON, "jd/boostedDT.py": work("me")},
            "(the skeleton)",
        ),
        ({"old/boostedDT.py": work("no"), "jd/boostedDT.py": work("me")}, "and not old/"),
        ({"hw3.zip": zipped({"x/boostedDT.py": work("me")})}, "Opened hw3.zip."),
        ({"a.pdf": "", "hw3.tar.gz": tarred({"./boostedDT.py": work("me")})}, "Opened hw3.tar.gz."),
        ({"hw1/crossval.py": FOLDS, "hw3/boostedDT.py": work("me")}, ""),
        ({"boostedDT.py": work("me"), "__MACOSX/._boostedDT.py": "\0"}, ""),
        ({"boostedDT.py": work("me"), "crossval.py": "#" * 6_000_000}, "too large"),
    ],
)
def test_one_students_real_work_is_found_with_a_note(files, note, read):
    [student] = read(files)
    assert owners([student]) == {"download": "me"}
    assert note in " ".join(student.notes)
    assert bool(note) == bool(student.notes)


def test_predictions_helpers_and_the_two_naive_bayes_files_are_found(read):
    [student] = read(
        {
            "predictions-BoostedDT.dat.txt": "1, 2",
            "naivebayes.py": "def naive_bayes_train(): return 1",
            "src/crossval.py": "from helpers.folds import deal\n" + FOLDS,
            "src/helpers/folds.py": "import util",
            "util-1.py": "",
            "src/unused.py": "",
        }
    )
    assert set(student.files) >= {
        "predictions-BoostedDT.dat",
        "naive_bayes.py",
        "crossval.py",
        "helpers/folds.py",
        "util.py",
    }
    assert student.notes[-1] == "Used the helper modules helpers/folds.py, util.py."


def test_the_entries_of_a_download_can_be_named_one_by_one(write, wanted):
    names = [write(f"{who}_500_boostedDT.py", work(who)) for who in ("al_11", "bo_LATE_12")]
    names.append(write("al_11_501_crossval.py", FOLDS))
    students, _ = read_class(list(map(Path, names)), wanted)
    assert [(s.student_id, s.late, len(s.files)) for s in students] == [
        ("11", False, 2),
        ("12", True, 1),
    ]


def test_a_link_is_not_followed(write):
    write("secret.py", work("key"))
    Path("mine").mkdir()
    Path("mine/boostedDT.py").symlink_to(Path("secret.py").resolve())
    assert read_submission(Path("mine")) == {}
