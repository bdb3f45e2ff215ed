"""Matches with published solutions."""

import ast
import re
from pathlib import Path
from zipfile import ZipFile

from pypdf import PdfReader

from classbook.course.marking.similarity import CodeComparer
from classbook.course.submissions.submission import Submission
from classbook.resources import module_file, project_file


def disguised(source):
    """Rename what the code defines, and drop its comments, docstrings and annotations."""
    tree = ast.parse(source)
    nodes = list(ast.walk(tree))
    own = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    own -= {n.arg for n in nodes if isinstance(n, ast.arg)}
    for node in nodes:
        if isinstance(node, ast.Name) and node.id in own:
            node.id = f"my_{node.id[::-1]}"
        elif isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef) and ast.get_docstring(node):
            node.body, node.returns = node.body[1:] or [ast.Pass()], None
    return f"# All my own work\n{ast.unparse(tree)}\n"


def test_each_shipped_solution_is_known_in_disguise_and_among_other_code(wanted, corpus):
    padding = (corpus / "plain" / "decision_tree.py").read_text()
    for file in wanted.modules:
        copy = disguised(module_file(file.removesuffix(".py")).read_text()) + padding
        [match] = CodeComparer(wanted).matches(Submission("", {file: copy.encode()}))
        assert match.note.startswith(f"{file} matches the shipped solution") and match.share > 0.95


def test_an_earlier_releases_solution_is_known_too(wanted):
    with ZipFile(project_file("assignments/earlier-solutions.zip")) as archive:
        for file in wanted.modules:
            copy = disguised(archive.read(f"0.1.0/{file}").decode())
            [match] = CodeComparer(wanted).matches(Submission("", {file: copy.encode()}))
            assert "the shipped solution of 0.1.0" in match.note and match.share > 0.95


def test_no_independent_solution_or_skeleton_matches(wanted, corpus):
    works = [{re.sub(r"_\d+", "", p.name): p.read_bytes()} for p in corpus.glob("*/*.py")]
    works += [{file: module.skeleton.encode()} for file, module in wanted.modules.items()]
    comparer = CodeComparer(wanted)
    assert [
        match.note for files in works for match in comparer.matches(Submission("", files))
    ] == []


def test_a_match_is_shown_to_the_instructor_and_changes_no_mark(cli, write, corpus, pdf_text):
    old = (corpus / "loops" / "naive_bayes.py").read_text()
    write("class/al/crossval.py", disguised(module_file("crossval").read_text()))
    write("class/bo/naive_bayes.py", disguised(old) + "#panic()\n")
    write("2029/cy/naive_bayes.py", old)
    more = "--compare", "2029", "--compare", "class", "--report", "r.pdf", "--feedback", "feedback"
    _, al, bo = cli("grade", "class", "--assignment", "hw1", *more).out.splitlines()
    assert al.startswith("al,5,") and al.endswith("matches the shipped solution (100%).")
    assert bo.startswith("bo,5,") and bo.endswith("matches 2029/cy/naive_bayes.py (100%).")
    assert not any("matches" in path.read_text() for path in Path("feedback").iterdir())
    assert "matches" not in cli("grade", "class/al", "--assignment", "hw1", "--json").out
    assert len(PdfReader("r.pdf").pages) > 1
    assert re.search(r"my_delffuhs = .{0,80} shuffled = ", pdf_text("r.pdf"))
    assert "no module" in cli("grade", "class", "--compare", "feedback", status=1).err
