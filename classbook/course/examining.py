"""Having work checked in the sandbox, and judging it by an assignment's recordings."""

from collections.abc import Sequence
from dataclasses import replace

from classbook.course.assignment.hiding import NEEDS_INSIDE
from classbook.course.checking.declaring import Check, Picture
from classbook.course.checking.examining import drawing_from, examined
from classbook.course.checking.experiments import earlier_versions
from classbook.course.checking.modules import ExpectedModule
from classbook.course.checking.notebooks import is_notebook
from classbook.course.checking.published import Assignment
from classbook.course.checking.running import Order
from classbook.course.checking.verdicts import Status, Verdict
from classbook.course.sandbox.jobs import Job, Outcome
from classbook.course.sandbox.pool import Run
from classbook.errors import InputError


def job_for(
    assignments: Sequence[Assignment],
    files: dict[str, bytes],
    checks: Sequence[Check],
    limits: dict[str, float],
    seed: int,
) -> Job:
    """Return a job that is run as the solution's recordings say."""
    job = Job(assignments, files, checks, limits, Order(seed))
    recordings = [each.recordings for each in job.checked]
    pictures = [item for each in recordings for item in each.get("pictures", {}).items()]
    job.order.digests = {name: drawing["digest"] for name, drawing in pictures}
    job.inside = [name for each in recordings for name in each.get("inside", [])]
    return job


def examine(run: Run, job: Job) -> Outcome:
    """Return the final verdicts and the drawings.

    If a check fails on a notebook, the version from before the student's experiments may count.
    """
    outcome = _examine_once(run, job)
    for assignment in job.checked:
        for file, module in assignment.modules.items():
            if is_notebook(job.files.get(file, b"")):
                _try_earlier_versions(run, job, file, module, outcome)
    return outcome


def _try_earlier_versions(
    run: Run, job: Job, file: str, module: ExpectedModule, outcome: Outcome
) -> None:
    """Change the `outcome` of each check that does better on an earlier version of a notebook."""

    def failing() -> list[Check]:
        own = [c for c in job.checks if c.file == file and not isinstance(c, Picture)]
        return [check for check in own if outcome.verdicts[check.name].status is Status.FAILED]

    if not failing():
        return
    for version in earlier_versions(job.files[file].decode(), module):
        if not (checks := failing()):
            return
        files = job.files | {file: version.script.encode()}
        verdicts = _examine_once(run, replace(job, files=files, checks=checks)).verdicts
        for name, verdict in verdicts.items():
            last = outcome.verdicts[name]
            # Steps may earn a share too, so right keys must beat those to be sure of a gain.
            is_better = verdict.passed or verdict.share > max(last.share, last.reached)
            # A killed run might have done better, so its verdict is kept to force a regrade.
            if is_better or verdict.status is Status.KILLED:
                outcome.verdicts[name] = verdict
            # A note must not tell how a hidden check has fared.
            is_shown = all(check.name != name for check in job.hidden)
            if is_better and is_shown and version.note not in outcome.notes:
                outcome.notes.append(version.note)


def _examine_once(run: Run, job: Job) -> Outcome:
    """Run the job's checks on its files as they are. A failed check is traced, for its steps."""
    first = _run_apart(run, job)
    outcome = Outcome(notes=first.notes)
    traced = dict(first.traced)

    def trace(wanted: dict[Check, list[int]]) -> dict[Check, Verdict]:
        if lacking := [check for check in wanted if check.name not in traced]:
            order = Order(job.order.seed, {check.name: wanted[check] for check in lacking})
            traced.update(_run_apart(run, replace(job, checks=lacking, order=order)).verdicts)
        return {check: traced[check.name] for check in wanted}

    for assignment in job.checked:
        ran = {c: first.verdicts[c.name] for c in assignment.checks if c in job.checks}
        outcome.verdicts |= {c.name: v for c, v in examined(assignment, ran, trace).items()}
    for picture in (each for each in job.checks if isinstance(each, Picture)):
        outcome.drawings[picture.name] = drawing_from(first.verdicts[picture.name])
    # Where a trace was killed from outside, the points for its steps are not known.
    outcome.verdicts |= {name: v for name, v in traced.items() if v.status is Status.KILLED}
    return outcome


def _run_apart(run: Run, job: Job) -> Outcome:
    """Run the code where nothing of the hidden checks is to be found, even while they check it.

    Code can put whatever it reads into an error, and can answer a check from that check's labels.
    """
    if not job.hidden:
        return run(job)
    shown = [check for check in job.checks if check not in job.hidden]
    hidden = [check for check in job.checks if check in job.hidden]
    outcome = Outcome()
    if shown and all(check.hidden for check in job.hidden):
        outcome = run(replace(job, assignments=job.public, checks=shown))
    elif shown:
        # To avoid penalising one mistake twice, a shown check may use the result of a check that
        # the rubric hides. Hiding must not change its mark, so the checker loads every check.
        outcome = _run_sealed(run, replace(job, checks=shown))
    if hidden:
        # For these alone, the code also gets the withheld files that the solution had to open.
        opened = [(each, n) for each in job.checked for n in each.recordings.get("opened", [])]
        files = job.files | {name: each.read(name) for each, name in opened}
        outcome.verdicts |= _run_sealed(run, replace(job, checks=hidden, files=files)).verdicts
    return outcome


def _run_sealed(run: Run, job: Job) -> Outcome:
    """Run checks with only the kit in the student's process, and all their code in the checker."""
    sealed = replace(job, assignments=job.public, sealed=job.assignments)
    outcome = run(sealed)
    verdicts = outcome.verdicts
    # An `@inside` function runs in the student's process, where its code can be read. So it is put
    # there only in a second run, of the checks that turned out to need one.
    if others := [c for c in job.checks if verdicts[c.name].status is Status.UNSEALABLE]:
        verdicts |= run(replace(sealed, assignments=job.with_inside, checks=others)).verdicts
    if stuck := [name for name, each in verdicts.items() if each.status is Status.UNSEALABLE]:
        raise InputError(f'"{stuck[0]}" cannot be hidden: {NEEDS_INSIDE}')
    return outcome
