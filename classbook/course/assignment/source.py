"""Reading an assignment's folder, and naming the faults in it."""

import json
import re
import tomllib
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from pkgutil import resolve_name
from posixpath import dirname, normpath

from classbook.course.assignment.data_files import DataSorter, Listing
from classbook.course.assignment.edits import Edit, read_edit, replaced
from classbook.course.assignment.given_away import SOLUTIONS_NAMES
from classbook.course.assignment.key import unpack
from classbook.course.assignment.mentions import names_in_modules
from classbook.course.assignment.publishing import Folder
from classbook.course.assignment.requirements import require_installed
from classbook.course.assignment.rubric import BOTH, one_of
from classbook.course.assignment.skeleton import cut_skeleton, lost_methods, task_names, top_names
from classbook.course.assignment.steps import read_step
from classbook.course.checking.declaring import module_file, module_name
from classbook.course.checking.helper_modules import helpers
from classbook.course.checking.naming import path_strings
from classbook.course.checking.published import FOR_PROBLEMS, SETTINGS
from classbook.course.checking.tracing import SolutionStep
from classbook.errors import InputError
from classbook.resources import project_file, relative_file
from classbook.text import decode

NAME = "assignment.toml"
KINDS: dict[str, type] = {"title": str, "keep": dict, "files": dict}
TABLES = "mistake", "variant", "step"  # Each of these is written as [[name]].
KINDS |= dict.fromkeys(["modules", "helpers", "scripts", "skip", "forbid", *TABLES], list)
KINDS |= {"hand_out": list, "keep_back": list}
KIT_NAMES = ("check", "checks", "checking", "hand_in", "test_checks", "problems", "marking", "kit")


def sources(name: str) -> list["Source"]:
    """Open a folder by its path, a shipped one by its name, or all that "both" stands for."""
    shipped = project_file("assignments")
    path = Path(name.removesuffix(NAME))
    names = sorted(file.parent.name for file in shipped.glob(f"*/{NAME}"))
    if (path / NAME).is_file():
        return [Source(path)]
    if name not in (*names, BOTH):
        raise InputError(f"{name} holds no {NAME}, and is none of {', '.join(names)} and {BOTH}.")
    both = tomllib.loads((shipped / "both.toml").read_text("utf-8"))["assignments"]
    return [Source(shipped / each) for each in (both if name == BOTH else [name])]


def _encoded(texts: dict[str, str]) -> dict[str, bytes]:
    return {file: text.encode() for file, text in texts.items()}


def read_text(path: Path) -> str:
    """Return a text file of the instructor's, with LF at the end of each line."""
    try:
        return re.sub(r"\r\n?", "\n", decode(path.read_bytes()))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as that.") from None


def _require_real(name: str) -> None:
    """A misspelt name would forbid nothing. A library that is not installed cannot be used."""
    if not all(part.isidentifier() for part in name.split(".")):
        raise ValueError(f"{name!r} is not a name such as sklearn.neighbors")
    if find_spec(name.partition(".")[0]):
        try:
            resolve_name(name)
        except (ImportError, AttributeError):
            raise ValueError(f"{name.partition('.')[0]} has no {name}") from None


def _require_form(name: str, value: object) -> None:
    one_of(name, list(KINDS), "setting")
    item_type = dict if name in TABLES else str
    items = value if isinstance(value, list) else []
    if type(value) is not KINDS[name] or not all(isinstance(each, item_type) for each in items):
        form = f"written [[{name}]]" if item_type is dict else f"a {KINDS[name].__name__}"
        raise ValueError(f"{name} must be {form}")


def _require_solutions(paths: list[Path]) -> None:
    if not paths:
        raise ValueError('list the solutions, as in modules = ["solution.py"]')
    for path in paths:
        if path.suffix not in (".py", ".ipynb") or not path.is_file():
            raise ValueError(f"{path} is no Python file or notebook")
        if not path.stem.isidentifier():
            raise ValueError(f"a kit cannot import a solution named {path.name}")


class Source:
    """An assignment's folder. Each module is known by its file in the kit, a notebook's as .py.

    `modules` has each solution's text, and `skeletons` has it with the tasks cut out. `solution`
    has the solutions' files with all that they import. `assignment` is what a key holds: the
    checks, skeletons and data, and no solution. `data` has the data files, by who gets them.
    `unused` names the files that go nowhere, though the instructor has not kept them back.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.toml = read_text(folder / NAME)
        # The name should be easy to type.
        self.name = re.sub(r"[^\w-]+", "_", folder.resolve().name).strip("_")
        settings = self._settings()
        self.folders = [relative_file(folder.resolve(), n) for n in (".", *settings["helpers"])]
        self._checks = "".join(map(read_text, folder.glob("checks.py")))
        self.modules: dict[str, str] = {}
        self.skeletons: dict[str, str] = {}
        self._notebooks: dict[str, str] = {}
        self._parts: dict[str, dict[str, list[str]]] = {}
        self._paths = self._files(settings["modules"])
        for file, name in self._paths.items():
            self._read_module(file, relative_file(folder, name), settings["keep"])
        self.mistakes = [self._edit("mistake", *each) for each in enumerate(settings["mistake"])]
        self.variants = [self._edit("variant", *each) for each in enumerate(settings["variant"])]
        files = Folder(self._with_modules_folders(), _encoded(self.modules), settings["modules"])
        self.solution = files.solution_files
        sorter = self._sorter(settings, files)
        self.data = sorter.sort()
        key_files = self._key_files(settings, files, sorter.scripts)
        self.assignment = unpack(key_files)
        accounted_for = [NAME, *key_files, *self.solution, *self.data.withheld]
        self.unused = [n for n in files.besides(accounted_for) if not sorter.keep_back.covers(n)]
        require_installed([self.assignment])
        self._require_checks()
        self._require_no_way_up()
        self._require_no_code_in(sorter.keep_back)

    def _with_modules_folders(self) -> list[Path]:
        """Return the folders to look in. A module that loses its folder brings that one's files."""
        moved = [name for file, name in self._paths.items() if "/" not in file]
        parents = [(self.folders[0] / name).parent.resolve() for name in moved]
        inner = [parent for parent in parents if parent.is_relative_to(self.folders[0])]
        return list(dict.fromkeys([*self.folders, *inner]))

    def _sorter(self, settings: dict, files: Folder) -> DataSorter:
        sorter = DataSorter(files, " ".join(self._notebooks.values()), settings)
        with self._faults_in("hand_out"):
            sorter.hand_out.require_each_in([*sorter.names, *sorter.scripts])
        with self._faults_in("keep_back"):
            sorter.keep_back.require_each_in([*sorter.names, *sorter.script_names])
        return sorter

    def _key_files(
        self, settings: dict, files: Folder, scripts: dict[str, bytes]
    ) -> dict[str, bytes]:
        """Return all that a key holds. The files that are *given* will lie beside a student's."""
        data = self.data
        given = files.with_imports(_encoded(self.skeletons)) | scripts | data.given
        given = {name: content for name, content in given.items() if name not in self.modules}
        stored = {name: settings[name] for name in ("title", "scripts", "files", "skip", "forbid")}
        stored |= {
            "name": self.name,
            "skeletons": self.skeletons,
            "given": list(given),
            "steps": [asdict(self._step(*each)) for each in enumerate(settings["step"])],
            "notebooks": self._notebooks,
            "parts": self._parts,
            "hand_out": settings["hand_out"],
            FOR_PROBLEMS: [*files.problems_code(), *data.for_problems],
        }
        # The solution takes these names from the given code, so `given_away.py` need not ask about
        # them. A member's name starts with a dot. A name that the given code does not even spell
        # is the solution's own, and stays out of the key.
        given_code = b" ".join(content for name, content in given.items() if name.endswith(".py"))
        taken = names_in_modules(self.modules.values(), given)
        stored[SOLUTIONS_NAMES] = sorted(n for n in taken if n.lstrip(".").encode() in given_code)
        return files.key_files | data.for_problems | given | {SETTINGS: json.dumps(stored).encode()}

    def _files(self, modules: list[str]) -> dict[str, str]:
        """Return each module's path by its file in the kit.

        "pkg/model.py" keeps that path in the kit. It becomes plain "model.py" if checks.py calls
        it just "model" (it is then *bare*), or if its path cannot be imported, as "../model.py"
        cannot. A notebook always loses its folder.
        """
        files: dict[str, str] = {}
        for name in modules:
            path = PurePosixPath(normpath(name))
            is_bare = self._is_called(path.stem) and not self._is_called(module_name(str(path)))
            is_importable = all(part.isidentifier() for part in path.with_suffix("").parts)
            is_in_package = (
                path.parent.name and (self.folder / path.parent / "__init__.py").exists()
            )
            if is_bare and is_importable and is_in_package:
                raise InputError(
                    f"{self.folder / 'checks.py'}: {name} is part of a package, so its name is "
                    f'"{module_name(str(path))}".'
                )
            is_flat = is_bare or not is_importable or path.suffix == ".ipynb"
            file = module_file(path.name if is_flat else str(path))
            if files.setdefault(file, name) != name:
                raise InputError(f"{self._where('^modules')}: two modules would be {file}.")
            if module_name(file).partition(".")[0] in KIT_NAMES:
                raise InputError(
                    f"{self._where('^modules')}: a kit cannot import a solution named {file}."
                )
        return files

    def _is_called(self, name: str) -> bool:
        """Say whether checks.py names a module so, as the first of a call's arguments."""
        quoted = rf"[\"']{re.escape(name)}(\.py|\.ipynb)?[\"']"
        return bool(re.search(rf"\w\(\s*(module\s*=\s*)?{quoted}\s*,", self._checks))

    def _read_module(self, file: str, path: Path, keep: dict[str, list[str]]) -> None:
        # `[keep]` may name the module as the kit does, as `modules` does, or by its stem.
        names = module_name(file), module_name(self._paths[file]), path.stem
        kept = next((keep[name] for name in names if name in keep), None)
        if path.suffix == ".py":
            self.modules[file] = read_text(path)
            self.skeletons[file] = cut_skeleton(self.modules[file], str(path), kept)
            self._parts[file] = task_names(self.modules[file], self._checks)
            return
        if kept is not None:
            raise InputError(
                f"{self._where('keep')}: in a notebook, use `# HIDE` in place of this."
            )
        from classbook.course.assignment.master import read_master  # It imports nbformat.

        master = read_master(path, module_name(file), self._checks)
        self.modules[file] = master.solution
        self.skeletons[file] = master.skeleton
        self._notebooks[file] = master.notebook
        self._parts[file] = master.parts

    def _require_checks(self) -> None:
        """Raise unless there are checks, and each uses only modules and names that students get."""
        with self.faults_named():
            checks = self.assignment.checks if (self.folder / "checks.py").is_file() else []
        if not checks:
            raise InputError(f"{self.folder / 'checks.py'} is missing, or has no `@check`.")
        for check in (*checks, *self.assignment.pictures):
            if check.file not in self.modules:
                raise self.fault(f"{check.where}: {NAME} lists no module {check.file}.")
            kept = top_names(self.skeletons[check.file]) | self.assignment.modules[check.file].names
            lost = check.names_used & top_names(self.modules[check.file]) - kept
            if not check.once:  # A property may ask whether a method is there.
                dropped = lost_methods(self.modules[check.file], self.skeletons[check.file])
                lost |= check.attributes_used & dropped
            if lost:
                raise self.fault(f"{check.where}: this uses {min(lost)}, which the skeleton lacks.")

    def _require_no_way_up(self) -> None:
        """A module that loses its folder cannot reach the data by "..", as the solution did."""
        for file, name in self._paths.items():
            for text in path_strings([self.skeletons[file].encode()]):
                target = normpath(f"{dirname(name)}/{text}")
                if "/" not in file and text.startswith("../") and target in self.assignment.given:
                    raise InputError(
                        f"{self.folder / name} is handed out with no folder, so {text} would be "
                        f"lost. Move it beside {NAME}, and write {target}."
                    )

    def _require_no_code_in(self, keep_back: Listing) -> None:
        """Python files go to students if they are imported, so a list cannot keep one back."""
        for name in self.assignment.given:
            if name.endswith(".py") and keep_back.covers(name):
                raise InputError(
                    f"{self._where('^keep_back')}: {name} is imported, or is part of a package, "
                    "so students would get it. Move it, or list only data files."
                )

    def _where(self, pattern: str, after: int = 0) -> str:
        """Name assignment.toml and the line of a pattern's first match from the offset `after`."""
        found = re.compile(pattern, re.MULTILINE).search(self.toml, after)
        line = self.toml.count("\n", 0, found.end() if found else after) + 1
        return f"{self.folder / NAME}, line {line}"

    def _settings(self) -> dict:
        try:
            given = tomllib.loads(self.toml)
        except ValueError as error:
            raise InputError(f"{self.folder / NAME}: {error}.") from None
        settings: dict = {name: kind() for name, kind in KINDS.items()}
        settings |= {"title": self.name} | given
        for name, value in given.items():
            with self._faults_in(name):
                _require_form(name, value)
        with self._faults_in("modules"):
            paths = [relative_file(self.folder, each) for each in settings["modules"]]
            _require_solutions(paths)
        for name, kept in settings["keep"].items():
            with self._faults_in(name):
                if name not in map(module_name, settings["modules"]):
                    one_of(name, [path.stem for path in paths], "module")
                if not isinstance(kept, list):
                    raise ValueError(f"{name} must be a list of names")
        with self._faults_in("forbid"):
            for forbidden in settings["forbid"]:
                _require_real(forbidden)
        return settings

    @contextmanager
    def _faults_in(self, setting: str) -> Iterator[None]:
        """Turn a ValueError into a message that has the setting's line."""
        try:
            yield
        except ValueError as error:
            raise InputError(f"{self._where(rf'^[ []*{re.escape(setting)}')}: {error}.") from None

    def where_is(self, table: str, number: int, field: str) -> str:
        """Return the file and the line of a field, in the table of this name and number."""
        heads = [found.end() for found in re.finditer(rf"(?m)^ *\[\[ *{table}", self.toml)]
        return self._where(f"^ *{field}", heads[number] if heads else 0)

    def _step(self, number: int, table: dict) -> SolutionStep:
        try:
            return read_step(table, self.modules)
        except ValueError as error:
            raise InputError(f"{self.where_is('step', number, 'variable')}: {error}.") from None

    def _edit(self, kind: str, number: int, table: dict) -> Edit:
        where = self.where_is(kind, number, "old")
        try:
            return replace(read_edit(kind, table, self.modules), where=where)
        except ValueError as error:
            raise InputError(f"{where}: {error}.") from None

    def edited(self, *edits: Edit) -> dict[str, bytes]:
        """Return the solution's files, with these edits made."""
        texts = {}
        for file, text in self.modules.items():
            own = [each for edit in edits if edit.file == file for each in edit.replacements]
            texts[file] = replaced(text, own)
        return self.solution | _encoded(texts)

    def runs(self, module: str, edit: Edit) -> bool:
        """Say whether a module is the edited one, or imports it."""
        file = module_file(module)
        return edit.file in (file, *helpers([file], self.solution))

    def fault(self, message: str) -> InputError:
        """Return an error that names the instructor's folder, and not its temporary copy."""
        return InputError(message.replace(str(self.assignment.folder), str(self.folder)))

    @contextmanager
    def faults_named(self) -> Iterator[None]:
        """Turn an exception in the instructor's code into a message with its file and line."""
        try:
            yield
        except InputError as error:
            raise self.fault(str(error)) from None
        except SyntaxError as error:
            raise self.fault(f"{error.filename}, line {error.lineno}: {error.msg}.") from None
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [f for f in frames if f.filename.startswith(str(self.assignment.folder))]
            where = f"{own[-1].filename}, line {own[-1].lineno}" if own else self.folder
            told = f"{type(error).__name__}: {error}"
            if isinstance(error, ImportError) and module_file(error.name or "") in self.modules:
                told = "the key holds no solution to import. A check is given its module."
                if str(where).partition(",")[0].endswith("__init__.py"):
                    told += " Reach the package's other files through that, or empty this file."
            raise self.fault(f"{where}: {told}") from None
