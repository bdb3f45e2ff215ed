"""Finding the students in a download, and each one's files."""

import io
import os
import tarfile
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classbook.course.assignment.source import sources
from classbook.course.submissions.downloads import read_download
from classbook.course.submissions.expected import ExpectedFiles
from classbook.course.submissions.listing import list_files
from classbook.course.submissions.submission import one_student

SKELETON = "class BoostedDT:\n    def fit(self): raise NotImplementedError('x')\n"
FOLDS = "def cross_validate(): return 1\n"
UNCERTAIN = "Bak", "nb", "p3"
METADATA = """\
submission_7:
  :submitters:
  - {':name': Jane Doe, ':sid': '0042', ':email': j@example.org}
  :created_at: 2020-03-04 09:00:00.000000000 Z
  :history:
  - :created_at: 2020-03-09 09:00:00.000000000 Z
...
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
        return read_download([path], wanted).students

    return students


def owners(students):
    return {s.name: s.files.get("boostedDT.py", b"''").decode().split("'")[1] for s in students}


@pytest.mark.parametrize("name", ["roe-poemary", "o'neilpat", "lijose\u0301"])
def test_a_canvas_name_may_hold_more_than_letters(name, read):
    uploads = "doejane_11_500_boostedDT.py", f"{name}_LATE_12_501_boostedDT.py"
    students = read({upload: work("") for upload in uploads})
    assert [(s.student_id, s.timing.late) for s in students] == [("11", False), ("12", True)]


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
    assert {(s.name, s.student_id, s.timing.late, owners([s])[s.name]) for s in students} == {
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
    assert students[0].team_id != students[1].team_id == students[2].team_id
    assert [s.timing.submitted for s in students] == [
        datetime(2020, 3, 4, 9, tzinfo=UTC),
        None,
        None,
    ]


def test_a_moodle_groups_number_is_no_students(read):
    students = read(
        {
            f"{who}_assignsubmission_file/boostedDT.py": work("")
            for who in ("Group 3_17", "Team A-Jane Doe_4711", "Amy Steam_4712")
        }
    )
    assert [s.student_id for s in students] == ["4712", "", "4711"]


@pytest.mark.parametrize("between", ["/", " - "])
def test_brightspace(between, read):
    files = {
        ("123-77 - Jane Doe - Mar 2, 2026 954 PM", "boostedDT.py"): work("first"),
        ("123-77 - Jane Doe - Mar 2, 2026 954 PM", "crossval.py"): FOLDS,
        ("123-77 - Jane Doe - Mar 10, 2026 115 PM", "boost.py"): work("second"),
        ("124-77 - Rick Roe-Poe - Mar 3, 2026 1205 AM", "boostedDT.py"): work("rick"),
    }
    students = read({between.join(name): text for name, text in files.items()} | {"index.html": ""})
    assert owners(students) == {"Jane Doe": "second", "Rick Roe-Poe": "rick"}
    assert [(s.student_id, s.timing.submitted, len(s.files)) for s in students] == [
        ("123", datetime(2026, 3, 10, 13, 15), 2),
        ("124", datetime(2026, 3, 3, 0, 5), 1),
    ]


@pytest.mark.parametrize(("title", "word"), [("HW 3", "attempt"), ("ml_2026_3_hw", "poging")])
def test_blackboard(title, word, read):
    students = read(
        {
            f"{title}_jdoe_{word}_2026-03-02-21-54-07.txt": "Name: Jane Doe (jdoe)",
            f"{title}_jdoe_{word}_2026-03-02-21-54-07_boostedDT.py": work("first"),
            f"{title}_jdoe_{word}_2026-03-03-08-00-00_hw3.zip": zipped({"boostedDT.py": work("b")}),
            f"{title}_r_roe_{word}_2026-03-01-10-00-00_boostedDT.py": work("rick"),
            f"{title}_0042_{word}_2026-03-01-10-00-00.txt": "",
        }
    )
    assert owners(students) == {"0042": "", "jdoe": "b", "r_roe": "rick"}
    assert (students[1].student_id, students[1].timing.submitted) == (
        "jdoe",
        datetime(2026, 3, 3, 8),
    )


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
        ({f"{n}/boostedDT.py": work(n) for n in UNCERTAIN}, {n: n for n in UNCERTAIN}),
        ({f"{n}.py": work(n) for n in ("al", "bo", "cy")}, {"al": "al", "bo": "bo", "cy": "cy"}),
        ({"al_11_5_boostedDT.py": work("a"), "bo/boostedDT.py": work("b")}, {"al": "a", "bo": "b"}),
        (
            {"al_11_5_x_final_2030-03-02-21-54-07_b.py": work("a"), "bo_12_6_b.py": work("b")},
            {"al": "a", "bo": "b"},
        ),
        ({"al/boostedDT.py": work("a"), "Bak/boostedDT.py": work("b")}, {"al": "a", "Bak": "b"}),
        (
            {"al/boostedDT.py": work("a"), "bo.rar": "Rar!", "cy.7z": "7z", "p3/essay.pdf": ""},
            {"al": "a", "bo.rar": "", "cy.7z": "", "p3": ""},
        ),
        ({"al/boostedDT.py": work("a"), "李/boostedDT.py": work("b")}, {"al": "a", "李": "b"}),
        ({"101/boostedDT.py": work("a"), "102/boostedDT.py": work("b")}, {"101": "a", "102": "b"}),
        (
            {"al/boostedDT.py": work("a"), "solution/boostedDT.py": work("s")},
            {"al": "a", "solution": "s"},
        ),
        (
            {"al_boostedDT.py": work("a"), "boostedDT_bo.py": work("b")},
            {"al": "a", "bo": "b"},
        ),
        ({f"{n}/boostedDT.py": work(n) for n in ("src", "old")}, {"src": "src", "old": "old"}),
        ({f"a/b/{n}/boostedDT.py": work(n) for n in ("al", "bo")}, {"al": "al", "bo": "bo"}),
        (
            {
                "al/boostedDT.py": work("a"),
                "al/old/boostedDT.py": work("o"),
                "bo_crossval.py": FOLDS,
            },
            {"al": "a", "bo": ""},
        ),
        (
            {f"{path}/boostedDT.py": work(path[-1]) for path in ("al/a", "al/b", "bo/c")},
            {"al": "a", "bo": "c"},
        ),
        (
            {
                f"{day}/{n}_1{len(day)}_5_boostedDT.py": work(n)
                for day, n in (("m", "al"), ("tu", "bo"))
            },
            {"m/al": "al", "tu/bo": "bo"},
        ),
        (
            {f"{n}/boostedDT.py": work(n[-1]) for n in ("mon/a", "mon/b", "tue/c", "tue/d")},
            {"mon/a": "a", "mon/b": "b", "tue/c": "c", "tue/d": "d"},
        ),
        (
            {"boostedDT.py": work("x"), "al_11_5_boostedDT.py": work("a")},
            {"al": "a", "(loose files)": "x"},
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
        ({"a/kit/boostedDT.py": SKELETON, "a/jane/boostedDT.py": work("me")}, "(the skeleton)"),
        ({"old/boostedDT.py": work("no"), "boostedDT.py": work("me")}, "and not old/"),
        ({"boostedDT.py": work("me"), "plots/a_1_5_b.png": "", "plots/a_2_5_b.png": ""}, ""),
        ({"a/src/boostedDT.py": work("me"), "a/plots/acc_10_5_fold.png": ""}, ""),
        ({"boostedDT_final.py": work("me"), "plots/a.png": ""}, "Graded boostedDT_final.py as"),
        ({"boostedDT.py": work("me"), "my_cv_run_2030-03-02-21-54-07.txt": ""}, ""),
        ({"boostedDT.py": work("me"), "old/submission_metadata.yml": "{"}, ""),
        ({f"{at}boostedDT.py": work("me") for at in ("", "runs/deep/", "runs/flat/")}, ""),
        ({"hw3.zip": zipped({"x/boostedDT.py": work("me")})}, "Opened hw3.zip."),
        ({"a.pdf": "", "hw3.tar.gz": tarred({"./boostedDT.py": work("me")})}, "Opened hw3.tar.gz."),
        ({"jd/hw1/crossval.py": FOLDS, "jd/hw3/boostedDT.py": work("me")}, ""),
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
    students = read_download(list(map(Path, names)), wanted).students
    assert [(s.student_id, s.timing.late, len(s.files)) for s in students] == [
        ("11", False, 2),
        ("12", True, 1),
    ]


def test_a_link_is_not_followed(write, wanted):
    write("secret.py", work("key"))
    Path("mine").mkdir()
    Path("mine/boostedDT.py").symlink_to(Path("secret.py").resolve())
    assert one_student(Path("mine"), wanted).files == {}


def test_a_students_folder_may_be_a_link(write, wanted):
    for name in ("class/al", "elsewhere"):
        write(f"{name}/boostedDT.py", work(name))
    Path("class/bo").symlink_to("../elsewhere")
    Path("class/cy").symlink_to("../gone")
    students = read_download([Path("class")], wanted).students
    assert owners(students) == {"al": "class/al", "bo": "elsewhere", "cy": ""}
    assert ["link" in " ".join(s.notes) for s in students] == [False, True, True]


@pytest.mark.parametrize(
    ("written", "flagged", "shown"),
    [(b"Jos\xe9_", True, "Jos\u0398_"), ("José".encode(), False, "José")],
)
def test_a_wrong_flag_on_a_zips_name_loses_nobody(written, flagged, shown, tmp_path, wanted):
    stand_in = "Josü" if flagged else "Josxx"  # the flag is set for a name that needs it
    content = zipped({f"{who}/boostedDT.py": work(who[0]) for who in ("al", stand_in)})
    (tmp_path / "class.zip").write_bytes(content.replace(stand_in.encode(), written))
    assert owners(read_download([tmp_path / "class.zip"], wanted).students) == {
        "al": "a",
        shown: "J",
    }


def test_odd_file_names_stop_nobody(cli, corpus):
    right = (corpus / "plain" / "crossval.py").read_bytes()
    for name in (
        b"Jos\xe9/crossval.py",
        b"al/crossval.py",
        b"al/caf\xe9.py",
        b"bo/crossval.py/a.py",
    ):
        path = Path("class", os.fsdecode(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(right if path.name == "crossval.py" else b"")
    Path("class/bo/crossval-1.py").write_bytes(right)
    Path("class/cy.zip").write_bytes(zipped({"crossval.py": right, "x" * 300 + ".py": ""}))
    cli("grade", "class", "--assignment", "hw1", "-o", "grades.csv", "--feedback", "feedback")
    rows = Path("grades.csv").read_text("utf-8").splitlines()[1:]
    assert [row.split(",")[1] for row in rows] == ["5"] * 4
    assert ["was left out" in row for row in rows] == [False, False, True, True]


LAYOUTS = [
    "{who}/{file}",
    "hw3/submissions/{who}/{file}",
    "{who}_{id}_5{id}_{file}",
    "{who} Doe_{id}_assignsubmission_file/{file}",
    "{id}-77 - {who} Doe - Mar {day}, 2026 954 PM/{file}",
    "HW_3_{who}_attempt_2026-03-0{day}-21-54-07_{file}",
    "submission_{id}/{file}",
]
FILES = ["boostedDT.py", "old/boostedDT.py", "hw.zip", "hw.rar", "essay.pdf", "a.py/b.py", "é .py"]
STRAYS = [".DS_Store", "__MACOSX/a/._b", "index.html", "feedback/al.txt", "solution/boostedDT.py"]


@settings(max_examples=150)
@given(
    layout=st.sampled_from(LAYOUTS),
    others=st.dictionaries(
        st.sampled_from(["cy", "Bak", "nb", "p3", "李"]),
        st.sets(st.sampled_from(FILES), min_size=1),
    ),
    strays=st.sets(st.sampled_from([*STRAYS, "boostedDT.py", "grades.csv", "al2.7z"])),
)
def test_every_entry_is_one_students_or_is_listed(layout, others, strays, tmp_path_factory, wanted):
    people, files = {"al": FILES[:1], "bo": FILES[:2]} | others, dict.fromkeys(strays, work(""))
    if "{who}/" in layout:  # With no site's pattern, work at the top makes it one submission.
        files.pop("boostedDT.py", None)
    if layout.startswith("hw3"):  # Beside other work, the folder hw3 would itself be a student.
        files.pop("solution/boostedDT.py", None)
    files |= {"submission_metadata.yml": ""} if layout.startswith("submission") else {}
    written = {}
    for id, (who, own) in enumerate(people.items(), 10):
        for day, file in enumerate(sorted(own), 1):
            name = layout.format(who=who, id=id, file=file, day=day)
            files[name], written[name] = zipped({"a.py": ""}) if "zip" in file else work(who), who
    (path := tmp_path_factory.mktemp("download") / "all.zip").write_bytes(zipped(files))
    download = read_download([path], wanted)

    rows = {}
    for name in files:
        rows[name] = [s.name for s in download.students if path / name in s.paths]
        listed = [top for top in download.ignored if (path / name).is_relative_to(top)]
        assert len(rows[name]) + len(listed) == 1, name
    pairs = {(who, *rows[name]) for name, who in written.items()}
    assert all(len(pair) == 2 for pair in pairs), "somebody's file is ignored"
    assert Counter(who for who, _ in pairs) == Counter(list(people)), "somebody is split"
    assert len({row for _, row in pairs}) == len(people), "two are merged"


def test_a_modules_letters_inside_a_students_name_do_not_cut_it(write):
    names = ["frank_nnadi", "frank_nnamdi", "Jane"]
    for name, ending in zip(names, ["_knn", "_knn", "KnnFinal"], strict=True):
        write(f"class/{name}{ending}.py", f"def predict(): return {name!r}\n")
    expected = ExpectedFiles([source.assignment for source in sources("knn")])
    assert {s.name for s in read_download([Path("class")], expected).students} == set(names)


def test_the_archives_inside_a_students_archive_share_its_limit(tmp_path, wanted, monkeypatch):
    def packed(files):
        with ZipFile(stream := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return stream.getvalue()

    monkeypatch.setattr("classbook.course.submissions.listing.MAX_ARCHIVE_BYTES", 2**20)
    part = packed({"rows.csv": "0" * 400_000})
    for name, count in (("jane", 2), ("pat", 2), ("rick", 9)):
        (tmp_path / f"{name}.zip").write_bytes(packed({f"{k}.zip": part for k in range(count)}))
    listing = list_files(tmp_path, wanted)
    held = [path.parts[0] for path, file in listing.items() if file.data]
    assert held == ["jane.zip", "jane.zip", "pat.zip", "pat.zip"]
    [note] = [file.note for file in listing.values() if file.is_unread]
    assert note == "rick.zip could not be opened: it unpacks to more than 1 MB."
