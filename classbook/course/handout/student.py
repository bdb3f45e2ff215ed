"""The students' folder: skeletons, checks, data and a README, with no need of classbook."""

import json
from collections.abc import Sequence
from pathlib import Path
from string import Template

from classbook.course.assignment.course import Course
from classbook.course.assignment.key import packed
from classbook.course.assignment.problems import answer_forms
from classbook.course.checking.modules import helpers
from classbook.course.checking.published import SETTINGS, Assignment
from classbook.text import decode

COURSE = Path(__file__).parents[1]
TEMPLATES = COURSE / "handout" / "templates"
STEPS = """
A worked example then shows each step's right values, and the first step at which yours differ.
"""
STEP_POINTS = "A failed check earns up to {:g}% of its points, for the steps before that one.\n"


def _text(assignment: Assignment, name: str) -> str:
    lines = decode(assignment.read(name), errors="replace").strip().splitlines()
    return "".join(f"{line}\n" for line in lines)


def requirements(assignments: Sequence[Assignment]) -> str:
    return "".join(_text(each, "requirements.txt") for each in assignments)


def student_files(assignments: Sequence[Assignment]) -> dict[str, str | bytes]:
    """Return the files that do not depend on the points. Nothing of problems.py is among them."""
    texts = {path.stem: path.read_text("utf-8") for path in TEMPLATES.glob("student/*.in")}
    texts["requirements.txt"] += requirements(assignments)
    files: dict[str, str | bytes] = dict(texts)
    engine = [*COURSE.glob("checking/*.py"), *COURSE.glob("checking/*.css")]
    files |= {f"checking/{path.name}": path.read_bytes() for path in engine}
    files["checking/text.py"] = (COURSE.parent / "text.py").read_bytes()
    for each in assignments:
        held = packed(each)
        code = {name: text for name, text in held.items() if name.endswith(".py")}
        code.pop("problems.py", None)
        roots = [name for name in ("checks.py", "marking.py") if name in code]
        for name in (SETTINGS, *roots, *helpers(roots, code), *each.given):
            files[f"checks/{each.name}/{name}"] = held[name]
        files |= {name: held[name] for name in each.given}
        files |= {file: module.skeleton for file, module in each.modules.items()}
    return files


def rubric_files(course: Course) -> dict[str, str]:
    """Return the files that state the points and the limits."""
    published, points = course.published, course.rubric.points
    steps = STEPS
    if course.step_percent:
        steps += STEP_POINTS.format(course.step_percent)
    readme = Template((TEMPLATES / "student" / "README.md.in").read_text("utf-8")).substitute(
        assignments="\n".join(_section(each, points) for each in published),
        first=published[0].name,
        example=f"{next(iter(published[0].modules)):<17}# those of one file",
        seconds=f"{course.rubric.limits['cpu_seconds']:g}",
        steps=steps if any(each.steps for each in published) else "",
    )
    public = {
        k: v for each in published if each.files for k, v in course.marker(each).public.items()
    }
    stated: dict = {"assignments": [each.name for each in published], "points": points}
    posed = [each for each in published if any(p.name in points for p in each.problems)]
    written = {each.name: answer_forms(each) for each in posed}
    stated |= {"with_problems": written, "step_percent": course.step_percent}
    stated |= {"public": public, **public}  # a check.py of an earlier kit reads them at the top
    return {"README.md": readme, "checks/course.json": json.dumps(stated, indent=1) + "\n"}


def _section(assignment: Assignment, points: dict[str, float]) -> str:
    checks = [check for check in assignment.checks if check.name in points]
    total = sum(points[check.name] for check in checks)
    lines = [f"## {assignment.settings['title']} ({total:g} points)", ""]
    lines += [_text(assignment, "README.md"), "| file | check | points |", "|---|---|--:|"]
    for check in checks:
        title = check.title.replace("|", r"\|") + " (*)" * check.only_without_key
        lines.append(f"| `{check.module}.py` | {title} | {points[check.name]:g} |")
    if files := [f"`{n}` ({points[c]:g} points)" for c, n in assignment.file_columns.items()]:
        lines += ["", f"(*) A stand-in. The instructor's key marks {' and '.join(files)} instead."]
    if written := sum(points.get(problem.name, 0) for problem in assignment.problems):
        lines += [
            f"\nYour own written problems come separately, and carry {written:g} more points."
        ]
        lines += ["Fill in their `answers.toml`, and save it in this folder."]
    return "\n".join([*lines, ""])
