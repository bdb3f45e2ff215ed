"""What markers read, in one folder: each student's write-up, or their notebook as a page."""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from classbook.course.checking.published import Assignment
from classbook.course.export.feedback import feedback_names
from classbook.course.submissions.listing import NOTEBOOK
from classbook.course.submissions.submission import Submission


def files_to_mark(
    students: Sequence[Submission], assignments: Sequence[Assignment]
) -> Iterator[tuple[str, str | bytes]]:
    """Yield each file with its name, which is the student's as the markers' sheet has it."""
    from classbook.course.export.notebook_page import notebook_page  # It imports Matplotlib.

    skeletons = [text for each in assignments for text in each.notebooks.values()]
    given = {name: each.read(name) for each in assignments for name in each.given}
    for name, work in zip(feedback_names(students), students, strict=True):
        taken: list[str] = []
        for path, content in work.documents.items():
            is_notebook = NOTEBOOK.search(path)
            ending = ".html" if is_notebook else PurePosixPath(path).suffix.lower()
            taken.append(ending)
            number = f", part {taken.count(ending)}" if taken.count(ending) > 1 else ""
            file = f"{name}{number}{ending}"
            if is_notebook:
                title = f"{name}: {PurePosixPath(path).name}"
                yield file, notebook_page(title, content, skeletons, work.files | given)
            else:
                yield file, content
