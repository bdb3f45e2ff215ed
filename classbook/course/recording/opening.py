"""What a run grades by, from a key, from folders, or from both."""

from functools import partial
from pathlib import Path

from classbook.course.assignment.course import KEYLESS_SEED, Course
from classbook.course.assignment.key import Key
from classbook.course.assignment.requirements import require_installed
from classbook.course.assignment.rubric import BOTH, load_rubric
from classbook.course.assignment.source import sources
from classbook.course.checking.published import Assignment
from classbook.course.recording.results import record


def open_course(key: Key | None, folder: Path | None, named: str | None = None) -> Course:
    """Return what to grade by. `folder` may hold a rubric, and `named` is from --assignment.

    An assignment that is named by its folder, or that the key lacks, has no recordings yet. Its
    checks are run on its solution when those are first needed.
    """
    assignments, names = _assignments(key, named)
    require_installed(assignments)
    rubric = load_rubric(folder, assignments, bool(key and key.sheets))
    return Course(assignments, rubric, key, names)


def _assignments(key: Key | None, named: str | None) -> tuple[list[Assignment], list[str]]:
    """Return the key's assignments with any others that are needed, and the names asked for.

    A folder that is named replaces the key's copy. Any other name is loaded only if the key lacks
    it. With neither a key nor a name, the assignments are the shipped pair.
    """
    held = {each.name: each for each in key.assignments} if key else {}
    seed = key.seed if key else KEYLESS_SEED
    is_folder = named is not None and Path(named, "assignment.toml").exists()
    asked = sources(named) if named and (is_folder or named not in held) else []
    # Keys of formats 1 and 2 hold no checks, and were made for the shipped pair.
    shipped = sources(BOTH) if not held and (key or not named) else []
    for source in shipped + asked:
        if is_folder or source.name not in held:
            source.assignment.record = partial(record, source, seed)
            held = _with_assignment(held, source.assignment)
    names = [source.name for source in asked] or list(filter(None, [named]))
    return list(held.values()), names


def _with_assignment(held: dict[str, Assignment], new: Assignment) -> dict[str, Assignment]:
    """Add an assignment by its name, in place of any that has one of its modules."""
    others = {name: each for name, each in held.items() if not each.modules.keys() & new.modules}
    return others | {new.name: new}
