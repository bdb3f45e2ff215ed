"""What a student's process can reach and use, and what comes of killing it."""

import csv
import json
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from functools import cache
from pathlib import Path
from textwrap import dedent, indent
from uuid import uuid4
from zipfile import ZipFile

import pytest

from classbook.course.sandbox import confining
from classbook.resources import module_file, project_file

RIGHT = project_file("assignments/knn/knn.py").read_text()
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
# Each of these works out the 2 of the Euclidean distance in other processes or threads.
PARALLEL = {
    "pool-in-a-with": """
        with mp.Pool(2) as pool:
            return sum(pool.map(abs, [1, -1]))
    """,
    "pool-closed": """
        pool = mp.Pool()
        result = pool.map_async(abs, [1, -1])
        pool.close()
        pool.join()
        return sum(result.get())
    """,
    "pool-left-open": """
        pool = mp.Pool(2)
        return sum(pool.imap_unordered(abs, [1, -1]))
    """,
    "spawn": """
        with mp.get_context("spawn").Pool(1) as pool:
            return pool.apply(call, [abs, -2])
    """,
    "executor": """
        with ProcessPoolExecutor(2) as pool:
            return sum(pool.map(call, [abs, abs], [1, -1]))
    """,
    "executor-with-fresh-workers": """
        with ProcessPoolExecutor(2, max_tasks_per_child=1) as pool:
            return sum(pool.map(call, [abs, abs], [1, -1]))
    """,
    "killpg": """
        child = subprocess.Popen(["sleep", "60"], start_new_session=True)
        os.killpg(os.getpgid(child.pid), signal.SIGTERM)
        return 2 if child.wait() == -signal.SIGTERM else 0
    """,
    "queue-lock-array": """
        queue, lock, array = mp.Queue(), mp.Lock(), mp.Array("i", 1)
        def count():
            with lock:
                array[0] += 1
            queue.put(1)
        children = [mp.get_context("fork").Process(target=count) for _ in range(2)]
        for child in children:
            child.start()
        return (queue.get() + queue.get()) * array[0] // 2
    """,
    "shared-memory": """
        block = SharedMemory(create=True, size=1)
        def fill():
            other = SharedMemory(block.name)
            other.buf[0] = 2
        child = mp.get_context("fork").Process(target=fill)
        child.start()
        child.join()
        block.unlink()
        return block.buf[0]
    """,
    "manager": """
        with mp.Pool(2) as pool, mp.Manager() as manager:
            shared = manager.list()
            pool.map(functools.partial(call, shared.append), [1, 1])
            return sum(shared)
    """,
    "start-method": """
        mp.set_start_method("spawn")
        with mp.Pool(1) as pool:
            return pool.apply(abs, [-2])
    """,
    "joblib": """
        from joblib import Parallel, delayed
        return sum(Parallel(n_jobs=2)(delayed(abs)(n) for n in [1, -1]))
    """,
    "terminate": """
        child = subprocess.Popen(["sleep", "60"])
        child.terminate()
        return 2 if child.wait() == -signal.SIGTERM else 0
    """,
    "threads": """
        with ThreadPool(2) as pool:
            return sum(pool.map(abs, [1, -1]))
    """,
}
IMPORTS = """
import ctypes, functools, mmap, os, signal, subprocess, time
import multiprocessing as mp
from concurrent.futures import ProcessPoolExecutor
from multiprocessing.pool import ThreadPool
from multiprocessing.shared_memory import SharedMemory
def call(function, *arguments):
    return function(*arguments)
"""
SET_NAME = 15  # prctl's option that names a process, and so its forks too
NOBODY = 65534


def with_power_from(code, every_time=False):
    """Return a right solution that takes its exponent from this function body."""
    decorator = "" if every_time else "@functools.cache\n"
    function = f"{decorator}def power():{indent(dedent(code), '    ')}"
    assert RIGHT.count("** 2") == 1
    return RIGHT.replace("** 2", "** power()") + IMPORTS + function


def in_first_check(code, name="student"):
    """Return a right solution that also runs this code, in a check of 2 points and in no other."""
    first = f"ctypes.CDLL(None).prctl({SET_NAME}, {name.encode()!r})\n{dedent(code)}"
    return (
        f"{RIGHT}{IMPORTS}\nmeasure = distances\ndef distances(X, queries):\n"
        f"    if len(X) == 3:\n{indent(first, ' ' * 8)}\n    return measure(X, queries)\n"
    )


def trying(attempts):
    """Return a solution whose first check fails, with a list of the attempts that succeeded."""
    table = ", ".join(f"{name!r}: lambda: {code}" for name, code in attempts.items())
    return f"{RIGHT.replace('distances', '_own')}\nATTEMPTS = {{{table}}}\n{TRIES}"


def feedback(student):
    return Path(f"feedback/{student}.txt").read_text()


def set_limits(**limits):
    rubric = Path("key/rubric.toml")
    lines = rubric.read_text().splitlines()
    for name, value in limits.items():
        [place] = [n for n, line in enumerate(lines) if line.startswith(f"{name} =")]
        lines[place] = f"{name} = {value}"
    rubric.write_text("\n".join(lines) + "\n")


def stored(query):
    with closing(sqlite3.connect("grades.csv.sqlite")) as store:
        return store.execute(query).fetchall()


def living(name):
    """Return the ID of each running process of this name, with its parent's."""
    found = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            start, _, rest = path.read_text("latin-1").rpartition(") ")
            if start.endswith(f"({name}") and rest[0] not in "ZX":
                found[int(path.parent.name)] = int(rest.split()[1])
    return found


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return result


def commands():
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            yield path.read_bytes()
        except OSError:
            continue


@pytest.fixture
def name():
    """A name for a student's processes that no other process on the machine has."""
    return uuid4().hex[:15]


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
        write("class/al/knn.py", trying(attempts))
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


def test_a_machine_that_cannot_confine_says_so_once(term, write, monkeypatch):
    monkeypatch.setattr(confining, "method", lambda: "")
    for name in ("al", "bo"):
        write(f"class/{name}/knn.py", term.right)
    ran = term.grade("class")
    assert ran.err.count("unconfined") == 1 and ran.scores == {"al": 8, "bo": 8}


@pytest.fixture(scope="module")
def parallel_class(knn_key, tmp_path_factory):
    """A class that uses each way of working in parallel, and the total that check.py gives each."""
    folder = tmp_path_factory.mktemp("parallel")
    home = shutil.copytree(knn_key.parent / "student", folder / "home")
    works = {student: with_power_from(code) for student, code in PARALLEL.items()}
    works["pool-for-each-call"] = with_power_from(PARALLEL["pool-in-a-with"], every_time=True)
    totals = {}
    for student, work in works.items():
        (folder / "class" / student).mkdir(parents=True)
        (folder / "class" / student / "knn.py").write_text(work)
        (home / "knn.py").write_text(work)
        report = subprocess.check_output([sys.executable, "-B", "check.py"], cwd=home, text=True)
        totals[student] = float(report.rpartition("Total: ")[2].partition("/")[0])
    return folder / "class", totals


def test_parallel_code_gets_the_mark_that_check_py_gave(confined, term, parallel_class):
    folder, at_home = parallel_class
    assert term.grade(folder).scores == at_home == dict.fromkeys(at_home, 8)


def test_code_can_signal_its_children_but_not_its_parent(confined, term, write):
    child = "subprocess.Popen(['sleep', '60']).pid"
    attempts = {
        "child": f"os.kill({child}, 9)",
        "parent": "os.kill(os.getppid(), 0)",
        "parent, past os.kill": "__import__('posix').kill(os.getppid(), 0)",
        "parent's group": "os.killpg(os.getpgid(os.getppid()), 0)",
    }
    write("al/knn.py", trying(attempts))
    assert "done: ['child']" in term.grade("al").out


def test_shared_memory_is_private_and_none_is_left_on_the_machine(confined, term, write, name):
    code = f"""
        if not hasattr(call, "block"):
            call.block = SharedMemory({name!r}, create=True, size=100)
    """
    for student in ("al", "bo"):  # The second could not make a block whose name was still taken.
        write(f"class/{student}/knn.py", f"{in_first_check(code)}# {student}\n")
    try:
        assert term.grade("class").scores == {"al": 8, "bo": 8}
        assert not Path("/dev/shm", name).exists()
    finally:
        Path("/dev/shm", name).unlink(missing_ok=True)


@pytest.mark.parametrize(
    ("confined", "version"),
    [
        (confining.LANDLOCK, 1),
        (confining.LANDLOCK, 2),
        (confining.LANDLOCK, None),
        (confining.BUBBLEWRAP, None),
    ],
    indirect=["confined"],
)
def test_no_way_of_opening_a_file_outside_the_folder_empties_it(confined, version, write, tmp_path):
    """Older versions of Landlock watch fewer kinds of access, and truncating is not among them."""
    library = tmp_path / "library"
    files = [tmp_path / write(path, "kept") for path in ("library/readable.txt", "private.txt")]
    (tmp_path / "scratch").mkdir()
    scratch, method = str(tmp_path / "scratch"), confining.method()
    code = f"""
        import contextlib, os, sys
        sys.path.append({str(confining.HERE.parent)!r})
        from sandbox import confining
        if {version}:
            call = confining._call
            asks_version = ("syscall", confining.CREATE_RULESET, None, 0, 1)
            confining._call = lambda *words: {version} if words == asks_version else call(*words)
        confining.confine({method!r}, {confining.landlock_rules([library], [])!r}, {scratch!r})
        for path in {list(map(str, files))!r}:
            for mode in range(4):
                with contextlib.suppress(OSError):
                    os.open(path, mode | os.O_TRUNC)
            with contextlib.suppress(OSError):
                os.truncate(path, 0)
        for text in ("first", "own"):
            with open({scratch!r} + "/own.txt", "w") as own:
                own.write(text)
    """
    before = confining.bubblewrap([library], [], scratch) if method == confining.BUBBLEWRAP else []
    subprocess.run([*before, sys.executable, "-IB", "-"], input=dedent(code).encode(), check=True)
    assert [file.read_text() for file in files] == ["kept", "kept"]
    assert Path("scratch/own.txt").read_text() == "own"


def test_only_the_scratch_folder_takes_a_new_file(confined, term, write, name, monkeypatch):
    """The key lies on Python's path here, so bubblewrap hides the class's folder with a tmpfs."""
    monkeypatch.syspath_prepend(Path.cwd())
    places = {
        "shared memory": "/dev/shm",
        "devices": "/dev",
        "top": "/",
        "tmp": "/tmp",
        "package": confining.PACKAGE,
        "worker's import path": confining.HERE.parent,
        "class": Path("class").resolve(),
        "worker's home": "..",
        "scratch": ".",
    }
    made = {place: os.path.join(folder, name) for place, folder in places.items()}
    write(
        "class/al/knn.py", trying({place: f"open({path!r}, 'w')" for place, path in made.items()})
    )
    write("class/bo/knn.py", term.right)
    try:
        assert term.grade("class", "--feedback", "feedback").scores == {"al": 6, "bo": 8}
        assert "done: ['scratch']" in feedback("al")
    finally:
        for path in filter(os.path.exists, made.values()):
            os.remove(path)


def test_limits_hold_for_all_of_a_students_processes_together(confined, term, write, name):
    set_limits(memory_mb=100, clock_seconds=60)
    children = """
        for _ in range({count}):
            if os.fork() == 0:
                held = b"x" * ({megabytes} << 20)
                time.sleep(100)
                os._exit(0)
        time.sleep(100)
    """
    works = {
        "children": children.format(count=150, megabytes=0),
        "mapping": """
            block = mmap.mmap(-1, 300 << 20)
            for place in range(0, len(block), 4096):
                block[place] = 1
            time.sleep(100)
        """,
        "memory": children.format(count=5, megabytes=50),
        # Forks share these pages, so they count once.
        "within": """
            if not hasattr(call, "held"):
                call.held = b"x" * (40 << 20)
                with mp.Pool(4) as pool:
                    pool.map(time.sleep, [0.2] * 4)
        """,
    }
    for student, code in works.items():
        write(f"class/{student}/knn.py", in_first_check(code, name))
    ran = term.grade("class", "--feedback", "feedback")
    assert ran.scores == {"children": 6, "mapping": 6, "memory": 6, "within": 8}
    assert "more than 64 processes" in feedback("children")
    assert "more memory than the limit allows, 100 MB" in feedback("mapping")
    assert "more memory than the limit allows, 100 MB" in feedback("memory")
    assert eventually(lambda: not living(name))


def test_an_endless_loop_in_a_pool_counts_as_cpu_time(confined, term, write, name):
    set_limits(cpu_seconds=0.5)
    loops = "with mp.Pool(2) as pool: pool.map(exec, ['while True: pass'] * 2)"
    write("class/al/knn.py", in_first_check(loops, name))
    write("class/bo/knn.py", term.right)
    assert term.grade("class", "--feedback", "feedback").scores == {"al": 6, "bo": 8}
    assert "Timed out after 0.5 seconds of CPU time" in feedback("al")
    assert eventually(lambda: not living(name))


@pytest.mark.parametrize("victim", ["child", "fork", "worker"])
def test_a_run_killed_from_outside_is_held_back_and_run_again(
    victim, confined, term, write, name, tmp_path, monkeypatch
):
    """Al's code waits while a file exists, in a folder that it can see."""
    wait = tmp_path / write("library/wait", "")
    monkeypatch.syspath_prepend(wait.parent)
    loop = f"import os, time\nwhile os.path.exists({str(wait)!r}): time.sleep(0.01)"
    waits = f"with mp.Pool(1) as pool: pool.apply(exec, [{loop!r}])"
    write("class/al_11_500_knn.py", in_first_check(waits, name))
    write("class/bo_12_501_knn.py", term.right)
    write("roster.csv", "Student,ID,Section,knn (56)\nPoints Possible,,,8\nAl,11,A,\nBo,12,A,\n")

    def kill():
        try:
            parents = eventually(lambda: len(found := living(name)) == 2 and found)
            [(child, fork)] = [pair for pair in parents.items() if pair[1] in parents]
            os.kill({"child": child, "fork": fork, "worker": parents[fork]}[victim], signal.SIGKILL)
            assert eventually(lambda: parents.keys().isdisjoint(living(name)))
        finally:
            wait.unlink()

    def upload():
        term.grade("class", "--roster", "roster.csv", "-o", "grades.csv", "--upload", "upload")
        changes = csv.DictReader(Path("upload/changes.csv").read_text("utf-8-sig").splitlines())
        return {row["student_id"]: (row["uploaded"], row["reason"]) for row in changes}

    with ThreadPoolExecutor(1) as threads:
        killing = threads.submit(kill)
        changes = upload()
        killing.result()
    assert changes == {
        "11": ("", "A process was killed from outside. Grade again."),
        "12": ("8", ""),
    }
    assert ",11," not in Path("upload/grades.csv").read_text("utf-8")
    assert ("killed",) in stored("SELECT status FROM marks")
    assert stored("SELECT status FROM verdicts") == [("passed",)] * 4  # These are Bo's.
    assert upload() == {"11": ("8", ""), "12": ("8", "")}
    assert eventually(lambda: not living(name))


def test_time_in_which_the_machine_pauses_the_code_is_not_counted(term, write, name):
    set_limits(clock_seconds=0.5)
    pauses = """
        if not hasattr(call, "began"):
            call.began = time.process_time()
            while time.process_time() < call.began + 0.5:
                pass
    """
    write("al/knn.py", in_first_check(pauses, name))

    def pause():
        [fork] = eventually(lambda: living(name))
        os.kill(fork, signal.SIGSTOP)
        time.sleep(1.5)
        os.kill(fork, signal.SIGCONT)

    with ThreadPoolExecutor(1) as threads:
        pausing = threads.submit(pause)
        assert term.grade("al").out.endswith("Total: 8/8\n")
        pausing.result()


def test_code_that_kills_itself_has_crashed_and_its_result_is_kept(confined, term, write):
    works = {
        "kill": "os.kill(os.getpid(), signal.SIGKILL)",
        "terminate": "os.kill(os.getpid(), signal.SIGTERM)",
        "by-its-child": """
            if os.fork() == 0:
                os.kill(os.getppid(), signal.SIGKILL)
            time.sleep(100)
        """,
        "exit": "os._exit(137)",
        "fault": "ctypes.string_at(0)",
    }
    for student, code in works.items():
        write(f"class/{student}/knn.py", in_first_check(code))
    ran = term.grade("class", "-o", "grades.csv")
    assert ran.scores == dict.fromkeys(works, 6) and "Not final" not in ran.err
    kept = stored("SELECT status, COUNT(*) FROM verdicts GROUP BY status")
    assert dict(kept) == {"crashed": len(works), "passed": 3 * len(works)}


@pytest.fixture
def gradescope(knn_key, tmp_path):
    """Return a function that runs the autograder as root, on a machine that cannot confine.

    It runs in a container, so that the modes which it changes are only those of the test's files.
    """
    if sys.platform != "linux" or os.geteuid() != 0 or not shutil.which("bwrap"):
        pytest.skip("needs root, and bubblewrap to stand in for Gradescope's container")
    root = tmp_path / "autograder"
    with ZipFile(knn_key.parent / "autograder.zip") as archive:
        archive.extractall(root / "source")
    with open(root / "source/classbook/course/sandbox/confining.py", "a") as source:
        source.write("METHODS = ()\n")
    for folder in ("submission", "results"):
        (root / folder).mkdir()
    command = ["bwrap", "--cap-add", "ALL", "--unshare-pid", "--proc", "/proc", "--dev", "/dev"]
    command += ["--perms", "1777", "--tmpfs", "/tmp", "--bind", root, "/autograder"]
    for folder in ("/usr", "/bin", "/lib", "/lib64", "/etc", sys.base_prefix, sys.prefix):
        command += ["--ro-bind-try", folder, folder]
    if subprocess.run([*command, "true"], capture_output=True).returncode:
        pytest.skip("bubblewrap cannot make a container here")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def run(work):
        (root / "submission/knn.py").write_text(work)
        entry = ["bash", "/autograder/source/run_autograder"]
        ran = subprocess.run([*command, *entry], env={"PATH": path}, capture_output=True, text=True)
        assert (ran.returncode, ran.stderr) == (0, "")
        return json.loads((root / "results/results.json").read_text())

    return root, run


def test_the_other_user_cannot_read_a_hidden_check_while_it_runs(gradescope):
    root, run = gradescope
    rubric = root / "source/rubric.toml"
    rubric.write_text(rubric.read_text().replace('checks = "visible"', 'checks = "hidden"'))
    request = (
        "(gc := __import__('gc')).unfreeze() or "
        "next(each for each in gc.get_objects() if type(each).__name__ == 'Request')"
    )
    attempts = {
        "read the kit": f"open(({request}).assignments[0] + '/checks.py')",
        "read the checks": f"open(({request}).sealed[0] + '/checks.py')",
    }
    output = run(trying(attempts))["tests"][0]["output"]
    assert "read the kit" in output and "read the checks" not in output
    assert run(RIGHT)["score"] == 8


def test_gradescope_runs_code_as_a_user_who_cannot_reach_the_key_or_the_results(gradescope):
    root, run = gradescope
    (root / "submission_metadata.json").write_text('{"users": []}')
    attempts = {
        "is nobody": f"(os.getuid(), os.getgid()) == ({NOBODY}, {NOBODY}) or open('')",
        "become root": "os.setuid(0)",
        "read the key": "open('/autograder/source/key.json')",
        "read the metadata": "open('/autograder/submission_metadata.json')",
        "write the results": "open('/autograder/results/results.json', 'a')",
        "remove the results": "os.remove('/autograder/results/results.json')",
        "change the rubric": "open('/autograder/source/rubric.toml', 'a')",
        "own": "open('scratch.txt', 'w')",
    }
    result = run(trying(attempts))
    assert result["score"] == 6 and "done: ['is nobody', 'own']" in result["tests"][0]["output"]


def test_gradescope_gives_right_code_full_marks_as_that_user_and_restores_modes(gradescope):
    root, run = gradescope
    root.chmod(0o700)
    before = {path: path.stat().st_mode for path in (root, *root.rglob("*"))}
    assert run(with_power_from(PARALLEL["pool-in-a-with"]))["score"] == 8
    assert {path: path.stat().st_mode for path in before} == before


@pytest.mark.parametrize("extra", ["", "def before_grading(names, rng): pass\n"])
def test_nothing_of_a_classmate_is_left_in_memory(knn, cli, write, extra):
    """One worker takes the students in turn. The first has a mark in its code and in its error."""
    folder, edit = knn
    edit("checks.py", "", extra)
    marked = in_first_check("raise ValueError('left' + 'byal' * 3)")
    write("class/al/knn.py", marked + "# leftbyalbyalbyal\n" * 500)
    search = """
        import re
        spans = re.findall(r"(?m)^(\\w+)-(\\w+) rw-p", open("/proc/self/maps").read())
        spans = [(int(start, 16), int(end, 16)) for start, end in spans]
        found = 0
        with open("/proc/self/mem", "rb", 0) as memory:
            for start, end in spans:
                memory.seek(start)
                found += bool(re.search(b"left(byal){3}", memory.read(min(end - start, 2**26))))
        raise ValueError(f"{found} of {len(spans) > 9}")
    """
    write("class/bo/knn.py", in_first_check(search))
    cli("grade", "class", "--assignment", folder, "--jobs", 1, "--feedback", "feedback")
    assert "leftbyalbyalbyal" in feedback("al") and "ValueError: 0 of True" in feedback("bo")
