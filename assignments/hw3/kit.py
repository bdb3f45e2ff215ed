"""What hw3 adds to the students' folder: the challenge, the test scripts and a write-up."""

import ast
import re
from dataclasses import asdict
from pathlib import Path

from classbook.datasets.challenge import TEST_FILE, TRAIN_FILE, stand_in_challenge
from classbook.progress import say
from classbook.reading.options import Reading

from challenge import challenge_from_table, make_marker
from publishing import add_writeup, script_for_students

SCRIPTS = ("test_boostedDT.py", "test_naiveBayes.py", "test_onlineNaiveBayes.py")
STAND_IN = "the stand-in: scikit-learn's digits"


def finish(
    files: dict, table: Path | None, label: str | None, options: Reading, test_table: Path | None
) -> dict:
    """Add hw3's own files to the students' `files`. Return the challenge's secrets, for the key."""
    add_writeup(files, "hw3")
    files |= {name: script_for_students(name) for name in SCRIPTS}
    for name in ("boostedDT.py", "bestClassifier.py", "naiveBayes.py"):
        files[name] = drop_extras(files[name])
    if table:
        challenge, class_names = challenge_from_table(table, label, options, test_table)
    else:
        challenge = stand_in_challenge()
        class_names = list(range(1, 10))  # The handout counts its nine classes from 1.
    say(f"The challenge comes from {table or STAND_IN}.")
    rows = zip(challenge.X.tolist(), challenge.y.tolist(), strict=True)
    files[f"data/{TRAIN_FILE}"] = _lines([[*x, y] for x, y in rows])
    files[f"data/{TEST_FILE}"] = _lines(challenge.X_test.tolist())
    return asdict(make_marker(challenge, table.name if table else STAND_IN, class_names))


def _lines(rows: list[list]) -> str:
    return "".join(",".join(map(repr, row)) + "\n" for row in rows)


def drop_extras(skeleton: str) -> str:
    """Remove what our modules do beyond the handout from a skeleton.

    That is each optional argument that nothing uses, and all but the first paragraph of a class's
    docstring.
    """
    for node in ast.walk(ast.parse(skeleton)):
        if isinstance(node, ast.ClassDef) and (docstring := ast.get_docstring(node, clean=False)):
            skeleton = skeleton.replace(docstring, docstring.partition("\n\n")[0])
        elif isinstance(node, ast.FunctionDef):
            used = {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}
            for arg, default in zip(node.args.args[::-1], node.args.defaults[::-1], strict=False):
                if ast.unparse(default) == "None" and arg.arg not in used:
                    # Only this function's signature is changed, as another may use such a name.
                    signature = rf"(def {node.name}\([^)]*), {re.escape(ast.unparse(arg))} = None"
                    skeleton = re.sub(signature, r"\1", skeleton)
    return skeleton
