"""Late days follow the clock on the wall, and the times that the sites' exports hold."""
# ruff: noqa: E501 (the exports are as the sites write them)

import csv
import time
from pathlib import Path

import pytest

NEW_YORK = 'timezone = "America/New_York"\n'
# Summer time ends there in the night to Sunday, 3 November 2030. It starts on Sunday, 10 March.
SATURDAY = "2030-11-02T20:00:00"
AROUND_THE_CHANGE = {
    "on_the_dot": "2030-11-03T00:00:00Z",  # Saturday, 8 pm
    "a_second_late": "2030-11-03T00:00:01Z",
    "sunday": "2030-11-03T19:30:00-05:00",  # after 24.5 hours
    "sunday_in_utc": "2030-11-04T00:30:00Z",
    "sunday_with_no_zone": "2030-11-03 19:30",
    "sunday_night": "2030-11-03T20:01:00-05:00",
}
BY_THE_WALL = [0, 1, 1, 1, 1, 2]
BY_THE_OFFSET = [0, 1, 2, 2, 1, 2]


def policy(deadline="2030-03-04T23:59:00", zone=NEW_YORK):
    return f"[late]\ndeadline = {deadline}\n{zone}percent_per_day = 10\n"


@pytest.fixture
def machine_zone():
    """Return a function that sets this machine's zone until the test ends."""
    with pytest.MonkeyPatch.context() as patch:

        def set_zone(name):
            patch.setenv("TZ", name)
            time.tzset()

        yield set_zone
    time.tzset()


@pytest.fixture
def days_late(term, write):
    """Return a function that gives the days charged for an essay handed in at each time."""

    def grade(late, times):
        term.rubric(f"[manual]\nessay = 100\n{late}")
        for name in times:
            write(f"class/{name}/essay.pdf", "")
        lines = "".join(f"{name},100,{when}\n" for name, when in times.items())
        write("marks.csv", f"submission,essay,submitted\n{lines}")
        scores = term.grade("class", "--marks", "marks.csv").scores
        return [(100 - scores[name]) / 10 for name in times]

    return grade


@pytest.mark.parametrize("machine", ["UTC", "Asia/Tokyo", "America/Los_Angeles"])
@pytest.mark.parametrize(
    ("late", "days"),
    [
        (policy(SATURDAY), BY_THE_WALL),
        (policy("2030-11-03T00:00:00Z"), BY_THE_WALL),
        (policy(f"{SATURDAY}-04:00", zone=""), BY_THE_OFFSET),
    ],
    ids=["timezone", "timezone and UTC", "offset"],
)
def test_a_deadline_with_a_zone_counts_the_same_on_any_machine(
    late, days, machine, machine_zone, days_late
):
    machine_zone(machine)
    assert days_late(late, AROUND_THE_CHANGE) == days


@pytest.mark.parametrize(
    ("machine", "days"), [("America/New_York", BY_THE_WALL), ("UTC", [1, 1, 2, 2, 1, 2])]
)
def test_a_deadline_with_no_zone_follows_the_machines_clock(machine, days, machine_zone, days_late):
    machine_zone(machine)
    assert days_late(policy(SATURDAY, zone=""), AROUND_THE_CHANGE) == days


def test_the_short_night_on_which_summer_time_starts_is_a_whole_day(days_late):
    times = {"al": "2030-03-10T20:00:00-04:00", "bo": "2030-03-10T20:30:00-04:00"}
    assert days_late(policy("2030-03-09T20:00:00"), times) == [1, 2]


def test_a_deadline_that_is_only_a_day_lasts_to_its_end(days_late):
    times = {"al": "2030-03-04 23:59:59", "bo": "2030-03-05T04:59:00Z", "cy": "2030-03-05 00:00"}
    assert days_late(policy("2030-03-04"), times) == [0, 0, 1]


@pytest.mark.parametrize("zone", ["Eastern", "America/New York", "America", ""])
def test_a_timezone_that_does_not_exist_is_refused(zone, term, write):
    term.rubric(policy(zone=f'timezone = "{zone}"\n'))
    refusal = term.grade(write("al/knn.py", term.right), status=1).err
    assert f"{zone!r} is no timezone" in refusal and "rubric.toml" in refusal


def test_moodles_worksheet_gives_the_time_and_any_extension(term, write):
    term.rubric(policy())
    late = "Submitted for grading - 1 day 1 hour late"
    extended = "Submitted for grading - Extension granted until: Tuesday, 5 March 2030, 11:59 PM"
    people = {
        "Al A": ("Submitted for grading", "Monday, 4 March 2030, 11:59 PM"),
        "Bo B": ("Submitted for grading - 6 mins late", "Tuesday, 5 March 2030, 12:05 AM"),
        "Cy C": (late, "Wednesday, 6 March 2030, 12:59 AM"),
        "Di D": (extended, "Tuesday, 5 March 2030, 9:00 PM"),
        "Ed E": (extended, "Wednesday, 6 March 2030, 12:59 AM"),
        "Flo F": (late, "Wednesday, 6 March 2030, 12:59 AM"),
        "Gus G": (extended, "Thursday, 7 March 2030, 9:00 AM"),
    }
    lines = ['Identifier,"Full name",Status,Grade,"Maximum Grade","Last modified (submission)"']
    for id, (name, (status, when)) in enumerate(people.items(), 1):
        write(f"download/{name}_{id}_assignsubmission_file/knn.py", term.right)
        lines.append(f'"Participant {id}","{name}","{status}",,8.00,"{when}"')
    write("roster.csv", "\n".join(lines))
    write("marks.csv", "student_id,submitted,extension_days\n6,2030-03-04 20:00,\n7,,2\n")
    ran = term.grade("download", "--roster", "roster.csv", "--marks", "marks.csv")
    assert [ran.scores[name] for name in people] == [8, 7.2, 6.4, 8, 7.2, 8, 7.2]


def test_gradescopes_lateness_beats_its_time_and_yields_to_the_markers(term, write):
    term.rubric(policy())
    people = {
        "Al": ("2030-03-06 12:00:00", "00:00:00"),  # He has an extension on the site.
        "Bo": ("2030-03-06 05:59:00", "25:00:00"),
        "Cy": ("2030-03-05 04:59:30", "00:00:30"),
        "Di": ("2030-03-06 05:59:00", "25:00:00"),
        "Ed": ("2030-03-06 05:59:00", "25:00:00"),
    }
    roster = "First Name,Last Name,SID,Email,Total Score,Max Points,Status,Submission ID,Submission Time,Lateness (H:M:S),View Count\n"
    metadata = "---\n"
    for id, (name, (when, lateness)) in enumerate(people.items(), 1):
        write(f"export/submission_90{id}/knn.py", term.right)
        metadata += f"submission_90{id}:\n  :submitters:\n  - :name: {name} Doe\n    :sid: '{id}'\n"
        metadata += f"  :created_at: {when}.000000000 Z\n"
        roster += (
            f"{name},Doe,{id},{name}@example.org,8.0,8.0,Graded,90{id},{when} +0000,{lateness},0\n"
        )
    write("export/submission_metadata.yml", metadata)
    write("roster.csv", roster + "Flo,Doe,6,flo@example.org,,8.0,Missing\n")
    write("marks.csv", "student_id,submitted,extension_days\n4,2030-03-04 20:00,\n5,,1\n")
    ran = term.grade("export", "--roster", "roster.csv", "--marks", "marks.csv")
    assert list(ran.scores.values()) == [8, 6.4, 7.2, 8, 7.2, 0]
    assert [row["late"] for row in ran.rows.values()] == ["", "yes", "yes", "", "yes", ""]


def test_blackboards_last_attempt_is_graded_and_charged(term, write):
    term.rubric(policy())
    write("download/Lab 2_jdoe_attempt_2030-03-04-23-00-00_knn.py", term.wrong)
    write("download/Lab 2_jdoe_attempt_2030-03-05-00-10-00_knn.py", term.right)
    write("download/Lab 2_rroe_attempt_2030-03-04-23-59-00_knn.py", term.wrong)
    assert term.grade("download").scores == {"jdoe": 7.2, "rroe": 6}


def test_a_teammates_extension_is_the_teams(term, write):
    term.rubric(policy())
    write("download/Lab 2_al_attempt_2030-03-06-00-59-00_knn.py", term.right)
    write("roster.csv", "student_id,group\nal,Owls\nbo,Owls\n")
    write("marks.csv", "student_id,extension_days\nbo,1\n")
    ran = term.grade("download", "--roster", "roster.csv", "--marks", "marks.csv")
    assert ran.scores == {"al": 7.2, "bo": 7.2}


def test_attempts_whose_dates_cannot_be_read_are_not_chosen_by_name(term, write):
    write("download/123-77 - Jane Doe - 28 févr. 2030 2154/knn.py", term.wrong)
    write("download/123-77 - Jane Doe - 1 avr. 2030 0915/knn.py", term.right)
    write("download/124-77 - Rick Roe - 28 févr. 2030 2154/knn.py", term.right)
    write("roster.csv", "First name,Last name,ID number\nJane,Doe,123\nRick,Roe,124\n")
    ran = term.grade("download", "--roster", "roster.csv", "--upload", "up")
    attempts = [row for row in ran.rows.values() if row["student_id"] == "123"]
    assert sorted(row["score"] for row in attempts) == ["6", "8"]
    assert all("do not say which is last" in row["notes"] for row in attempts)
    assert Path("up/grades.csv").read_text().splitlines()[1:] == ["Rick,Roe,124,8"]


def test_a_time_that_cannot_be_read_is_held_back_until_its_order_is_given(term, write):
    term.rubric(policy())
    write("download/Jane Doe_11_assignsubmission_file/knn.py", term.right)
    write(
        "roster.csv",
        "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission)\n"
        "Participant 11,Jane Doe,Submitted - 8 hours late,,8.00,05/03/2030 08:00\n",
    )

    def change(*more):
        term.grade("download", "--roster", "roster.csv", "--upload", "up", *more)
        return next(csv.DictReader(Path("up/changes.csv").read_text().splitlines()))

    held = change()
    assert held["uploaded"] == "" and "05/03/2030 08:00" in held["reason"]
    assert change("--date-order", "dmy")["uploaded"] == "7.2"


def test_a_time_that_contradicts_moodles_word_is_held_back(term, write):
    term.rubric(policy())
    write("download/Jane Doe_11_assignsubmission_file/knn.py", term.right)
    write(
        "roster.csv",
        "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission)\n"
        'Participant 11,Jane Doe,Submitted for grading - 2 hours late,,8.00,"Monday, 4 March 2030, 10:59 PM"\n',
    )
    ran = term.grade("download", "--roster", "roster.csv", "--upload", "up")
    assert "Held back: 1" in ran.err and "The site says late" in ran.err


def test_work_with_no_time_is_not_final_unless_the_site_would_have_said_late(term, write):
    term.rubric(policy())
    write("download/doejane_11_500_knn.py", term.right)
    write("download/rick/knn.py", term.right)
    ran = term.grade("download")
    assert "Not final yet: 1 of 2" in ran.err
    assert "Nothing says whether this is late" in ran.rows["rick"]["notes"]


def test_gradescopes_lateness_follows_the_wall_clock_too(term, write):
    term.rubric(policy(SATURDAY))
    write("class/al/knn.py", term.right)
    write(
        "roster.csv",
        "SID,Submission Time,Lateness (H:M:S)\nal,2030-11-03 19:30:00 -0500,24:30:00\n",
    )
    assert term.grade("class", "--roster", "roster.csv").scores == {"al": 7.2}
