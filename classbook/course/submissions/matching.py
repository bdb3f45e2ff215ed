"""Matching submissions to the people on a roster."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from classbook.course.submissions.expected import letters
from classbook.course.submissions.roster import Person, read_id
from classbook.course.submissions.submission import (
    BRIGHTSPACE,
    CANVAS,
    MOODLE,
    Submission,
    Timing,
    teams,
)

NOTHING = "Nothing was handed in."
STRANGER = "This is nobody on the roster."
GIVE_GROUPS = "Grade once with Canvas's groups as --roster."
# Two spellings of one name, such as muellerjoerg and mullerjorg, share this much of their letters.
SAME_NAME_SHARE = 0.7


def plain_id(id: str) -> str:
    """Return an ID as it is compared. A spreadsheet drops the zeros at its start."""
    return read_id(id).casefold().lstrip("0")


def _plain_name(name: str) -> str:
    return letters(unicodedata.normalize("NFKD", name))  # NFKD splits accents from letters.


def _rotations(name: str) -> set[str]:
    """Return the name with each of its words first in turn. Canvas writes Jane Doe as doejane."""
    words = name.split()
    return {_plain_name("".join(words[n:] + words[:n])) for n in range(len(words))}


@dataclass
class Candidates:
    """The people whom a submission fits, by each kind of evidence."""

    by_id: list[Person]
    by_name: list[Person]
    by_group: list[Person]  # These are the members of a group whose name it has.

    @property
    def everyone(self) -> list[Person]:
        return list(dict.fromkeys([*self.by_id, *self.by_name, *self.by_group]))


class Directory:
    """An index of people by all that a download may call them."""

    def __init__(self, people: Sequence[Person]) -> None:
        self.people = people
        self._by_primary_id: dict[str, list[Person]] = defaultdict(list)
        self._by_any_id: dict[str, list[Person]] = defaultdict(list)
        self._by_name: dict[str, list[Person]] = defaultdict(list)
        self._by_rotation: dict[str, list[Person]] = defaultdict(list)
        self.groups: dict[str, list[Person]] = defaultdict(list)
        self._by_group_name: dict[str, list[Person]] = defaultdict(list)
        for person in people:
            self._by_primary_id[plain_id(person.id)].append(person)
            logins = [id.partition("@")[0] for id in person.ids]
            for id in set(map(plain_id, person.ids + logins)):
                self._by_any_id[id].append(person)
            self._by_name[_plain_name(person.name)].append(person)
            for name in _rotations(person.name):
                self._by_rotation[name].append(person)
            if person.group:
                self.groups[person.group].append(person)
                self._by_group_name[_plain_name(person.group)].append(person)

    def knows(self, name: str) -> bool:
        return bool(name and self.whose(Submission(name)))

    def candidates(self, work: Submission) -> Candidates:
        ids = [plain_id(id) for id in (work.student_id, work.name, *work.aliases)]
        by_id = _first(
            _look_up(index, [id]) for id in ids for index in (self._by_primary_id, self._by_any_id)
        )
        names = [_plain_name(name) for name in (work.name, *work.aliases)]
        by_rotation = _look_up(self._by_rotation, names)
        # Before 4.1, Moodle put a member's name after the group's.
        ends = [_plain_name(work.name[dash.end() :]) for dash in re.finditer("-", work.name)]
        id_and_name = [person for person in by_id if person in by_rotation]
        # Canvas never writes a name as the roster does.
        as_written = _look_up(self._by_name, names) if work.site != CANVAS else []
        after_a_group = _look_up(self._by_rotation, ends) if work.site == MOODLE else []
        # The ID comes first, as it tells namesakes apart.
        by_name = id_and_name or as_written or by_rotation or after_a_group
        return Candidates(by_id, by_name, _look_up(self._by_group_name, names))

    def whose(self, work: Submission) -> list[Person]:
        """Return the one person or the group that a submission is from. In doubt, nobody."""
        fitting = self.candidates(work)
        agreeing = [person for person in fitting.by_id if person in fitting.by_name]
        if work.is_anonymous:  # Only Moodle's worksheet has the numbers that stand for students.
            on_worksheet = [each for each in fitting.by_id if each.site == MOODLE]
            return _if_alone(on_worksheet) if work.site == MOODLE else []
        if agreeing:
            return _if_alone(agreeing)
        # A site's ID on group work is one member's, so there the group wins.
        if fitting.by_group and (work.site or not fitting.by_id):
            return fitting.by_group
        if work.site:
            return _if_alone(self._by_id_or_name_alone(work.site, fitting))
        return _if_alone(fitting.by_id or fitting.by_name)

    def _by_id_or_name_alone(self, site: str, fitting: Candidates) -> list[Person]:
        """Return those whom a site's download may mean, where nobody fits both ID and name."""
        # A person's `site` is the one whose downloads use the roster's IDs, if any does. In such a
        # download, the same name with another ID is someone else.
        by_name = [person for person in fitting.by_name if person.site != site]
        by_id = fitting.by_id
        if site in (MOODLE, BRIGHTSPACE):
            # The number may be a group's, or of another series than the roster's. So it is trusted
            # alone only if the roster has no name to compare, and no groups.
            by_id = [person for person in by_id if not (person.name or self.groups)]
        return by_id + by_name


def _if_alone(people: list[Person]) -> list[Person]:
    return people if len(people) == 1 else []


def _look_up(index: dict[str, list[Person]], keys: Iterable[str]) -> list[Person]:
    return list(dict.fromkeys(person for key in keys if key for person in index.get(key, ())))


def _first(choices: Iterable[list[Person]]) -> list[Person]:
    return next(filter(None, choices), [])


def enrolled_rows(
    submissions: list[Submission], directory: Directory, with_absent: bool
) -> list[Submission]:
    """Return the submissions under their owners' IDs. The absent may get rows too."""
    works, strangers = _by_owner(submissions, directory)
    split_groups = _share_within_groups(works, directory)
    doubts = _doubts_about_the_absent(strangers, directory)
    sizes = Counter(work.team_id for own in works.values() for work in own)
    rows = []
    for person, own in works.items():
        for work in own:
            row = _as_row(work, person, directory, len(own), split_groups)
            if sizes[work.team_id] > 1:  # A team's work has only one name in the download.
                row.name = person.name or person.id
            rows.append(row)
        if with_absent and not own:
            rows.append(_absent(person, doubts.get(person, ""), split_groups))
    rows = [row for team in teams(rows).values() for row in team]  # Teammates come together.
    ids = {person.id for person in directory.people}
    for work in strangers:
        student_id = "" if work.student_id in ids else work.student_id
        doubted = replace(work, doubts=[*work.doubts, STRANGER])
        rows.append(replace(doubted, student_id=student_id, is_stranger=True))
    return rows


def _share_within_groups(works: dict[Person, list[Submission]], directory: Directory) -> set[str]:
    """Give a group's one piece of work to all its members. Return the groups that have several."""
    split_groups = set()
    for group, members in directory.groups.items():
        handed_in = [work for person in members for work in works[person]]
        if len(teams(handed_in)) > 1:
            split_groups.add(group)
            continue
        for person in members:  # All that was handed in is one team's, so the last stands for it.
            works[person] = works[person] or handed_in[-1:]
    return split_groups


def _doubts_about_the_absent(
    strangers: list[Submission], directory: Directory
) -> dict[Person, str]:
    """Return why a person who has no work may have handed some in."""
    doubts = {}
    for person in (person for person in directory.people if person.has_submitted):
        doubts[person] = "The site says that work was handed in, but it is not in the download."
    if any(work.is_anonymous for work in strangers):
        doubts |= dict.fromkeys(directory.people, "Work with no name on it may be this student's.")
    for work in (work for work in strangers if not work.is_anonymous):
        for person in directory.candidates(work).everyone:
            doubts[person] = f"{work.name} may be this student's."
    return doubts


def _absent(person: Person, doubt: str, split_groups: set[str]) -> Submission:
    if person.group in split_groups:
        doubt = (
            doubt or f"Others in {person.group} handed in work, which may be this student's too."
        )
    row = Submission(person.name or person.id, student_id=person.id, aliases=_aliases(person))
    return replace(row, doubts=[doubt]) if doubt else replace(row, notes=[NOTHING])


def _as_row(
    work: Submission,
    person: Person,
    directory: Directory,
    n_submissions: int,
    split_groups: set[str],
) -> Submission:
    notes = list(work.notes)
    doubts = list(work.doubts)
    fitting = directory.candidates(work)
    if n_submissions > 1:
        doubts.append(f"This is one of {n_submissions} submissions by the same student.")
    if person.group in split_groups:
        notes.append(f"Others in {person.group} handed in work of their own.")
    if work.student_id and person in fitting.by_name and person not in fitting.by_id:
        notes.append(f"Found on the roster by name: the download's ID is {work.student_id}.")
    has_other_name = work.site == CANVAS and person.name and person not in fitting.by_name
    if has_other_name and not person.group:
        notes.append(f"Found on the roster by ID, as {person.name}.")
    is_unexplained = has_other_name and not (directory.groups or _is_spelling(work, person))
    return replace(
        work,
        may_be_group_work=bool(is_unexplained),
        student_id=person.id or work.student_id,
        aliases=_aliases(person),
        timing=_combined(work.timing, person.timing),
        notes=notes,
        doubts=doubts,
    )


def _is_spelling(work: Submission, person: Person) -> bool:
    """Say whether the work's name is another way to write this person's, or is their ID."""
    name = _plain_name(work.name)
    if name in map(_plain_name, person.ids):
        return True
    forms = _rotations(person.name)
    return any(SequenceMatcher(None, name, form).ratio() >= SAME_NAME_SHARE for form in forms)


def with_doubts_on_groups(rows: list[Submission], is_whole_class: bool) -> list[Submission]:
    """Return the rows, with a doubt on all who may share a group's work.

    Canvas names such work for the group, gives it one member's ID, and spreads any member's mark
    to the others. Its gradebook does not say who they are, so anyone with no work may be one.
    """
    alone = [team[0] for team in teams(rows).values() if len(team) == 1]
    names = [work.name for work in alone if work.may_be_group_work]
    # A regrade has no rows for absent students, so only a whole class can show that none is left.
    if not names or (is_whole_class and all(row.has_work for row in rows)):
        return rows

    def doubted(row: Submission) -> Submission:
        if row.name in names:
            return replace(row, doubts=[*row.doubts, f"This may be a group's work. {GIVE_GROUPS}"])
        if not (row.has_work or row.doubts):
            doubt = f"The work of a group, such as {names[0]}, may be this student's. {GIVE_GROUPS}"
            return replace(row, notes=[], doubts=[doubt])
        return row

    return list(map(doubted, rows))


def _aliases(person: Person) -> list[str]:
    return [*person.ids, person.name]


def _combined(download: Timing, roster: Timing) -> Timing:
    submitted = download.submitted or roster.submitted
    unread = "" if submitted else download.unread or roster.unread
    # Work is late if either says so. Where the roster says nothing, the download's word stands.
    late = download.late
    if roster.late is not None:
        late = late or roster.late
    return replace(roster, late=late, submitted=submitted, unread=unread)


def _by_owner(
    submissions: list[Submission], directory: Directory
) -> tuple[dict[Person, list[Submission]], list[Submission]]:
    """Return each person's work, and the work that is nobody's on the roster."""
    works: dict[Person, list[Submission]] = {person: [] for person in directory.people}
    strangers = []
    for work in submissions:
        owners = directory.whose(work)
        for person in owners:
            works[person].append(work)
        if not owners:
            strangers.append(work)
    return works, strangers
