"""The recordings: the checks' results on the solution, on its mistakes and on their pairs.

They are a dict, with these keys:
- "results" has the distinct results, each stored once. A result has one value for each run.
- "modules" has, for each module, an entry for the solution, then one for each mistake and each
  pair. An entry has the mistakes' advice and each check's place in "results", as in
  [["The root is missing."], {"model: measures distances": 3}].
- "uses" has, for each module, the others that it imports.
- "inside" names the checks that must run in the student's process, and not in the checker's.
- "opened" names the files that the code needs, even if the kit keeps them back.

`steps.py` adds "steps" and "pictures".
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

from classbook.course.assignment.edits import Edit
from classbook.course.assignment.source import Source
from classbook.course.checking.declaring import Check, module_file, module_name
from classbook.course.checking.helper_modules import helpers
from classbook.course.checking.results import is_property, judged
from classbook.course.checking.running import Order
from classbook.course.recording.needed_files import on_missing_files, opened_files
from classbook.course.recording.steps import record_steps_and_pictures
from classbook.course.recording.trials import Verdicts, require_right, run_trials, trial
from classbook.course.sandbox.jobs import Job, Outcome
from classbook.course.sandbox.pool import Run, keeping_workers

NEEDS_ONE_PROCESS = (
    "needs to run in the student's process, where their code could fake its verdict. Have it "
    "return its values, or fetch them by a function marked `@inside`. From another process:"
)


@keeping_workers()
def record(source: Source, seed: int) -> dict:
    """Return the recordings for a seed. Refuse a solution that fails, or is not repeatable."""
    checks = [check for check in source.assignment.checks if not check.once]
    order = Order(seed)
    inside = _needing_inside(source, checks, replace(order, is_solution=True))

    def run(versions: Sequence[tuple[Edit, ...]], hash_seed: int) -> list[Verdicts]:
        return run_trials(
            [trial(source, edits, checks, order, inside) for edits in versions], hash_seed
        )

    mistakes = [(edit,) for edit in source.mistakes]
    solution, *singles = run([(), *mistakes], hash_seed=0)
    # A mistake that never ends would hide any other, and each such pair costs the whole limit.
    terminating = [e for e, own in zip(source.mistakes, singles, strict=True) if _ends(own)]
    pairs = [(a, b) for a, b in combinations(terminating, 2) if not a.overlaps(b)]
    # The second run is in new processes, in which sets of texts have another order.
    again, *doubles = run([(), *pairs], hash_seed=1)
    outcomes = zip([(), *mistakes, *pairs], [solution, *singles, *doubles], strict=True)
    recordings = _packed(source, checks, list(outcomes)) | {"inside": inside}
    fault = "is not repeatable: a second run differs. Take all that is random from `rng`."
    require_right(source, judged(again, recordings), fault)
    recordings["opened"] = opened_files(source, order, recordings)
    return recordings | record_steps_and_pictures(source, seed, recordings)


def _needing_inside(source: Source, checks: list[Check], order: Order) -> list[str]:
    """Return the names of the checks that work only in the solution's own process.

    Such a check may patch a library, or compute with a tensor. It is found by running each check
    both ways. Its results can still be judged outside that process, unless it has only assertions.
    """
    names = [check.name for check in checks]
    jobs = [trial(source, (), checks, order, inside=names), trial(source, (), checks, order)]
    in_one, in_two = run_trials(jobs, procedure=partial(_run_solution, source))
    require_right(source, in_one, "fails on the solution." + on_missing_files(source))
    recordings = _packed(source, checks, [((), in_one)])
    differing = {c: v for c, v in judged(in_two, recordings).items() if not v.passed}
    properties = {c: v for c, v in differing.items() if is_property(in_one[c].results)}
    require_right(source, properties, NEEDS_ONE_PROCESS)
    return [check.name for check in differing]


def _run_solution(source: Source, run: Run, job: Job) -> Outcome:
    """A file that the solution writes holds its answers, so it must not be among the given ones."""
    outcome = run(job)
    if names := outcome.overwritten:
        raise source.fault(
            f"the solution writes {', '.join(names)}, which would be handed out with its answers "
            "in it. List that in `keep_back`, or have the solution write under another name."
        )
    return outcome


def _packed(
    source: Source, checks: list[Check], outcomes: list[tuple[tuple[Edit, ...], Verdicts]]
) -> dict:
    """Results that are the same are kept once."""
    modules: dict[str, list] = {check.module: [] for check in checks}
    places: dict[str, int] = {}
    for edits, verdicts in outcomes:
        causes = list(dict.fromkeys(edit.advice for edit in edits))
        for module, recorded in modules.items():
            own = {c.name: json.dumps(v.results) for c, v in verdicts.items() if c.module == module}
            if own:
                found = {name: places.setdefault(own[name], len(places)) for name in own}
                recorded.append([causes, found])
    uses = {m: list(map(module_name, helpers([module_file(m)], source.solution))) for m in modules}
    return {"modules": modules, "uses": uses, "results": list(map(json.loads, places))}


def _ends(verdicts: Verdicts) -> bool:
    """Say whether every check passed or gave results. One that timed out has done neither."""
    return all(verdict.results or verdict.passed for verdict in verdicts.values())
