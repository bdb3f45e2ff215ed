"""How each course site names the entries of a download."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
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
METADATA, EXPORTED = PurePosixPath("submission_metadata.yml"), r"submission_\d+"  # Gradescope's


def read_name(name: str, first: str = MOODLE) -> dict[str, str]:
    """Return what an entry's name says, or nothing if no site writes such a name."""
    for site in (first, *NAMES):
        if found := re.fullmatch(NAMES[site], name):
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


@dataclass
class Named:
    """The entries that a site names for one student."""

    fields: dict[str, str]  # of the last
    files: Listing = field(default_factory=dict)  # as the student named them
    paths: list[PurePosixPath] = field(default_factory=list)  # in the download


def by_name(listing: Listing) -> list[Named]:
    """A student's own file name may look like another site's, so the commonest site comes first."""
    tops = {path.parts[0] for path in listing}
    site = max(NAMES, key=lambda site: sum(bool(re.fullmatch(NAMES[site], top)) for top in tops))
    named = {path: fields for path in listing if (fields := read_name(path.parts[0], site))}
    owners: dict[str, Named] = {}
    for path, fields in sorted(named.items(), key=lambda each: _attempt(each[1])):
        key = fields["key"] or f"{fields['name']} {fields['id']}{fields['anonymous']}"
        owner, (top, *below) = owners.setdefault(key, Named(fields)), path.parts
        inner = PurePosixPath(fields["file"] or ("" if below else top), *below)
        owner.files[inner] = replace(listing[path], attempt=_attempt(fields))  # the latest stays
        owner.fields = fields
        owner.paths.append(path)
    return list(owners.values())


def named_students(owners: list[Named], listing: Listing, wanted: Wanted) -> list[Submission]:
    students = []
    keys = [owner.fields["key"] for owner in owners if owner.fields["site"] == BLACKBOARD]
    for owner in owners:
        fields, site = owner.fields, owner.fields["site"]
        number = fields["id"] or fields["anonymous"]
        number = _user_name(fields["key"], keys, wanted) if site == BLACKBOARD else number
        work = choose_files(fields["name"] or number, owner.files, wanted)
        work.entries = [listing[path].entry for path in owner.paths]
        work.site, work.uploads = site, sorted({path.parts[0] for path in owner.paths})
        work.student_id = "" if site == MOODLE and GROUP.fullmatch(work.name) else number
        work.aliases += work.name.split(" - ")
        said = [read_name(top, site) for top in work.uploads]
        attempts = set(map(_attempt, said)) - {datetime.min}
        work.late, work.submitted = any(each["late"] for each in said), max(attempts, default=None)
        if len(attempts) > 1:
            work.notes.append(f"Of {len(attempts)} attempts, each file's latest copy counts.")
        students.append(work)
    return sorted(students, key=lambda each: (each.name, each.student_id))


def _user_name(key: str, keys: list[str], wanted: Wanted) -> str:
    """Blackboard's title and user name may both hold "_". The title is what everyone shares."""
    words = key.split("_")
    shared = commonpath(["/".join(each.split("_")[:-1]) for each in keys]).count("/") + 1
    endings = ["_".join(words[start:]) for start in range(1, shared + 1)]
    return next(filter(wanted.is_enrolled, endings), endings[-1])


def gradescope(listing: Listing, folders: dict[str, Listing], wanted: Wanted) -> list[Submission]:
    """Return a row for each submitter. The export has times in UTC, and no due date."""
    folders = {name: own for name, own in folders.items() if re.fullmatch(EXPORTED, name)}
    if METADATA not in listing or not folders:
        return []
    students = []
    try:
        text = re.sub(rb"(?m)^\.\.\.\r?$", b"", listing[METADATA].content or b"")  # a stray end
        records = yaml.load(text, yaml.BaseLoader) or {}  # IDs keep their zeros
        for folder, own in folders.items():
            work, record = choose_files(folder, own, wanted), records.get(folder) or {}
            work.site, work.submitted = "Gradescope", read_time(str(record.get(":created_at")))
            students += as_team([_by(person, work) for person in record.get(":submitters") or [{}]])
    except (yaml.YAMLError, AttributeError, TypeError) as error:
        reason = " ".join(str(error).split())
        raise InputError(f"Cannot read {listing[METADATA].entry}: {reason}") from None
    return students


def _by(person: dict[str, str], work: Submission) -> Submission:
    name, sid, email = (person.get(key, "") for key in (":name", ":sid", ":email"))
    number = email if sid in ("", "null", "~") else sid
    return replace(work, name=name or work.name, student_id=number, aliases=[name, email])


def as_team(members: list[Submission]) -> list[Submission]:
    if len(members) == 1:
        return members
    team = " and ".join(each.name for each in members)
    return [replace(m, team=team, notes=[*m.notes, f"Handed in by {team}."]) for m in members]
