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
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

from classbook.course.assignment.edits import Edit
from classbook.course.assignment.hidden_data import withheld_files
from classbook.course.assignment.source import Source
from classbook.course.checking.declaring import Check, module_file, module_name
from classbook.course.checking.helper_modules import helpers
from classbook.course.checking.results import is_property, judged
from classbook.course.checking.running import Order
from classbook.course.recording.steps import record_steps_and_pictures
from classbook.course.recording.trials import Verdicts, require_right, run_trials, trial
from classbook.course.sandbox.jobs import Job, Outcome
from classbook.course.sandbox.pool import Run, keeping_workers

# If more than this many files differ only in a number, as images may, they are left out together.
MAX_FILES_ONE_BY_ONE = 50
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
    recordings["opened"] = _opened_files(source, order, recordings)
    return recordings | record_steps_and_pictures(source, seed, recordings)


def _needing_inside(source: Source, checks: list[Check], order: Order) -> list[str]:
    """Return the names of the checks that work only in the solution's own process.

    Such a check may patch a library, or compute with a tensor. It is found by running each check
    both ways. Its results can still be judged outside that process, unless it has only assertions.
    """
    names = [check.name for check in checks]
    jobs = [trial(source, (), checks, order, inside=names), trial(source, (), checks, order)]
    in_one, in_two = run_trials(jobs, procedure=partial(_run_solution, source))
    require_right(source, in_one, "fails on the solution." + _on_withheld_files(source))
    recordings = _packed(source, checks, [((), in_one)])
    differing = {c: v for c, v in judged(in_two, recordings).items() if not v.passed}
    properties = {c: v for c, v in differing.items() if is_property(in_one[c].results)}
    require_right(source, properties, NEEDS_ONE_PROCESS)
    return [check.name for check in differing]


def _on_withheld_files(source: Source) -> str:
    """The solution may have failed for want of a file that looked private."""
    if not source.withheld:
        return ""
    return (
        f" It ran without {', '.join(source.withheld)}, which look private or may be its output. "
        "To hand out such a file, write its path as a string in checks.py."
    )


def _opened_files(source: Source, order: Order, recordings: dict) -> list[str]:
    """Return the data files that the solution opens, though only the checks name them.

    A file whose path a check passes to the code must be given to that code. One that only the check
    reads, such as its labels, must not. To tell them apart, each is left out in turn.
    """
    every = [*source.assignment.checks, *source.assignment.pictures]
    by_pattern = defaultdict(list)
    for name in withheld_files(source.assignment, every):
        by_pattern[re.sub("[0-9]+", "0", name)].append(name)
    families = []
    for names in by_pattern.values():
        families += [names] if len(names) > MAX_FILES_ONE_BY_ONE else [[name] for name in names]
    sealable = [check for check in every if check.name not in recordings["inside"]]
    whole = trial(source, (), sealable, order)
    outcomes = run_trials([replace(whole, left_out=names) for names in families])
    opened = []
    for names, verdicts in zip(families, outcomes, strict=True):
        # A picture has no recorded results, and only has to be drawn.
        of_checks = {each: verdicts[each] for each in source.assignment.checks if each in verdicts}
        final = verdicts | judged(of_checks, recordings)
        if not all(verdict.passed for verdict in final.values()):
            opened += names
    return opened


def _run_solution(source: Source, run: Run, job: Job) -> Outcome:
    """A file that the solution writes holds its answers, so it must not be among the given ones."""
    outcome = run(job)
    if names := outcome.overwritten:
        raise source.fault(
            f"the solution writes {', '.join(names)}, which would be handed out with its answers "
            "in it. Take that out of the folder, or have the solution write under another name."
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
