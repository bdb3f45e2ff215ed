"""What hw1's and hw3's kits both add to the students' folder."""

import re

from classbook.resources import project_file


def read(name: str) -> str:
    """Return the text of one of the project's files."""
    return project_file(name).read_text("utf-8")


def add_writeup(files: dict, name: str) -> None:
    """Add the template, and the statements of this assignment's problems alone."""
    statements = read("writeup/problems.typ")
    block = r"(?ms)^#let {} = \(.*?^\)\n+"
    common = files.get("writeup/problems.typ") or re.sub(block.format(r"hw\d"), "", statements)
    files["writeup/problems.typ"] = f"{common}\n{re.findall(block.format(name), statements)[0]}"
    files["writeup/style.typ"] = read("writeup/style.typ")
    files[f"writeup/{name}.typ"] = read(f"assignments/{name}/student/writeup/{name}.typ")
    if "typst" not in files["requirements.txt"]:
        files["requirements.txt"] += "typst\n"


def script_for_students(name: str) -> str:
    """Return a script or a notebook that leaves open what the checks do: the arguments' names, the
    shape of the predictions, and (through fitted.py) dense or sparse data."""
    code = re.sub(r"\b(numBoostingIters|maxTreeDepth|useLaplaceSmoothing)=", "", read(name))
    code = re.sub(r"model\.predict\([^()]*\)", r"np.ravel(\g<0>)", code)
    return re.sub(r"from (crossval|decision_tree|naive_bayes) import", "from fitted import", code)
