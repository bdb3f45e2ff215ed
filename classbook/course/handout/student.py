"""The students' folder: skeletons, checks, data and a README, with no need of classbook."""

import json
from collections.abc import Sequence
from pathlib import Path
from string import Template

from classbook.course.assignment.course import Course
from classbook.course.assignment.problems import answer_forms
from classbook.course.checking.published import Assignment
from classbook.text import decode

COURSE = Path(__file__).parents[1]
TEMPLATES = COURSE / "handout" / "templates"
STEPS = """
A worked example then shows each step's right values, and the first step at which yours differ.
"""
NOTEBOOKS = """
Open the notebook with `jupyter notebook`, in this folder. The `check_part` line below each task
checks the cells that you have run so far. On Colab, open the notebook and upload this folder as a
zip. Then run `!unzip` on it, and `%cd` into it. Before you hand in, run all the cells and save the
notebook in this folder, so that it holds your figures.
"""
STEP_POINTS = "A failed check earns up to {:g}% of its points, for the steps before that one.\n"


def _text(assignment: Assignment, name: str) -> str:
    lines = decode(assignment.read(name), errors="replace").strip().splitlines()
    return "".join(f"{line}\n" for line in lines)


def requirements(assignments: Sequence[Assignment]) -> str:
    """Return the assignments' own requirements.txt files, joined."""
    return "".join(_text(each, "requirements.txt") for each in assignments)


def student_files(assignments: Sequence[Assignment]) -> dict[str, str | bytes]:
    """Return the files that do not depend on the rubric. Nothing of problems.py is among them."""
    texts = {path.stem: path.read_text("utf-8") for path in TEMPLATES.glob("student/*.in")}
    texts["requirements.txt"] += requirements(assignments)
    if any(each.notebooks for each in assignments):
        texts["requirements.txt"] += "ipython\nnbformat\nnotebook\n"
    files: dict[str, str | bytes] = dict(texts)
    engine = [*COURSE.glob("checking/*.py"), *COURSE.glob("checking/*.css")]
    files |= {f"checking/{path.name}": path.read_bytes() for path in engine}
    files["checking/text.py"] = (COURSE.parent / "text.py").read_bytes()
    for each in assignments:
        files |= {name: each.read(name) for name in each.given}
        # A module is always known by a .py name, but may be handed out as a notebook.
        for py_name, module in each.modules.items():
            files[module.file] = each.notebooks.get(py_name, module.skeleton)
    return files


def rubric_files(course: Course) -> dict[str, str]:
    """Return the files that state the points and the limits."""
    published = course.published
    points = course.rubric.points
    hidden = [c.name for each in published for c in course.hidden(each) if c.name in points]
    steps = STEPS
    if course.step_percent:
        steps += STEP_POINTS.format(course.step_percent)
    readme = Template((TEMPLATES / "student" / "README.md.in").read_text("utf-8")).substitute(
        assignments="\n".join(_section(each, points, hidden) for each in published),
        first=published[0].name,
        # This ends the README's sample command, which runs the checks of the first module alone.
        example=f"{next(iter(published[0].modules.values())).file:<16} # those of one file",
        notebooks=NOTEBOOKS if any(each.notebooks for each in published) else "",
        seconds=f"{course.rubric.limits['cpu_seconds']:g}",
        steps=steps if any(each.steps for each in published) else "",
    )
    settings = json.dumps(_settings(course, hidden), indent=1)
    return {"README.md": readme, "checks/course.json": settings + "\n"}


def _settings(course: Course, hidden: list[str]) -> dict:
    """Return what the students' `check.py` and `hand_in.py` need to know of the rubric."""
    points = course.rubric.points
    forms = {}
    file_facts = {}
    for each in course.published:
        if any(problem.name in points for problem in each.problems):
            forms[each.name] = answer_forms(each)
        # Students may hand in files besides code, such as predictions. The class that marks
        # those tells what is needed to check their form, such as the number of test rows.
        if each.files:
            file_facts.update(course.marker(each).public)
    return {
        "assignments": [each.name for each in course.published],
        "points": points,
        "hidden": hidden,
        "cpu_seconds": course.rubric.limits["cpu_seconds"],
        "with_problems": forms,
        "step_percent": course.step_percent,
        "public": file_facts,
        # `--update` also writes into the first release's kits, whose scripts look for these here.
        **file_facts,
    }


def _section(assignment: Assignment, points: dict[str, float], hidden: list[str]) -> str:
    checks = [check for check in assignment.checks if check.name in points]
    # The grader marks a handed-in file, such as predictions, against the key. Students have no key,
    # so they get a stand-in check for it, which is `only_without_key` and is not in the total.
    counted = [check.name for check in checks if not check.only_without_key]
    total = sum(points[name] for name in (*counted, *assignment.file_columns))
    lines = [f"## {assignment.settings['title']} ({total:g} points)", ""]
    lines += [_text(assignment, "README.md"), "| file | check | points |", "|---|---|--:|"]
    for check in checks:
        title = check.title.replace("|", r"\|")
        if check.only_without_key:
            title += " (*)"
        if check.name in hidden:
            title += " (hidden: only the grader has it)"
        lines.append(
            f"| `{assignment.modules[check.file].file}` | {title} | {points[check.name]:g} |"
        )
    if files := [f"`{n}` ({points[c]:g} points)" for c, n in assignment.file_columns.items()]:
        listed = " and ".join(files)
        if len(counted) < len(checks):
            lines += ["", f"(*) A stand-in. The instructor's key marks {listed} instead."]
        else:
            lines += ["", f"The instructor's key marks {listed} too."]
    if problem_points := sum(points.get(problem.name, 0) for problem in assignment.problems):
        more = f"{problem_points:g} more points"
        lines += ["", f"Your own written problems come separately, and carry {more}."]
        lines += ["Fill in their `answers.toml`, and save it in this folder."]
    return "\n".join([*lines, ""])
