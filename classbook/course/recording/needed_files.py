"""Finding which data files the checks need, by running them on the solution without each."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from classbook.course.assignment.data_files import Doubt, list_files
from classbook.course.assignment.hidden_data import withheld_files
from classbook.course.assignment.source import NAME, Source
from classbook.course.checking.declaring import Check
from classbook.course.checking.results import judged
from classbook.course.checking.running import Order
from classbook.course.recording.trials import Verdicts, run_trials, trial
from classbook.course.sandbox.jobs import Job
from classbook.errors import InputError

# Each file that is left out alone costs a run of all the checks.
MAX_FILES_ONE_BY_ONE = 50


def opened_files(source: Source, order: Order, recordings: dict) -> list[str]:
    """Return the data files that the solution opens, though only the checks name them.

    A file whose path a check passes to the code must be given to that code. One that only the check
    reads, such as its labels, must not. To tell them apart, each is left out in turn. Very many
    files that differ only in a number, as images may, are left out together.
    """
    every = [*source.assignment.checks, *source.assignment.pictures]
    by_pattern = defaultdict(list)
    # If every check were hidden, the withheld files would be those that only checks name.
    for name in withheld_files(source.assignment, hidden=every):
        by_pattern[re.sub("[0-9]+", "0", name)].append(name)
    families = []
    for names in by_pattern.values():
        families += [names] if len(names) > MAX_FILES_ONE_BY_ONE else [[name] for name in names]
    # A check that runs in a process of its own keeps every file, so only the solution can miss one.
    apart = [check for check in every if check.name not in recordings["inside"]]
    return _needed(source, trial(source, (), apart, order), families, recordings)


def require_no_doubt(source: Source, seed: int) -> None:
    """Ask the instructor about each file that students would get, and that may be an output.

    The assignment's recordings must be those of `seed`.
    """
    assignment = source.assignment
    every = [*assignment.checks, *assignment.pictures]
    unpublished = withheld_files(assignment, [check for check in every if check.hidden])
    doubts = {name: why for name, why in source.data.doubts.items() if name not in unpublished}
    to_try = [[name] for name, why in doubts.items() if why.is_settled_by_need]
    if len(to_try) <= MAX_FILES_ONE_BY_ONE:
        # In the solution's own process, a check misses a file that is left out, as the code does.
        # A hidden check's need is no reason to publish a file.
        shown = [check for check in every if not check.hidden]
        names = [check.name for check in shown]
        job = trial(source, (), shown, Order(seed, is_solution=True), inside=names)
        for name in _needed(source, job, to_try, assignment.recordings):
            del doubts[name]
    if doubts:
        raise InputError(_question(source, doubts))


def on_missing_files(source: Source) -> str:
    """Return a hint for a solution that failed, perhaps for want of a file that stayed back."""
    hint = ""
    if source.data.withheld:
        hint += (
            f" It ran without {list_files(source.data.withheld)}, which look private or are its "
            f"output. To hand out such a file, list its path in `hand_out` in {NAME}."
        )
    if source.data.kept_back:
        hint += (
            " It ran without the files in `keep_back`. Do not list one that a hidden check reads, "
            "as that stays back anyway."
        )
    return hint


def _needed(source: Source, job: Job, families: Sequence[list[str]], recordings: dict) -> list[str]:
    """Return the files of each family without which a check fails that passes with them all."""
    if not families:
        return []
    outcomes = run_trials([replace(job, left_out=names) for names in ([], *families)])
    with_all, *without_each = (_passed(source, verdicts, recordings) for verdicts in outcomes)
    needed = []
    for names, passed in zip(families, without_each, strict=True):
        if with_all - passed:
            needed += names
    return needed


def _passed(source: Source, verdicts: Verdicts, recordings: dict) -> set[Check]:
    # A picture has no recorded results, and only has to be drawn.
    of_checks = {each: verdicts[each] for each in source.assignment.checks if each in verdicts}
    final = verdicts | judged(of_checks, recordings)
    return {check for check, verdict in final.items() if verdict.passed}


def _question(source: Source, doubts: dict[str, Doubt]) -> str:
    lines = ["Should students get these files? Any of them could hold your solution's results."]
    for doubt in Doubt:
        if names := [name for name, why in doubts.items() if why is doubt]:
            lines.append(f"  {doubt.value}: {list_files(names)}")
    lines.append(
        f"At the top of {source.folder / NAME}, list each in `hand_out = [...]` or in "
        '`keep_back = [...]`. You may list a folder, or a pattern such as "data/*.png".'
    )
    return "\n".join(lines)
