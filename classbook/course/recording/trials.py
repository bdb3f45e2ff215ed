"""Running an assignment's checks on versions of its solution, as on a submission."""

from collections.abc import Sequence

from joblib import cpu_count

from classbook.course.assignment.edits import Edit
from classbook.course.assignment.rubric import LIMITS
from classbook.course.assignment.source import Source
from classbook.course.checking.declaring import Check
from classbook.course.checking.running import Order
from classbook.course.checking.verdicts import Verdict
from classbook.course.sandbox.jobs import Job
from classbook.course.sandbox.pool import Procedure, run_jobs
from classbook.errors import InputError
from classbook.progress import progress

Verdicts = dict[Check, Verdict]


def trial(
    source: Source,
    edits: Sequence[Edit],
    checks: Sequence[Check],
    order: Order,
    inside: Sequence[str] = (),
) -> Job:
    """Return a job for the solution with these edits.

    It has only the checks whose module is, or imports, every one of the edited files.
    """
    met = [check for check in checks if all(source.runs(check.module, edit) for edit in edits)]
    return Job([source.assignment], source.edited(*edits), met, LIMITS, order, inside)


def run_trials(
    jobs: Sequence[Job], hash_seed: int = 0, procedure: Procedure = lambda run, job: run(job)
) -> list[Verdicts]:
    """Run the jobs, and return each one's verdicts by check."""
    places = [place for place, job in enumerate(jobs) if job.checks]
    finished = run_jobs([jobs[p] for p in places], cpu_count(), hash_seed, procedure=procedure)
    outcomes = {
        places[n]: each for n, each in progress(finished, "running the checks", len(places))
    }
    if any(outcome.was_killed for outcome in outcomes.values()):
        raise InputError(
            "A process was killed from outside, perhaps for lack of memory. Try again."
        )
    return [
        {check: outcomes[place].verdicts[check.name] for check in job.checks}
        for place, job in enumerate(jobs)
    ]


def require_right(source: Source, verdicts: Verdicts, fault: str) -> None:
    """Refuse the assignment if any of these verdicts is a failure. `fault` says what that means."""
    for check, verdict in verdicts.items():
        if not verdict.passed:
            told = verdict.output + ("" if verdict.error in verdict.output else verdict.error)
            raise source.fault(f'{check.where}: "{check.title}" {fault}\n{told}')
