"""How each course site names the entries of a download."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, timezone
from itertools import takewhile
from math import isnan
from pathlib import PurePosixPath

import yaml

from classbook.course.submissions.expected import ExpectedFiles
from classbook.course.submissions.listing import METADATA, Listing
from classbook.course.submissions.submission import (
    BLACKBOARD,
    BRIGHTSPACE,
    CANVAS,
    GRADESCOPE,
    MOODLE,
    Submission,
    Timing,
    choose_files,
)
from classbook.errors import InputError
from classbook.reading.times import choose_order, read_date

PATTERNS = {
    # Moodle writes "Jane Doe_4711_assignsubmission_file", which may go on as "_model.py".
    MOODLE: r"(?P<name>.+?)(?:_(?P<id>\d+))?_+assignsubmission_[a-z]+_?(?P<file>.*)",
    # Blackboard writes "HW 1_jdoe_attempt_2030-03-02-21-54-07_model.py". The key is the title
    # with the user name, and "attempt" is in the site's language.
    BLACKBOARD: r"(?P<key>.+?_.+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)",
    # Brightspace writes "123-77 - Jane Doe - Mar 2, 2030 954 PM - model.py". The numbers are the
    # user's and the assignment's. A group's name comes before its member's.
    BRIGHTSPACE: r"(?P<key>(?P<id>\d+)-\d+) - (?P<name>.+?) ?- "
    r"(?P<time>[^-]*?\d{4},? \d\d?[:_]?\d\d(?:\s?[AP]M)?)(?: ?- (?P<file>.+))?",
    # Canvas writes "doejane_LATE_12_501_model.py": the name, the user's ID and the upload's number.
    # Under anonymous grading, "anon_x7Kq2" replaces the name and the ID. A name may hold hyphens or
    # accents only if it has no capitals, or a student's own "Lab-1_2_3_model.py" would match.
    CANVAS: r"(?:(?P<name>\w+?|[^\sA-Z.]+?)_)??(?P<late>(?i:late)_)?"
    r"(?:(?P<id>(?<=_)\d+)|anon_(?P<anonymous>[^\W_]+))"
    r"_(?:[1-9]\d*_(?P<file>.+)|(?:text|link)\.html)",
}
# Moodle gives a group's number where a student's would be. Only the name can show it.
GROUP = re.compile(r"(?i)(?:[^-]* )?(?:group|team|pair)(?![a-z])(?:[^-]*|-\w{1,2})")
# Moodle's names for a student under anonymous grading, and for all who are in no group.
HIDDEN_USER = "Participant"
DEFAULT_GROUP = "Default group"


@dataclass(frozen=True)
class SiteName:
    """What the name of one of a download's entries says. The fields are the groups of PATTERNS."""

    site: str
    name: str = ""
    id: str = ""
    anonymous: str = ""  # This is Canvas's stand-in for the ID.
    key: str = ""  # All of one student's entries share this part, if name and ID are not it.
    time: str = ""
    late: str = ""
    file: str = ""  # The file's name is the one that the student gave it.

    @property
    def owner(self) -> str:
        return self.key or f"{self.name} {self.id}{self.anonymous}"

    @property
    def attempt(self) -> datetime | None:
        """A file's name can hold no colon, so the sites write 23-59-01 and 1159 PM."""
        text = re.sub(r"-(\d\d)-(\d\d)-(\d\d)$", r" \1:\2:\3", self.time)
        text = re.sub(r" (\d\d?)_?(\d\d)(?=(?:\s?[AP]M)?$)", r" \1:\2", text)
        return read_time(text)


NamedPaths = dict[PurePosixPath, SiteName]  # These are one student's paths in the download.


def read_name(name: str, first: str = MOODLE) -> SiteName | None:
    """Return what an entry's name says, if any site writes such a name."""
    for site in (first, *PATTERNS):
        if found := re.fullmatch(PATTERNS[site], name):
            return SiteName(site, **found.groupdict(""))
    return None


def read_time(text: str, order: str | None = None) -> datetime | None:
    """Return a date and time as a site or a person writes it, or None if it could be two."""
    seconds, ahead = read_date(text, order or choose_order([text]))
    if isnan(seconds):
        return None
    zone = None if isnan(ahead) else timezone(timedelta(seconds=ahead))
    return datetime.fromtimestamp(seconds // 1, UTC).replace(tzinfo=zone)


def entries_by_owner(listing: Listing) -> list[NamedPaths]:
    """Return the entries that a site has named, for each of their owners.

    A student's own file name may look like another site's, so the commonest site is tried first.
    """
    tops = {path.parts[0] for path in listing}
    site = max(
        PATTERNS, key=lambda site: sum(bool(re.fullmatch(PATTERNS[site], top)) for top in tops)
    )
    names = {top: read_name(top, site) for top in tops}
    owners: dict[str, NamedPaths] = defaultdict(dict)
    for path in listing:
        if said := names[path.parts[0]]:
            owners[said.owner][path] = said
    return list(owners.values())


def own_files(entries: NamedPaths, listing: Listing) -> Listing:
    """Return a student's files under the names that they gave them, each from its last attempt."""
    attempts = {said: said.attempt or datetime.min for said in set(entries.values())}
    files: Listing = {}
    for path, said in sorted(entries.items(), key=lambda entry: attempts[entry[1]]):
        top, *below = path.parts
        if said.file:  # The site has put its words before the student's name for the file.
            inner = PurePosixPath(said.file, *below)
        elif below:  # The site has made a folder for the student.
            inner = PurePosixPath(*below)
        else:  # The site has written this file itself, such as a text that was typed in.
            inner = PurePosixPath(top)
        files[inner] = replace(listing[path], attempt=attempts[said])
    return files


def named_students(
    owners: list[NamedPaths],
    listing: Listing,
    expected: ExpectedFiles,
    is_enrolled: Callable[[str], bool],
) -> list[Submission]:
    """Return a submission for each owner, or for each attempt if their order cannot be read."""
    keys = [said.key for entries in owners for said in entries.values() if said.site == BLACKBOARD]
    title_words = _shared_words(keys)
    students = []
    for entries in owners:
        parts = _by_unread_time(entries)
        for part in parts:
            said = next(iter(part.values()))
            number = said.id or said.anonymous
            if said.site == BLACKBOARD:
                number = _user_name(said.key, title_words, is_enrolled)
            work = choose_files(said.name or number, own_files(part, listing), expected)
            work.paths = [listing[path].entry for path in part]
            work = _with_id_and_timing(work, number, part)
            if len(parts) > 1:
                work.name = f"{work.name} ({said.time})"
                work.doubts.append(f"The dates of {len(parts)} attempts do not say which is last.")
            students.append(work)
    return sorted(students, key=lambda each: (each.name, each.student_id))


def _by_unread_time(entries: NamedPaths) -> list[NamedPaths]:
    """Split a student's entries into their attempts, unless every attempt's time can be read."""
    attempts: dict[str, NamedPaths] = defaultdict(dict)
    for path, said in entries.items():
        attempts[said.time][path] = said
    if all(said.attempt or not said.time for said in set(entries.values())):
        return [entries]
    return list(attempts.values())


def _with_id_and_timing(work: Submission, number: str, entries: NamedPaths) -> Submission:
    """Return the work with the ID and the time that the names of its entries give."""
    names = set(entries.values())
    said = next(iter(entries.values()))
    attempts = {attempt for name in names if (attempt := name.attempt)}
    timing = Timing(
        late=any(name.late for name in names) if said.site == CANVAS else None,
        submitted=max(attempts, default=None),
        unread="" if attempts else said.time,
    )
    notes = list(work.notes)
    if len(attempts) > 1:
        notes.append(f"Of {len(attempts)} attempts, each file's latest copy counts.")
    is_group = said.site == MOODLE and GROUP.fullmatch(work.name)
    return replace(
        work,
        notes=notes,
        student_id="" if is_group else number,
        aliases=[*work.aliases, *work.name.split(" - ")],
        timing=timing,
        site=said.site,
        uploads=sorted({path.parts[0] for path in entries}),
        is_anonymous=bool(said.anonymous) or work.name.endswith((HIDDEN_USER, DEFAULT_GROUP)),
    )


def _shared_words(keys: list[str]) -> int:
    """Return how many words all of Blackboard's keys start with, short of each one's last word.

    A key is a title and a user name, joined by "_". Both may hold "_" too.
    """
    starts = [key.split("_")[:-1] for key in keys]
    by_place = zip(*starts, strict=False)
    return max(1, len(list(takewhile(lambda words: len(set(words)) == 1, by_place))))


def _user_name(key: str, title_words: int, is_enrolled: Callable[[str], bool]) -> str:
    """Return the longest ending of a key that is on the roster, or else all after the title.

    In a small class, the words that all keys share may take in the start of the user names.
    """
    words = key.split("_")
    endings = ["_".join(words[start:]) for start in range(1, title_words + 1)]
    return next(filter(is_enrolled, endings), endings[-1])


def gradescope_students(
    listing: Listing, folders: dict[str, Listing], expected: ExpectedFiles
) -> list[Submission]:
    """Return a row for each submitter of a Gradescope export. Its times are in UTC."""
    metadata = listing.get(PurePosixPath(METADATA))
    folders = {name: own for name, own in folders.items() if re.fullmatch(r"submission_\d+", name)}
    if not metadata or not folders:
        return []
    students = []
    try:
        # The export has stray marks for the end of a document. BaseLoader keeps the zeros of IDs.
        text = re.sub(rb"(?m)^\.\.\.\r?$", b"", metadata.content or b"")
        records = yaml.load(text, yaml.BaseLoader) or {}
        for folder, own in folders.items():
            record = records.get(folder) or {}
            work = choose_files(folder, own, expected)
            work.site = GRADESCOPE
            work.timing = timing_from(record.get(":created_at", ""))
            students += [_as_submitter(work, each) for each in record.get(":submitters") or [{}]]
    except (yaml.YAMLError, AttributeError, TypeError) as error:
        reason = " ".join(str(error).split())
        raise InputError(f"Cannot read {metadata.entry}: {reason}") from None
    return students


def timing_from(text: str, order: str | None = None) -> Timing:
    """Return what a site's field for the time of a submission says."""
    submitted = read_time(text, order)
    return Timing(submitted=submitted, unread="" if submitted else text.strip("-"))


def _as_submitter(work: Submission, person: dict[str, str]) -> Submission:
    name = person.get(":name", "")
    sid = person.get(":sid", "")
    email = person.get(":email", "")
    number = email if sid in ("", "null", "~") else sid
    return replace(work, name=name or work.name, student_id=number, aliases=[name, email])
