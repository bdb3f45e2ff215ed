"""One result in the form of Gradescope's results.json."""

import json

from classbook.course.assignment.rubric import Rubric
from classbook.course.checking.findings import findings
from classbook.course.marking.result import Result


def results_json(result: Result, rubric: Rubric) -> str:
    """Return one student's result as Gradescope's results.json."""
    predictions = [mark for mark in result.marks if mark.accuracy is not None]
    notes = [note.text for note in result.notes if not note.private]
    fields: dict = {"score": result.score, "output": "\n".join(notes)}
    # Gradescope reads all text as HTML, unless it is told otherwise.
    fields |= dict.fromkeys(["output_format", "test_output_format", "test_name_format"], "text")
    fields["tests"] = _tests(result)
    if predictions and rubric.visibility["leaderboard"]:
        fields["leaderboard"] = [
            {"name": mark.file, "value": round(100 * (mark.accuracy or 0), 2)}
            for mark in predictions
        ]
    return json.dumps(fields, indent=1) + "\n"


def _tests(result: Result) -> list[dict]:
    every = [finding for of_file in findings(result.marks) for finding in of_file]
    texts = {mark.name: finding.text_of(mark) for finding in every for mark in finding.marks}
    tests = [
        _test(mark.name, mark.score, mark.points, mark.verdict.passed, texts[mark.name])
        | {"visibility": mark.visibility}
        for mark in result.marks
    ]
    tests += [
        _test(e.name, e.score, e.points, e.score >= e.points, e.output) for e in result.extras
    ]
    # A file's form is always shown, even while its accuracy is not.
    for mark in result.marks:
        if mark.accuracy is None or mark.visibility == "visible":
            continue
        output = mark.form_problem or "Its form is right."
        form = _test(f"{mark.file}: form", 0, 0, not mark.form_problem, output)
        tests.append(form | {"visibility": "visible"})
    return tests


def _test(name: str, score: float, points: float, passed: bool, output: str) -> dict:
    status = "passed" if passed else "failed"
    return {"name": name, "score": score, "max_score": points, "status": status, "output": output}
