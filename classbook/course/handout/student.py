"""The students' folder: skeletons, checks, data and a README, with no need of classbook."""

import json
import re
from pathlib import Path
from string import Template

from classbook.course.checks import ASSIGNMENTS, PARTS
from classbook.course.grading.key import Key
from classbook.course.grading.rubric import ACCURACY, Rubric, covered
from classbook.course.handout.skeleton import cut_skeleton
from classbook.datasets.challenge import TEST_FILE, TRAIN_FILE, Challenge
from classbook.resources import PACKAGE, module_file, project_file

COURSE = PACKAGE / "course"
TEMPLATES = COURSE / "handout" / "templates"
FOR_ALL = ("check.py", "hand_in.py", "test_checks.py", "pytest.ini", "requirements.txt")
COPIED = {
    "hw3": ("test_boostedDT.py", "test_naiveBayes.py", "test_onlineNaiveBayes.py"),
    "hw1": ("notebooks/test_predictors.ipynb", "notebooks/cv_predictors.ipynb"),
}
LOADER = ("errors.py", "files.py", "datasets/folder.py", "datasets/newsgroups.py")


def read(path: Path) -> str:
    return path.read_text("utf-8")


def _template(name: str) -> str:
    return read(TEMPLATES / "student" / f"{name}.in")


def student_files(rubric: Rubric, challenge: Challenge | None) -> dict[str, str]:
    """Return the files that do not depend on the points."""
    published = covered(rubric.assignment)
    withheld = [name for name in ASSIGNMENTS if name not in published]
    modules = {check.module for name in published for check in ASSIGNMENTS[name]}
    files = {f"{m}.py": cut_skeleton(read(module_file(m)), f"{m}.py") for m in sorted(modules)}
    files |= {name: _template(name) for name in FOR_ALL}
    parts = {part for name in withheld for part in PARTS[name]}
    checks = [path for path in COURSE.glob("checks/*.py") if path.stem not in parts]
    files |= {f"checks/{path.name}": read(path) for path in checks}
    files["writeup/style.typ"] = read(project_file("writeup/style.typ"))
    files["writeup/problems.typ"] = _problems(withheld)
    for name in published:
        files[f"writeup/{name}.typ"] = _template(f"writeup/{name}.typ")
        files |= {path: _for_any_solution(read(project_file(path))) for path in COPIED[name]}
    if "hw1" in published:
        files |= _corpus_reader() | {"fitted.py": _template("fitted.py")}
        files["data/README.txt"] = "hw1's notebooks look for 20news-bydate.tar.gz here.\n"
    if challenge:
        rows = zip(challenge.X.tolist(), challenge.y.tolist(), strict=True)
        files[f"data/{TRAIN_FILE}"] = _lines([[*row, label] for row, label in rows])
        files[f"data/{TEST_FILE}"] = _lines(challenge.X_test.tolist())
    return files


def _problems(withheld: list[str]) -> str:
    text = read(project_file("writeup/problems.typ"))
    for name in withheld:
        text = re.sub(rf"(?ms)^#let {name} = \(.*?^\)\n+", "", text)
    return text


def _corpus_reader() -> dict[str, str]:
    """Move the reader to a package of its own, so that classbook need not be installed."""
    paths = {f"coursedata/{Path(name).name}": PACKAGE / name for name in LOADER}
    paths["load_all_data.py"] = module_file("load_all_data")
    moved = re.compile(r"from classbook(\.datasets)?\.")
    files = {name: moved.sub("from coursedata.", read(path)) for name, path in paths.items()}
    return files | {
        "coursedata/__init__.py": '"""Reading 20 Newsgroups, for load_all_data.py."""\n'
    }


def _for_any_solution(code: str) -> str:
    """Make a script or a notebook leave open what the checks do: the arguments' names, the shape
    of the predictions, and (through fitted.py) dense or sparse data."""
    code = re.sub(r"\b(numBoostingIters|maxTreeDepth|useLaplaceSmoothing)=", "", code)
    code = re.sub(r"model\.predict\([^()]*\)", r"np.ravel(\g<0>)", code)
    return re.sub(r"from (crossval|decision_tree|naive_bayes) import", "from fitted import", code)


def _lines(rows: list[list]) -> str:
    return "".join(",".join(map(repr, row)) + "\n" for row in rows)


def rubric_files(rubric: Rubric, key: Key, train_rows: int) -> dict[str, str]:
    """Return the files that state the points and the limits."""
    published = covered(rubric.assignment)
    challenge = {"test_rows": len(key.labels), "classes": len(key.class_names)}
    points = {c.name: rubric.points[c.name] for name in published for c in ASSIGNMENTS[name]}
    accuracy = " and ".join(f"{rubric.points[column]:g}" for column in ACCURACY)
    sections = [
        Template(_template(f"{name}.md")).substitute(
            challenge,
            train_rows=train_rows,
            accuracy_points=accuracy,
            points=_points_table(name, points),
            total=f"{sum(points[check.name] for check in ASSIGNMENTS[name]):g}",
        )
        for name in published
    ]
    example = f"{ASSIGNMENTS[published[0]][0].module}.py"
    readme = Template(_template("README.md")).substitute(
        assignments="".join(sections).rstrip() + "\n",
        first=published[0],
        example=f"{example:<17}# those of one file",
        seconds=f"{rubric.limits['cpu_seconds']:g}",
    )
    settings = json.dumps(challenge | {"points": points}, indent=1) + "\n"
    return {"README.md": readme, "checks/course.json": settings}


def _points_table(assignment: str, points: dict[str, float]) -> str:
    rows = [
        f"| `{c.module}.py` | {c.title}{' (*)' * c.only_without_key} | {points[c.name]:g} |"
        for c in ASSIGNMENTS[assignment]
    ]
    return "\n".join(["| file | check | points |", "|---|---|--:|", *rows])
