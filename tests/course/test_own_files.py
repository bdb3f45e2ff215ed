"""A student's own data and helpers, and the packages that an assignment lets them use."""

import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from classbook.resources import project_file

RIGHT = project_file("assignments/knn/knn.py").read_text()
UUID = "0f8fad5b-d9cb-469f-a165-70867728950e"
POWER = '{"power": 2}'
WRONG_POWER = '{"power": 4}'
ABSENT = "classbook-absent-package"


def with_power(expression, imports="import json"):
    """Return a solution that is right only if the expression gives 2."""
    assert RIGHT.count("** 2") == 1
    code = RIGHT.replace("import numpy", f"{imports}\nfrom pathlib import Path\nimport numpy")
    return code.replace("** 2", f"** {expression}")


def reading(path):
    return with_power(f'json.load(open({path}))["power"]')


def run(folder, *arguments):
    return subprocess.check_output([sys.executable, *arguments], cwd=folder, text=True)


@pytest.fixture
def home(knn_key, tmp_path):
    """A student's copy of the kit."""
    return Path(shutil.copytree(knn_key.parent / "student", tmp_path / "home"))


@pytest.mark.parametrize(
    ("file", "path"),
    [
        ("params.json", '"params.json"'),
        (".params", '".params"'),
        ("params_2.json", 'f"params_{X.ndim}.json"'),
        ("settings/best.json", 'Path(__file__).parent / "settings" / "best.json"'),
    ],
)
def test_own_data_is_packed_and_earns_what_it_did_at_home(file, path, home, term, write):
    write("home/knn.py", reading(path))
    write(f"home/{file}", POWER)
    write("home/diary.txt", "The code does not name this file.")
    write("home/.old-params.json", "Nor this.")
    assert run(home, "check.py").endswith("Total: 8/8\n")
    run(home, "hand_in.py", "knn", "al")
    with ZipFile(home / "knn-al.zip") as packed:
        assert packed.namelist() == ["knn.py", file]
    Path("class").mkdir()
    shutil.move(home / "knn-al.zip", "class/al.zip")
    shutil.move(home, "class/bo")
    assert sorted(term.grade("class").scores.values()) == [8, 8]


def test_hand_in_packs_a_module_that_a_string_names_and_warns_of_what_it_cannot(home, write):
    imports = 'import importlib\nPAPER = "paper.pdf"'
    write("home/knn.py", with_power('importlib.import_module("tools").POWER', imports))
    for name in ("tools.py", "paper.pdf"):
        write(f"home/{name}", "POWER = 2")
    told = run(home, "hand_in.py", "knn", "al")
    assert "It holds knn.py, tools.py." in told
    assert "names paper.pdf, which" in told


def test_an_archive_that_the_code_opens_stays_an_archive(home, term, write):
    expression = 'int(zipfile.ZipFile("weights.zip").read("power.txt"))'
    write("home/knn.py", with_power(expression, "import zipfile"))
    with ZipFile(home / "weights.zip", "w") as weights:
        weights.writestr("power.txt", "2")
    run(home, "hand_in.py", "knn", "al")
    assert term.grade(home / "knn-al.zip").out.endswith("Total: 8/8\n")


def test_a_single_named_file_finds_the_data_and_helpers_beside_it(term, write, graded):
    write("al/knn.py", with_power("utils.power()", "import utils"))
    write("al/utils.py", 'import json\ndef power(): return json.load(open("params.json"))["power"]')
    write("al/params.json", POWER)
    assert graded("al/knn.py", "--key", "key") == (8, {})


def test_one_students_data_is_not_there_for_the_next(term, write):
    for student in ("al", "bo"):
        write(f"class/{student}/knn.py", reading('"params.json"'))
    write("class/al/params.json", POWER)
    scores = term.grade("class", "--feedback", "feedback").scores
    assert scores == {"al": 8, "bo": 0} and "params.json" in Path("feedback/bo.txt").read_text()


def test_files_that_canvas_renamed_are_found_by_the_names_that_the_code_uses(term, write):
    reads = reading('"params.json"')
    imports = with_power("utils.POWER", "import utils")
    download = {
        "plain_11_500_knn.py": reads,
        "plain_11_501_params.json": POWER,
        "numbered_12_502_knn-1.py": reads,
        "numbered_12_503_params-1.json": WRONG_POWER,
        "numbered_12_504_params-2.json": POWER,
        f"data_13_505_knn-{UUID}.py": reads,
        f"data_13_506_params-{UUID}.json": POWER,
        "helper_14_507_knn.py": imports,
        f"helper_14_508_utils-{UUID}.py": "POWER = 2",
        "fold_15_509_knn.py": reading('"fold-1.json"'),
        "fold_15_510_fold-1.json": POWER,
        "fold_15_511_fold-2.json": WRONG_POWER,
    }
    for name, content in download.items():
        write(f"download/{name}", content)
    ran = term.grade("download")
    assert ran.scores == dict.fromkeys(["plain", "numbered", "data", "helper", "fold"], 8)
    assert "Used the helper modules utils.py." in ran.rows["helper"]["notes"]


def test_a_students_copy_does_not_replace_the_courses_data(knn, cli, write, graded):
    folder, _ = knn
    write(folder / "data/params.json", POWER)
    cli("handout", "kit", "--assignment", folder)
    write("kit/student/knn.py", reading('"data/params.json"'))
    write("kit/student/data/params.json", WRONG_POWER)
    assert graded("kit/student", "--key", "kit/key") == (8, {})
    run("kit/student", "hand_in.py", "nearest", "al", "--anyway")
    with ZipFile("kit/student/nearest-al.zip") as packed:
        assert packed.namelist() == ["knn.py"]


@pytest.mark.parametrize(
    "command",
    [
        "verify nearest",
        "handout kit --assignment nearest",
        "grade class --assignment nearest -o grades.csv --feedback feedback",
    ],
)
def test_a_missing_package_stops_a_command_before_it_writes(command, knn, cli, write):
    write("nearest/requirements.txt", f"numpy\n{ABSENT}>=1.0  # for the distances\n")
    for student in ("al", "bo"):
        write(f"class/{student}/knn.py", RIGHT)
    ran = cli(*command.split(), status=1)
    assert ran.err.endswith(f"pip install {ABSENT}\n") and not ran.out
    assert sorted(path.name for path in Path().iterdir()) == ["class", "nearest"]


def test_a_package_removed_after_the_key_was_made_stops_grading(knn, cli, write, monkeypatch):
    about = f"Metadata-Version: 2.1\nName: {ABSENT}\nVersion: 1.0\n"
    write(f"library/{ABSENT.replace('-', '_')}-1.0.dist-info/METADATA", about)
    write("nearest/requirements.txt", f"{ABSENT}\n")
    with monkeypatch.context() as installed:
        installed.syspath_prepend(Path("library").resolve())
        cli("handout", "kit", "--assignment", "nearest")
    for student in ("al", "bo"):
        write(f"class/{student}/knn.py", RIGHT)
    before = sorted(Path().iterdir())
    ran = cli("grade", "class", "--key", "kit/key", "-o", "grades.csv", status=1)
    assert f"pip install {ABSENT}" in ran.err and sorted(Path().iterdir()) == before


def test_comments_options_and_markers_name_no_missing_package(knn, cli, write, graded):
    lines = [
        f"# {ABSENT}",
        "",
        "--prefer-binary",
        "--only-binary :all:",
        "NumPy>=1.0  # in capitals",
        "scikit_learn >= 1.0, < 99",
        "pandas[performance] \\",
        "    --hash=sha256:00",
        f'{ABSENT}; python_version < "3"',
        'scipy; python_version >= "3"  # wanted here',
    ]
    write("nearest/requirements.txt", "\r\n".join(lines), "utf-8-sig")
    cli("handout", "kit", "--assignment", "nearest")
    assert graded(write("al/knn.py", RIGHT), "--key", "kit/key") == (8, {})
