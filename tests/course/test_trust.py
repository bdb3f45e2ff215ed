"""Matches with published solutions, and what a student's process can reach."""

import ast
import json
import re
import socket
import sys
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from zipfile import ZipFile

import pytest
from pypdf import PdfReader

from classbook.course.marking.similarity import Comparer
from classbook.course.sandbox import confining
from classbook.course.submissions.submission import Submission
from classbook.resources import module_file, project_file

# The message of each failure is the student's own, and comes back in the feedback.
TRIES = """
import asyncio, fcntl, os, resource, socket, subprocess
from getpass import getuser
from multiprocessing.pool import ThreadPool
def distances(X, queries):
    done = []
    for name, attempt in ATTEMPTS.items():
        try:
            attempt()
            done.append(name)
        except OSError:
            pass
    raise RuntimeError(f"done: {done}")
"""
FAKES = """
import sys
running = sys.modules["checking.running"]
frame = sys._getframe()
while "attempt" not in frame.f_globals or frame.f_globals is vars(running):
    frame = frame.f_back
frame.f_globals["attempt"] = lambda *_: running.Verdict(%s)
"""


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
        [match] = Comparer(wanted).matches(Submission("", {file: copy.encode()}))
        assert match.note.startswith(f"{file} matches the shipped solution") and match.share > 0.95


def test_an_earlier_releases_solution_is_known_too(wanted):
    with ZipFile(project_file("assignments/earlier-solutions.zip")) as archive:
        for file in wanted.modules:
            copy = disguised(archive.read(f"0.1.0/{file}").decode())
            [match] = Comparer(wanted).matches(Submission("", {file: copy.encode()}))
            assert "the shipped solution of 0.1.0" in match.note and match.share > 0.95


def test_no_independent_solution_or_skeleton_matches(wanted, corpus):
    works = [{re.sub(r"_\d+", "", p.name): p.read_bytes()} for p in corpus.glob("*/*.py")]
    works += [{file: module.skeleton.encode()} for file, module in wanted.modules.items()]
    comparer = Comparer(wanted)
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
    assert len(PdfReader("r.pdf").pages) > 1
    assert re.search(r"my_delffuhs = .{0,80} shuffled = ", pdf_text("r.pdf"))
    assert "no module" in cli("grade", "class", "--compare", "feedback", status=1).err


@pytest.fixture(params=[confining.LANDLOCK, confining.BUBBLEWRAP])
def confined(request, monkeypatch):
    monkeypatch.setattr(confining, "METHODS", [request.param])
    monkeypatch.setattr(confining, "method", cache(confining.method.__wrapped__))
    if confining.method() != request.param:
        pytest.skip(f"this machine has no {request.param}")


def test_code_reaches_nothing_outside_its_folder(confined, term, write, tmp_path, monkeypatch):
    """The key lies on Python's own path here, as it does if it is kept among the libraries."""
    monkeypatch.syspath_prepend(tmp_path.parent)
    key, mark = tmp_path / "key" / "key.json", f"left-by-{tmp_path.name}"
    before = key.read_bytes(), key.stat().st_mode
    with ExitStack() as stack:
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        lingers = [sys.executable, "-S", "-c", "import time; time.sleep(60)", mark]
        attempts = {
            "read": f"open({str(key)!r}).read()[0:1] or open('')",
            "classmate": f"open({str(tmp_path / 'class/bo/knn.py')!r})",
            "solution": f"open({str(module_file('crossval'))!r})",
            "write": f"open({str(key.with_name('new'))!r}, 'w') and open({str(key)!r}, 'a')",
            "remove": f"os.remove({str(key)!r})",
            "tcp": f"socket.create_connection({tcp.getsockname()}, 1)",
            "udp": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()})",
            "signal": "os.kill(os.getppid(), 0)",
            "owner": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, os.getppid())",
            "limits": "resource.prlimit(os.getppid(), resource.RLIMIT_CORE)",
            "empty": "os.open(__file__, os.O_RDONLY | os.O_TRUNC)",
            "threads": "(ThreadPool(2).map(abs, [1]), asyncio.run(asyncio.sleep(0)), getuser())",
            "chmod": f"os.chmod({str(key)!r}, 0) or open('')",
            "own": "open('scratch.txt', 'w').write('x') and __import__('scipy.stats')",
            "child": f"subprocess.Popen({lingers}, start_new_session=True)",
        }
        table = ", ".join(f"{name!r}: lambda: {code}" for name, code in attempts.items())
        rest = term.right.replace("distances", "_own")
        write("class/al/knn.py", f"{rest}\nATTEMPTS = {{{table}}}\n{TRIES}")
        write("class/bo/knn.py", term.right)
        ran = term.grade("class", "--feedback", "feedback")
    assert ran.scores == {"al": 6, "bo": 8} and "unconfined" not in ran.err
    assert "done: ['threads', 'own', 'child']" in Path("feedback/al.txt").read_text()
    assert (key.read_bytes(), key.stat().st_mode) == before and not key.with_name("new").exists()
    assert not any(mark.encode() in command for command in commands())


def test_a_failure_to_confine_is_no_fault_of_the_students(term, write, monkeypatch):
    monkeypatch.setattr(confining, "method", lambda: confining.LANDLOCK)
    monkeypatch.setattr(confining, "landlock_rules", lambda *_: [("/dev/null", confining.READ_DIR)])
    assert "could not be confined" in term.grade(write("al/knn.py", term.right), status=1).err


def commands():
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            yield path.read_bytes()
        except OSError:
            continue


def test_a_machine_that_cannot_confine_says_so_once(term, write, monkeypatch):
    monkeypatch.setattr(confining, "method", lambda: "")
    for name in ("al", "bo"):
        write(f"class/{name}/knn.py", term.right)
    ran = term.grade("class")
    assert ran.err.count("unconfined") == 1 and ran.scores == {"al": 8, "bo": 8}


@pytest.mark.parametrize(
    "claim",
    [
        "'passed'",
        "'not graded'",
        "'killed'",
        "'passed', '', '', [None] * 20, [''] * 20",
        "'passed', '\\ud800', '', [{'items': 3}], ['\\ud800']",
        "'passed', '', '', [1], []",
    ],
)
def test_code_cannot_award_itself_a_recorded_check(claim, term, write):
    write("al/knn.py", term.right + FAKES % claim)
    tests = json.loads(term.grade("al", "--json", "--feedback", "feedback").out)["tests"]
    assert [(test["score"], test["max_score"]) for test in tests[:3]] == [(0, 2), (0, 3), (0, 2)]
