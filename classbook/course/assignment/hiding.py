"""The students' copy of an assignment's checks, which holds nothing of the hidden ones.

Three things are taken out: the hidden checks' code (`cutting.py`), the data files that only they
name (`hidden_data.py`), and their recorded results. In grading, the student's process gets such a
copy too. A function marked `@inside` runs in that process, so `spared` can keep it there.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from classbook.course.assignment.cutting import without_checks
from classbook.course.assignment.given_away import SOLUTIONS_NAMES
from classbook.course.assignment.hidden_data import withheld_files
from classbook.course.assignment.key import packed, unpack
from classbook.course.checking.declaring import INSIDE, Check, InsideFunction, SealedCheck
from classbook.course.checking.examining import steps_key
from classbook.course.checking.published import FOR_PROBLEMS, SETTINGS, Assignment
from classbook.errors import InputError

RECORDINGS = "recordings.json"
NEEDS_INSIDE = (
    "it works only in the student's process, where their code could read it. Move the part that "
    "must run there into a function marked `@inside`."
)
SHARES_CODE = (
    "its function must stay in the kit, as a shown check or an `@inside` function needs it. Give "
    "it a function of its own, and have any decorator of yours use `functools.wraps`."
)


@dataclass
class PublicCopy:
    """The files for `checks/NAME/` of the kit, and the course's own files that are kept back."""

    files: dict[str, bytes]
    withheld: list[str]


def public_copy(
    assignment: Assignment,
    hidden: Sequence[Check],
    recordings: dict,
    spared: Sequence[InsideFunction] = (),
) -> PublicCopy:
    """Return the checks without the `hidden` ones, or refuse if one of those cannot be hidden.

    `recordings` are those of all the checks. The `spared` functions stay, with all that they use.
    """
    for check in hidden:
        # These whole checks work only in the student's process, unlike one with an @inside helper.
        if check.name in recordings.get("inside", []):
            raise InputError(f'"{check.name}" cannot be hidden: {NEEDS_INSIDE}')
    held = packed(assignment)
    cut = without_checks(assignment, held, hidden, spared)
    withheld = withheld_files(assignment, hidden, spared)
    given = [name for name in assignment.given if name not in withheld]
    files = cut.code | {name: held[name] for name in given}
    declared = [*assignment.checks, *assignment.pictures]
    shown = [check for check in declared if check not in hidden]
    settings = assignment.settings | {"given": given}
    settings.pop(SOLUTIONS_NAMES, None)
    settings.pop(FOR_PROBLEMS, None)
    if hidden:
        recordings = _recordings_of(shown, recordings)
    if hidden and assignment.steps:
        settings["steps"] = _steps_in(recordings, settings["steps"])
    files[SETTINGS] = json.dumps(settings).encode()
    files[RECORDINGS] = json.dumps(recordings).encode()
    if hidden:
        _require_same_data(assignment, files)
    return PublicCopy(files, withheld)


def public_assignment(
    assignment: Assignment, hidden: Sequence[Check], spared: Sequence[InsideFunction] = ()
) -> Assignment:
    """Return what a student's process may read in grading: the kit, less the recorded results.

    Each hidden check has a `SealedCheck` in its place.
    """
    if not hidden:
        return assignment
    files = public_copy(assignment, hidden, assignment.recordings, spared).files
    del files[RECORDINGS]
    settings = json.loads(files[SETTINGS]) | {"sealed": list(map(SealedCheck.facts_of, hidden))}
    return unpack(files | {SETTINGS: json.dumps(settings).encode()})


def with_inside_functions(assignment: Assignment, hidden: Sequence[Check]) -> Assignment:
    """Return the public assignment, with what the hidden checks run in the student's process.

    Those are the functions that @inside has added to the list INSIDE. This copy is used only to
    run again a hidden check that turns out to call one.
    """
    if assignment.runs_in_students_process:  # A key of format 3 runs all its checks there.
        return assignment
    return public_assignment(assignment, hidden, INSIDE)


def require_hideable(assignment: Assignment, hidden: Sequence[Check]) -> None:
    """Refuse to hide a check if students could still read it, or the data that it alone uses."""
    cut = without_checks(assignment, packed(assignment), hidden, INSIDE)
    if cut.shared:
        raise InputError(f'"{cut.shared[0].name}" cannot be hidden: {SHARES_CODE}')
    if cut.exposed:
        raise InputError(
            f"{cut.exposed[0]}: only a hidden check needs this, but it cannot be cut out: other "
            "code touches it, or it lies in a package. Move it into the check's function."
        )
    if cut.given_away:
        raise InputError(
            f"Students are given code that only a hidden check uses: {', '.join(cut.given_away)}. "
            "Move what is secret into checks.py. Put the `name` of whatever they may have in "
            "README.md, in backticks."
        )


def _require_same_data(assignment: Assignment, files: dict[str, bytes]) -> None:
    """Refuse a cut that changes what is left, as it does if hidden data shares a generator.

    Reading the code cannot show every such link. So the cut copy is imported, and compared.
    """
    advice = "Make the hidden checks' data inside their functions."
    copy = unpack(files)
    try:
        modules = copy.code
    except Exception as error:
        raise InputError(f"Without the hidden checks, the rest fail: {error}. {advice}") from None
    for file, module in modules.items():
        before = _data_in(assignment.code[file], assignment.folder)
        after = _data_in(module, copy.folder)
        if changed := [name for name in before.keys() & after if before[name] != after[name]]:
            raise InputError(
                f"Without the hidden checks, {min(changed)} in {file}.py differs. {advice}"
            )


def _data_in(module: ModuleType, folder: Path) -> dict[str, str]:
    """Return, as JSON, a module's numbers, texts and tables. Its other objects are left out."""
    found = {}
    own_globals = {name: value for name, value in vars(module).items() if not name.startswith("__")}
    for name, value in own_globals.items():
        # Whatever is neither JSON nor an array fails in one of these ways, and is passed over.
        with suppress(AttributeError, TypeError, ValueError, RecursionError):
            text = json.dumps(value, default=lambda table: table.__array__().tolist())
            found[name] = text.replace(str(folder), "")  # A path may lead into the copy's folder.
    return found


def _steps_in(recordings: dict, steps: list[dict]) -> list[dict]:
    """Return the steps, with the texts of those that these recordings lack made blank.

    Such a step cannot be removed, as the recordings refer to each step by its place in the list.
    """
    # A check has runs of each right version of the solution. A run lists (step, shape, numbers).
    runs = [run for versions in recordings["steps"].values() for each in versions for run in each]
    used = {step for run in runs for step, *_ in run}
    blank = dict.fromkeys(["module", "function", "variable", "title", "hint"], "")
    return [step if number in used else step | blank for number, step in enumerate(steps)]


def _recordings_of(shown: Sequence[Check], recordings: dict) -> dict:
    """Return the recordings of these checks and pictures alone.

    `recording/results.py` gives their shape. A module's `versions` are the solution, which is
    first, then its mistakes and their pairs. In each, `causes` lists the mistakes' advice, and
    `own` gives each check's place in "results".
    """
    names = {check.name for check in shown}
    places: dict[int, int] = {}  # They are numbered anew, so that no other result stays.
    modules = {}
    for module, versions in recordings["modules"].items():
        versions = [(causes, {n: own[n] for n in own if n in names}) for causes, own in versions]
        # The advice on a mistake that only a hidden check shows would give that check away.
        _, right = versions[0]
        singles = [(causes[0], own) for causes, own in versions if len(causes) == 1]
        shown_causes = {cause for cause, own in singles if own != right}
        modules[module] = [
            [causes, {name: places.setdefault(place, len(places)) for name, place in own.items()}]
            for causes, own in versions
            if shown_causes.issuperset(causes)
        ]
    kept = recordings | {"modules": modules, "results": [recordings["results"][p] for p in places]}
    kept.pop("opened", None)  # It names files that are kept back.
    if "steps" in recordings:
        keys = set(map(steps_key, shown))
        kept["steps"] = {key: each for key, each in recordings["steps"].items() if key in keys}
        kept["pictures"] = {n: each for n, each in recordings["pictures"].items() if n in names}
        kept["inside"] = [name for name in recordings["inside"] if name in names]
    return kept
