"""Recording what an assignment's checks give on its solution, its mistakes and their pairs."""

import json
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

from joblib import cpu_count

from classbook.course.assignment.course import KEYLESS_SEED, Course
from classbook.course.assignment.key import Key
from classbook.course.assignment.requirements import require_installed
from classbook.course.assignment.rubric import BOTH, LIMITS, load_rubric
from classbook.course.assignment.source import Edit, Source, sources
from classbook.course.checking.declaring import Check
from classbook.course.checking.modules import helpers
from classbook.course.checking.results import judged
from classbook.course.checking.verdicts import Verdict
from classbook.course.sandbox.jobs import Job
from classbook.course.sandbox.pool import run_jobs
from classbook.errors import InputError
from classbook.progress import progress

Trial = tuple[dict[str, bytes], Sequence[Check]]  # files, and the checks to run on them


def open_course(key: Key | None, folder: Path | None, named: str | None = None) -> Course:
    """Return what to grade by. `folder` may hold a rubric, and `named` is from --assignment.

    An assignment that is named by its folder, or that the key lacks, is recorded now.
    """
    held = {each.name: each for each in key.assignments} if key else {}
    is_folder = named is not None and Path(named, "assignment.toml").exists()
    asked = sources(named) if named and (is_folder or named not in held) else []
    # Keys of formats 1 and 2 hold no checks, and were made for the shipped pair.
    shipped = sources(BOTH) if not held and (key or not named) else []
    for source in shipped + asked:
        if is_folder or source.name not in held:
            source.assignment.recordings = record(source, key.seed if key else KEYLESS_SEED)
            replaced = [n for n, a in held.items() if a.modules.keys() & source.modules.keys()]
            held = {name: each for name, each in held.items() if name not in replaced}
            held[source.name] = source.assignment
    assignments = list(held.values())
    require_installed(assignments)
    rubric = load_rubric(folder, assignments, bool(key and key.sheets))
    names = [source.name for source in asked] or ([named] if named else [])
    return Course(assignments, rubric, key, names)


def tried(
    source: Source, trials: Sequence[Trial], seed: int, hash_seed: int = 0, hasty: bool = False
) -> list[dict[Check, Verdict]]:
    """Return what the checks give on each trial's files, run as a submission is."""
    jobs = [Job([source.assignment], *trial, LIMITS, seed, hasty) for trial in trials]
    finished = run_jobs(jobs, cpu_count(), hash_seed)
    outcomes = dict(progress(finished, "running the checks", len(jobs)))
    if any(outcome.was_killed for outcome in outcomes.values()):
        raise InputError(
            "A process was killed from outside, perhaps for lack of memory. Try again."
        )
    return [
        {check: outcomes[place].verdicts[check.name] for check in job.checks}
        for place, job in enumerate(jobs)
    ]


def require_right(source: Source, verdicts: dict[Check, Verdict], fault: str) -> None:
    for check, verdict in verdicts.items():
        if not verdict.passed:
            raise source.fault(f'{check.where}: "{check.title}" {fault}\n{verdict.output}')


def record(source: Source, seed: int) -> dict:
    """Return the recordings that `judged` reads. Results that are the same are kept once."""
    checks = [check for check in source.assignment.checks if not check.once]
    modules: dict[str, list] = {check.module: [] for check in checks}
    places: dict[str, int] = {}

    def run(variants: list[tuple[Edit, ...]], hash_seed: int) -> list[dict[Check, Verdict]]:
        trials = [(source.edited(*edits), _met(source, checks, edits)) for edits in variants]
        outcomes = tried(source, trials, seed, hash_seed)
        for edits, verdicts in zip(variants, outcomes, strict=True):
            for module, recorded in modules.items():
                own = {
                    c.name: json.dumps(v.results) for c, v in verdicts.items() if c.module == module
                }
                if own and (edits or not recorded):
                    causes = list(dict.fromkeys(edit.advice for edit in edits))
                    found = {name: places.setdefault(own[name], len(places)) for name in own}
                    recorded.append([causes, found])
        return outcomes

    solution, *singles = run([(), *((edit,) for edit in source.mistakes)], 0)
    require_right(source, solution, "fails on the solution.")
    # A mistake that never ends would hide any other, and each such pair costs the whole limit.
    ending = [e for e, own in zip(source.mistakes, singles, strict=True) if _ends(own)]
    pairs = [(a, b) for a, b in combinations(ending, 2) if _are_apart(a, b)]
    again, *_ = run([(), *pairs], 1)  # in new processes, where sets have another order too
    uses = {m: [file[:-3] for file in helpers([f"{m}.py"], source.solution)] for m in modules}
    recordings = {"modules": modules, "uses": uses, "results": list(map(json.loads, places))}
    fault = "is not repeatable: a second run differs. Take all that is random from `rng`."
    require_right(source, judged(again, recordings), fault)
    return recordings


def _met(source: Source, checks: list[Check], edits: tuple[Edit, ...]) -> list[Check]:
    return [check for check in checks if all(source.runs(check.module, edit) for edit in edits)]


def _ends(verdicts: dict[Check, Verdict]) -> bool:
    return all(verdict.results or verdict.passed for verdict in verdicts.values())


def _are_apart(first: Edit, second: Edit) -> bool:
    return first.file != second.file or first.end <= second.start or second.end <= first.start
