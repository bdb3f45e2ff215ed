"""The files that some assignments ask for, and how to know each under another name."""

import re
from collections.abc import Sequence
from datetime import datetime
from itertools import takewhile
from pathlib import Path, PurePosixPath

from classbook.course.assignment.answers import is_blank
from classbook.course.checking.notebooks import exported_script, is_notebook
from classbook.course.checking.published import ANSWERS, Assignment

# To a name that is taken, browsers add (1). Canvas adds -1, or a UUID.
COPY_NUMBER = re.compile(
    r"(?:-(\d{1,2})| ?\((\d+)\)|-[\da-f]{8}(?:-[\da-f]{4}){4}[\da-f]{8})+(?=\.)"
)
OUTDATED = re.compile(r"(?<![a-z])(old|backup|bak|draft|skeleton|starter|orig\w*)(?![a-z])", re.I)
CODE = re.compile(r"\.(py|ipynb)(\.txt)?$", re.IGNORECASE)
# This matches the names of hidden files, and of tools' folders such as __pycache__ and venv.
NOT_THE_STUDENTS = r"\.|__(?!init__)|(site-packages|venv|node_modules)$"


def letters(text: str) -> str:
    """Return a name's letters and digits, in lower case."""
    return re.sub(r"[\W_]", "", text).lower()


class ExpectedFiles:
    """The modules and other files to look for, which include `answers` if there are problems."""

    def __init__(
        self, assignments: Sequence[Assignment], answers: bool = False, write_ups: bool = False
    ) -> None:
        self.modules = {file: m for each in assignments for file, m in each.modules.items()}
        self.packages = {file.partition("/")[0] for file in self.modules if "/" in file}
        # For each other file, what the letters of its name must hold.
        self.others = {name: f["like"] for each in assignments for name, f in each.files.items()}
        self.others |= {ANSWERS: "answers.*toml"} if answers else {}
        self.names = [*self.modules, *self.others]
        self.wants_write_ups = write_ups  # They are large, and are read only if markers need them.
        # The course's own files, which lie beside a student's, each have their assignment here.
        self.given = {name: each for each in assignments for name in each.given}
        # hand_in.py names its zip by the assignment, a hyphen and the NetID.
        self.packed_as = re.compile("|".join(f"^{a.name}-" for a in assignments))
        skipped = [re.escape(start) for each in assignments for start in each.skip]
        self.skipped = re.compile("|".join([NOT_THE_STUDENTS, *skipped]))

    def handed_out_as(self, name: str) -> str:
        """Return the name that students know a file by, which differs for a notebook."""
        return self.modules[name].file if name in self.modules else name

    def as_graded(self, name: str, path: PurePosixPath, content: bytes) -> bytes:
        """A .py file that is handed in for a notebook is run as that notebook would be."""
        is_exported = self.handed_out_as(name).endswith(".ipynb") and not is_notebook(content)
        return exported_script(path.name, content) if is_exported else content

    def given_as(self, file_name: str) -> list[str]:
        """Return the paths of the given files that have this name."""
        return [path for path in self.given if PurePosixPath(path).name == file_name]

    def is_as_given(self, name: str, content: bytes) -> bool:
        return name in self.given and content == self.given[name].read(name)

    def home_of(self, path: Path) -> Path:
        """Return the folder of the student whose file this is. A package lies inside that."""
        whole = PurePosixPath(path.resolve())
        # If the path ends in pkg/model.py, as a module's name does, the home is one folder higher.
        depths = [n.count("/") for n in self.modules if _shared_parts(n, whole) > n.count("/")]
        depth = max(depths, default=0)
        return path.parents[depth] if depth < len(path.parents) else path.resolve().parents[depth]

    def may_be_marked(self, name: str) -> bool:
        """Say whether a file of this name is code, or is like one of the other files."""
        alike = any(re.search(like, letters(name)) for like in self.others.values())
        return alike or bool(CODE.search(name))

    def stands_for(self, name: str, path: PurePosixPath, content: bytes) -> bool:
        """Say whether a file could be the one that the handout calls `name`."""
        if name in self.others:
            is_named_so = re.search(self.others[name], letters(path.name))
            return bool(is_named_so) and not CODE.search(path.name)
        return bool(CODE.search(path.name)) and self._could_be_module(name, path, content)

    def _could_be_module(self, name: str, path: PurePosixPath, content: bytes) -> bool:
        """Say whether a file of code could be the module `name`, by its path or by its content.

        A file with the module's name is it, unless it is plainly another module. Any other file
        must define what the module does, and must not be a test or import the module. A notebook
        may do both, as it may hold the work and then try it.
        """
        stem = PurePosixPath(name).stem
        module = self.modules[name]
        defined = {file for file, each in self.modules.items() if each.is_defined_in(content)}
        if any(
            _shared_parts(other, path) > max(1, _shared_parts(name, path)) for other in self.modules
        ):
            return False  # It lies where another module of a package does.
        if _shared_parts(name, path):
            # Two modules whose names differ only in capitals or "_" are easily mixed up.
            namesakes = [
                other for other in defined if letters(PurePosixPath(other).stem) == letters(stem)
            ]
            return name in defined or not namesakes
        own_name = COPY_NUMBER.sub("", path.name)
        is_another = any(
            own_name in (PurePosixPath(file).name, PurePosixPath(self.handed_out_as(file)).name)
            for file in defined - {name}
        )
        is_a_test = re.match(rf"(?i)test(s|er|ing|{stem})?(?![a-z])", path.name)
        if is_another or (is_a_test and not is_notebook(content)):
            return False
        if module.may_be_script and letters(stem) in letters(path.name):
            return True  # A script defines nothing to know it by.
        uses_it = re.search(rf"(?m)^(from|import) ({stem}|checking)\b".encode(), content)
        return name in defined and (is_notebook(content) or not uses_it)

    def is_skeleton(self, name: str, content: bytes) -> bool:
        if name == ANSWERS:
            return is_blank(content)
        return name in self.modules and self.modules[name].is_skeleton(content)

    def rank(
        self, name: str, path: PurePosixPath, content: bytes, attempt: datetime = datetime.min
    ) -> tuple:
        """Return a key that sorts the files which could be `name`, with the one to grade first.

        In order, it prefers real work, the last attempt, the handout's file type, a path with no
        word such as "old", the handout's name, a shallow path, and the highest copy number.
        """
        copy = COPY_NUMBER.search(path.name)
        number = int(copy[1] or copy[2] or 1) if copy else 0
        return (
            not content.strip() or self.is_skeleton(name, content),
            datetime.max - attempt,
            is_notebook(content) != self.handed_out_as(name).endswith(".ipynb"),
            bool(OUTDATED.search(str(path))),
            -_shared_parts(name, path),
            len(path.parts),
            -number,
            path,
        )


def _shared_parts(name: str, path: PurePosixPath) -> int:
    """Count the parts at the end of a path that match `name`, whatever their capitals.

    For pkg/model.py, hw/pkg/model-1.py gives 2, hw/model.ipynb gives 1, and pkg/main.py gives 0.
    """
    file = COPY_NUMBER.sub("", path.name).lower().removesuffix(".txt")
    own = [*path.parts[:-1], re.sub(r"\.ipynb$", ".py", file)]
    pairs = zip(reversed(name.lower().split("/")), reversed(own), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1].lower(), pairs)))
