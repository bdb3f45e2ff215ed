"""Where a student's other files must lie, for the graded code to find them as it did at home."""

from datetime import datetime
from pathlib import PurePosixPath

from classbook.course.submissions.expected import COPY_NUMBER, ExpectedFiles
from classbook.course.submissions.listing import Listing


def supporting_files(
    chosen: dict[str, PurePosixPath], listing: Listing, expected: ExpectedFiles
) -> Listing:
    """Return the files that are not `chosen`, under the paths by which the code may look for them.

    Paths are taken from a chosen file's folder, and then from each folder above. So beside
    hw/model.py, hw/util.py is both util.py and hw/util.py. The first file to claim a path keeps it.
    """

    def rank(path: PurePosixPath) -> tuple:
        file = listing[path]
        return expected.rank("", path, file.content or file.data or b"", file.attempt)

    other_paths = sorted((path for path in listing if path not in chosen.values()), key=rank)
    others = {path: listing[path] for path in other_paths}
    supporting: Listing = {}
    for home in _homes(chosen):
        for path, file in _seen_from(home, others).items():
            supporting.setdefault(path, file)
    for module, path in chosen.items():
        package = PurePosixPath(module).parent
        if package.name not in ("", path.parent.name):
            supporting = _put_in_package(supporting, package, expected) | supporting
    return {path: file for path, file in supporting.items() if str(path) not in expected.names}


def _homes(chosen: dict[str, PurePosixPath]) -> list[PurePosixPath]:
    """Return the folders in which the code may have been run, the nearest first."""
    homes: list[PurePosixPath] = []
    for name, path in chosen.items():
        # For pkg/model.py they start at the folder that holds pkg, unless a site has dropped pkg.
        homes += path.parents[name.count("/") :] or path.parents
    return list(dict.fromkeys(homes))


def _seen_from(home: PurePosixPath, files: Listing) -> Listing:
    """Return the files below a folder, under their paths from there."""
    below = {path.relative_to(home): file for path, file in files.items() if home in path.parents}
    # A data file keeps its own name, since the 2 of weights-2.csv may be meant. Any file may also
    # be a copy with a number added, and takes the plain name if its attempt is later.
    claims = [(path, file) for path, file in below.items() if path.suffix != ".py"]
    claims += [(PurePosixPath(COPY_NUMBER.sub("", str(p))), file) for p, file in below.items()]
    latest_first = sorted(claims, key=lambda claim: datetime.max - claim[1].attempt)
    seen: Listing = {}
    for path, file in latest_first:
        seen.setdefault(path, file)
    return seen


def _put_in_package(supporting: Listing, folder: PurePosixPath, expected: ExpectedFiles) -> Listing:
    """A site may drop all folders. A helper then goes where the course's file of that name lies,
    or else beside the module."""
    given = {PurePosixPath(name).name: PurePosixPath(name) for name in expected.given}
    flat = [path for path in supporting if len(path.parts) == 1 and path.suffix == ".py"]
    return {given.get(p.name, folder / p): supporting[p] for p in flat if p.name != "__init__.py"}
