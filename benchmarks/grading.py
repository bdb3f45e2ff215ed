"""The figures on grading in docs/: `python benchmarks/grading.py [PART...]`.

right    every right solution of the corpus, on several seeds
wrong    every wrong one that was written out
students every file that was written as a student would, most with two mistakes
mutants  a seeded sample of the plain solutions' mutants (`all-mutants` takes every one)
class    a Canvas download of 200 students, through the command. With `--peer CHECKOUT`, the
         classbook in that checkout grades the same modules too, by a key of its own.
"""

import argparse
import csv
import difflib
import json
import os
import random
import resource
import runpy
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from joblib import cpu_count

from classbook.course.assignment.rubric import LIMITS
from classbook.course.assignment.source import sources as open_sources
from classbook.course.checking.declaring import Check
from classbook.course.checking.failures import causes_in
from classbook.course.checking.published import Assignment
from classbook.course.checking.verdicts import Status, Verdict
from classbook.course.examining import examine, job_for
from classbook.course.recording.results import record
from classbook.course.recording.trials import run_trials

ASSIGNMENTS = [source.assignment for source in open_sources("both")]
CORPUS = Path(__file__).parents[1] / "tests" / "course" / "corpus"
FAULTY = ("students", "labelled", "blind")  # The other folders hold right solutions.
RIGHT = [path for path in sorted(CORPUS.glob("*/*.py")) if path.parent.name not in FAULTY]
CLASSMATES = runpy.run_path(str(CORPUS / "classmates.py"))["CLASSMATES"]
MISTAKES = runpy.run_path(str(CORPUS / "mistakes.py"))["MISTAKES"]
SEED = 2026
RIGHT_SEEDS = 3
MUTANTS_A_FILE = 25
STUDENTS = 200


@cache
def recorded(seed: int) -> list[Assignment]:
    own = open_sources("both")
    for source in own:
        source.assignment.recordings = record(source, seed)
    return [source.assignment for source in own]


def verdicts_on(modules: list[tuple[str, str]], seed: int = SEED) -> list[dict[Check, Verdict]]:
    """Return, for each module's name and source, the verdict of each check that it fails."""
    assignments = recorded(seed)
    jobs = []
    for name, source in modules:
        checks = [c for each in assignments for c in each.checks if c.module == name]
        checks = [c for c in checks if not c.only_without_key or name == "bestClassifier"]
        jobs.append(job_for(assignments, {f"{name}.py": source.encode()}, checks, LIMITS, seed))
    every = run_trials(jobs, procedure=examine)
    return [{c: v for c, v in own.items() if v.status is not Status.PASSED} for own in every]


def graded(modules: list[tuple[str, str]], seed: int = SEED) -> list[dict[str, str]]:
    """Return the output of each failed check, by the name of its function."""
    every = verdicts_on(modules, seed)
    return [{check.test.__name__: v.output for check, v in own.items()} for own in every]


def diagnoses(failures: dict[str, str]) -> set[str]:
    return set(causes_in("\n".join(failures.values())))


def right() -> None:
    modules = [(path.stem, path.read_text()) for path in RIGHT]
    by_seed = [graded(modules, SEED + i) for i in range(RIGHT_SEEDS)]
    losers = [(path, own) for path, *own in zip(RIGHT, *by_seed, strict=True) if any(own)]
    print(f"right: {len(RIGHT) - len(losers)} of {len(RIGHT)} at full marks on {RIGHT_SEEDS} seeds")
    for path, failures in losers:
        print(f"  {path}: {failures}")


def wrong() -> None:
    tally = Counter[str]()
    results = graded([(Path(each.file).stem, each.source) for each in MISTAKES])
    for each, failures in zip(MISTAKES, results, strict=True):
        named = diagnoses(failures)
        outcome = (
            "withheld" if not named else "right" if all(map(each.explains, named)) else "wrong"
        )
        tally.update([f"diagnosis {outcome}"], lose_points=bool(failures))
        tally.update(lose_only_what_they_break=each.allows(failures))
        if outcome == "wrong" or not each.allows(failures):
            print(f"  {each}: fails {list(failures)}, and is told {named}")
    print(f"wrong: {len(MISTAKES)} solutions; {dict(tally)}")


def students() -> None:
    tally = Counter[str]()
    results = graded([(each.module, each.path.read_text()) for each in CLASSMATES])
    for each, failures in zip(CLASSMATES, results, strict=True):
        causes = diagnoses(failures)
        named = each.named(causes)
        wrongly = each.wrongly_named(causes)
        tally.update(mistakes=len(each.kinds), named=len(named), wrongly=len(wrongly))
        tally.update(lose_points=bool(failures))
        if (missed := [kind for kind in each.kinds if kind not in named]) or wrongly:
            print(f"  {each.path.name}: not named {missed}; wrongly {wrongly}; fails {[*failures]}")
    print(f"students: {len(CLASSMATES)} files; {dict(tally)}")


def shows(mutant: list, mistake: list, plain: list) -> bool:
    """Say whether a mutant has a mistake's results wherever those are not the right ones."""
    rows = zip(mutant, mistake, plain, strict=False)
    return bool(mutant) and all(own == wrong for own, wrong, right in rows if wrong != right)


def mutants(most: int = MUTANTS_A_FILE) -> None:
    """A diagnosis is confirmed if the mutant shows the written-out mistake that has it."""
    from grading_mutants import EXPERIMENTS, behaviour
    from grading_mutants import mutants as every_mutant

    tally = Counter[str]()
    seen = cache(behaviour)
    for name in EXPERIMENTS:
        plain = (CORPUS / "plain" / f"{name}.py").read_text()
        sources = sorted(set(every_mutant(plain)))
        sources = random.Random(SEED).sample(sources, min(most, len(sources)))
        written = [each for each in MISTAKES if each.file == f"plain/{name}.py"]
        for source, failures in zip(sources, graded([(name, s) for s in sources]), strict=True):
            outcome = "caught, diagnosis withheld"
            if not failures:
                same = seen(name, source) == seen(name, plain)
                outcome = "pass, and give the same results" if same else "pass, but DIFFER"
            elif named := diagnoses(failures):
                alike = [e for e in written if any(map(e.explains, named))]
                alike = [
                    e for e in alike if shows(*(seen(name, s) for s in (source, e.source, plain)))
                ]
                confirmed = all(any(each.explains(text) for each in alike) for text in named)
                outcome = (
                    "caught, diagnosis right" if confirmed else "caught, diagnosis UNCONFIRMED"
                )
            tally[outcome] += 1
            if outcome.endswith(("DIFFER", "UNCONFIRMED")):
                lines = difflib.ndiff(plain.splitlines(), source.splitlines())
                changed = [line[2:].strip() for line in lines if line.startswith("+ ")]
                print(f"  {outcome}: {name}: {changed} {diagnoses(failures) or ''}", flush=True)
    print(f"mutants: {tally.total()}; {dict(tally)}")


def write_download(path: Path, labels: list[int]) -> None:
    """Each student has every file. A third of the modules hold a mistake."""
    rng = random.Random(SEED)
    with ZipFile(path, "w") as archive:
        for student in range(STUDENTS):
            for name in (name for each in ASSIGNMENTS for name in (*each.modules, *each.files)):
                if name.endswith(".dat"):
                    text = ", ".join(str(k if rng.random() < 0.93 else 1) for k in labels)
                elif rng.random() < 1 / 3:
                    text = rng.choice([e for e in MISTAKES if e.file.endswith(f"/{name}")]).source
                else:
                    text = rng.choice([path for path in RIGHT if path.name == name]).read_text()
                text += f"\n# {student}\n" * name.endswith(".py")  # so that no two are the same
                archive.writestr(f"student{student}_{1000 + student}_7_{name}", text)


def time_class(checkout: Path) -> float:
    """Print how long the classbook in a checkout takes over the class, and return the seconds."""
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        environment = os.environ | {
            "PYTHONPATH": str(checkout.resolve()),
            "XDG_CACHE_HOME": scratch,
        }

        def run(command: str) -> tuple[float, float]:
            start = time.perf_counter()
            cpu_before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            arguments = [sys.executable, "-m", "classbook", *command.split()]
            subprocess.run(arguments, cwd=folder, env=environment, check=True, capture_output=True)
            cpu_after = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            return time.perf_counter() - start, cpu_after - cpu_before

        run("handout kit")
        labels = json.loads((folder / "kit/key/key.json").read_bytes())["labels"]
        write_download(folder / "class.zip", labels)
        command = "grade class.zip --key kit -o grades.csv --feedback feedback --report class.pdf"
        clock, cpu = run(command)
        rows = list(csv.DictReader((folder / "grades.csv").read_text().splitlines()))
        mean = sum(float(row["score"]) for row in rows) / len(rows)
        print(f"class, by {checkout}: {len(rows)} students, with a mean of {mean:.2f}")
        print(f"  {clock:.0f} s on {cpu_count()} cores; CPU {cpu:.0f} s", flush=True)
        if (folder / "grades.csv.sqlite").exists():
            print(f"  again, from the store: {run(command)[0]:.0f} s")
    return clock


def whole_class(peer: Path | None) -> None:
    own = time_class(Path(__file__).parents[1])
    if peer:
        print(f"class: {own / time_class(peer):.2f} of the peer's time")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", default=["right", "wrong", "students", "mutants", "class"]
    )
    parser.add_argument("--peer", type=Path, metavar="CHECKOUT")
    args = parser.parse_args()
    parts: dict[str, Callable[[], None]] = {
        "right": right,
        "wrong": wrong,
        "students": students,
        "mutants": mutants,
        "all-mutants": partial(mutants, sys.maxsize),
        "class": partial(whole_class, args.peer),
    }
    for part in args.parts:
        parts[part]()


if __name__ == "__main__":
    main()
