"""How each course site names the entries of a download."""

import re
from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone
from math import isnan
from os.path import commonpath
from pathlib import PurePosixPath

import yaml

from classbook.course.grading.listing import Listing
from classbook.course.grading.submission import Submission, choose_files
from classbook.course.grading.wanted import Wanted
from classbook.errors import InputError
from classbook.reading.times import read_date

CANVAS, MOODLE, BRIGHTSPACE, BLACKBOARD = "Canvas", "Moodle", "Brightspace", "Blackboard"
NAMES = {
    MOODLE: r"(?P<name>.+?)(?:_(?P<id>\d+))?_+assignsubmission_[a-z]+_?(?P<file>.*)",
    # The assignment's title and the user name, then "attempt" in the site's language.
    BLACKBOARD: r"(?P<key>.+?_.+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)",
    # The user's number and the assignment's. A group's name comes before its member's.
    BRIGHTSPACE: r"(?P<key>(?P<id>\d+)-\d+) - (?P<name>.+?) ?- "
    r"(?P<time>[^-]*?\d{4},? \d\d?[:_]?\d\d(?:\s?[AP]M)?)(?: ?- (?P<file>.+))?",
    # The name is absent under anonymous grading. The number after the ID is the upload's.
    # Lower case tells a name with a hyphen or a loose accent from a student's own file name.
    CANVAS: r"(?:(?P<name>\w+?|[^\sA-Z.]+?)_)??(?P<late>(?i:late)_)?"
    r"(?:(?P<id>(?<=_)\d+)|anon_(?P<anonymous>[^\W_]+))"
    r"_(?:\d+_(?P<file>.+)|(?:text|link)\.html)",
}
# Moodle gives a group's number where a student's would be. Only the name can show it.
GROUP = re.compile(r"(?i)(?:[^-]* )?(?:group|team|pair)(?![a-z])(?:[^-]*|-\w{1,2})")
TEAM = re.compile(r"Handed in by .+? and .+?\.(?= |$)")
METADATA = PurePosixPath("submission_metadata.yml")


def read_name(name: str) -> dict[str, str]:
    """Return what an entry's name says, or nothing if no site writes such a name."""
    for site, pattern in NAMES.items():
        if found := re.fullmatch(pattern, name):
            return defaultdict(str, found.groupdict(""), site=site)
    return {}


def read_time(text: str, order: str | None = None) -> datetime | None:
    seconds, ahead = read_date(text, order)
    if isnan(seconds):
        return None
    zone = None if isnan(ahead) else timezone(timedelta(seconds=ahead))
    return datetime.fromtimestamp(seconds // 1, UTC).replace(tzinfo=zone)


def _attempt(fields: dict[str, str]) -> datetime:
    """A file's name can hold no colon, so the sites write 23-59-01 and 1159 PM."""
    text = re.sub(r"-(\d\d)-(\d\d)-(\d\d)$", r" \1:\2:\3", fields["time"])
    text = re.sub(r" (\d\d?)_?(\d\d)(?=(?:\s?[AP]M)?$)", r" \1:\2", text)
    return read_time(text) or datetime.min


def by_name(listing: Listing) -> dict[str, list[PurePosixPath]]:
    """Return the paths of each student whom a site names, from the first attempt to the last."""
    named = {path: fields for path in listing if (fields := read_name(path.parts[0]))}
    owners = defaultdict(list)
    for path, fields in sorted(named.items(), key=lambda each: _attempt(each[1])):
        owners[fields["key"] or f"{fields['name']} {fields['id']}{fields['anonymous']}"].append(
            path
        )
    return owners


def own_files(listing: Listing, paths: list[PurePosixPath]) -> Listing:
    """Return files as their student named them. A later attempt's takes an earlier one's place."""
    own: Listing = {}
    for path in paths:
        top, *below = path.parts
        fields = read_name(top)
        inner = PurePosixPath(fields["file"] or ("" if below else top), *below)
        own[inner] = replace(listing[path], attempt=_attempt(fields))
    return own


def named_students(listing: Listing, wanted: Wanted) -> list[Submission]:
    owners, students = by_name(listing), []
    keys = [key for key, own in owners.items() if read_name(own[0].parts[0])["site"] == BLACKBOARD]
    # Blackboard's title and user name may both hold "_". The title is what everyone shares.
    title = commonpath([key.rpartition("_")[0].replace("_", "/") for key in keys] or [""])
    for key, paths in owners.items():
        fields = read_name(paths[-1].parts[0])
        number = fields["id"] or fields["anonymous"] or key[len(title) + 1 :] * (key in keys)
        work = choose_files(fields["name"] or number, own_files(listing, paths), wanted)
        work.entries = [listing[path].entry for path in paths]
        work.site, work.uploads = fields["site"], sorted({path.parts[0] for path in paths})
        work.student_id, work.late = number, any(read_name(top)["late"] for top in work.uploads)
        work.aliases += work.name.split(" - ")
        attempts = {_attempt(read_name(top)) for top in work.uploads} - {datetime.min}
        work.submitted = max(attempts, default=None)
        if len(attempts) > 1:
            work.notes.append(f"Of {len(attempts)} attempts, each file's latest copy counts.")
        if work.site == MOODLE and GROUP.fullmatch(work.name):
            work.student_id = ""
        students.append(work)
    return sorted(students, key=lambda each: (each.name, each.student_id))


def gradescope(listing: Listing, folders: dict[str, Listing], wanted: Wanted) -> list[Submission]:
    """Return a row for each submitter. The export has times in UTC, and no due date."""
    if METADATA not in listing:
        return []
    folders = {name: own for name, own in folders.items() if re.fullmatch(r"submission_\d+", name)}
    try:
        text = re.sub(rb"(?m)^\.\.\.\r?$", b"", listing[METADATA].content or b"")  # a stray end
        records = yaml.load(text, yaml.BaseLoader) or {}  # IDs keep their zeros
        about = {folder: dict(records.get(folder) or {}) for folder in folders}
    except (yaml.YAMLError, AttributeError, ValueError) as error:
        raise InputError(f"Cannot read {METADATA}: {' '.join(str(error).split())}") from None
    students = []
    for folder, own in folders.items():
        work, team = choose_files(folder, own, wanted), about[folder].get(":submitters") or [{}]
        work.site, work.submitted = "Gradescope", read_time(about[folder].get(":created_at", ""))
        people = [
            replace(
                work,
                name=person.get(":name") or folder,
                student_id=person.get(":sid") or person.get(":email") or "",
                aliases=[person.get(":email") or "", person.get(":name") or ""],
            )
            for person in team
        ]
        students += as_team(people)
    return students


def as_team(members: list[Submission]) -> list[Submission]:
    team = " and ".join(each.name for each in members)
    notes = [f"Handed in by {team}."]
    return (
        [replace(m, team=team, notes=m.notes + notes) for m in members] if members[1:] else members
    )
