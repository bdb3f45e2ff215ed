"""Reading an assignment's folder, and naming the faults in it."""

import json
import re
import tomllib
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from inspect import getsource, unwrap
from pathlib import Path

from classbook.course.assignment.edits import Edit
from classbook.course.assignment.key import unpack
from classbook.course.assignment.publishing import Folder
from classbook.course.assignment.requirements import require_installed
from classbook.course.assignment.rubric import BOTH, one_of
from classbook.course.assignment.skeleton import cut_skeleton, top_names
from classbook.course.assignment.steps import read_step
from classbook.course.checking.modules import helpers
from classbook.course.checking.published import SETTINGS
from classbook.course.checking.tracing import Step
from classbook.errors import InputError
from classbook.resources import project_file, relative_file
from classbook.text import decode

NAME = "assignment.toml"
KINDS: dict[str, type] = {"title": str, "keep": dict, "files": dict}
TABLES = "mistake", "variant", "step"  # Each of these is written as [[name]].
KINDS |= dict.fromkeys(["modules", "helpers", "scripts", "skip", *TABLES], list)
KINDS["words"] = list  # Folders written for release 0.1.0 may have it. It has no effect.
KIT_NAMES = ("check", "checks", "checking", "hand_in", "test_checks", "problems", "marking", "kit")


def sources(name: str) -> list["Source"]:
    """Open a folder by its path, a shipped one by its name, or all that "both" stands for."""
    shipped, path = project_file("assignments"), Path(name.removesuffix(NAME))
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


class Source:
    def __init__(self, folder: Path) -> None:
        self.folder, self.toml = folder, read_text(folder / NAME)
        self.name = re.sub(r"[^\w-]+", "_", folder.resolve().name).strip("_")  # easy to type
        settings = self._settings()
        self.folders = [relative_file(folder.resolve(), n) for n in (".", *settings["helpers"])]
        paths = {Path(name).name: relative_file(folder, name) for name in settings["modules"]}
        self.modules = {file: read_text(path) for file, path in paths.items()}
        self.skeletons = {
            file: cut_skeleton(text, str(paths[file]), settings["keep"].get(paths[file].stem))
            for file, text in self.modules.items()
        }
        self.mistakes = [self._edit("mistake", *each) for each in enumerate(settings["mistake"])]
        self.variants = [self._edit("variant", *each) for each in enumerate(settings["variant"])]
        steps = [asdict(self._step(*each)) for each in enumerate(settings["step"])]
        beside = Folder(self.folders, _encoded(self.modules))
        self.solution, (data, self.withheld) = beside.solution, beside.data()
        given = beside.with_imports(_encoded(self.skeletons)) | data
        given = {name: content for name, content in given.items() if name not in self.modules}
        stated = {name: settings[name] for name in ("title", "scripts", "files", "skip")}
        stated |= {"name": self.name, "skeletons": self.skeletons, "given": list(given)}
        stated |= {"steps": steps}
        self.assignment = unpack(beside.checks | given | {SETTINGS: json.dumps(stated).encode()})
        require_installed([self.assignment])
        self._require_checks()

    def _require_checks(self) -> None:
        with self.faults_named():
            checks = self.assignment.checks if (self.folder / "checks.py").is_file() else []
        if not checks:
            raise InputError(f"{self.folder / 'checks.py'} is missing, or has no `@check`.")
        for check in (*checks, *self.assignment.pictures):
            if (file := f"{check.module}.py") not in self.modules:
                raise self.fault(f"{check.where}: {NAME} lists no module {file}.")
            code = unwrap(check.test).__code__
            module = re.escape("".join(code.co_varnames[:1]))
            used = set(re.findall(rf"\b{module}\.(\w+)", getsource(code)))
            if lost := used & top_names(self.modules[file]) - top_names(self.skeletons[file]):
                raise self.fault(f"{check.where}: this uses {min(lost)}, which the skeleton lacks.")

    def _where(self, pattern: str, after: int = 0) -> str:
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
        try:
            for name, value in given.items():
                one_of(name, list(KINDS), "setting")
                item = dict if name in TABLES else str
                if type(value) is not KINDS[name] or (
                    isinstance(value, list) and not all(isinstance(each, item) for each in value)
                ):
                    form = f"written [[{name}]]" if item is dict else f"a {KINDS[name].__name__}"
                    raise ValueError(f"{name} must be {form}")
            name, paths = "modules", [relative_file(self.folder, m) for m in settings["modules"]]
            if not paths:
                raise ValueError('list the solutions, as in modules = ["solution.py"]')
            for path in paths:
                if path.suffix != ".py" or not path.is_file():
                    raise ValueError(f"{path} is no Python file")
                if path.stem in KIT_NAMES or not path.stem.isidentifier():
                    raise ValueError(f"a kit cannot import a solution named {path.name}")
            for name, kept in settings["keep"].items():
                one_of(name, [path.stem for path in paths], "module")
                if not isinstance(kept, list):
                    raise ValueError(f"{name} must be a list of names")
        except ValueError as error:
            raise InputError(f"{self._where(rf'^[ []*{re.escape(name)}')}: {error}.") from None
        return settings

    def where_is(self, table: str, number: int, field: str) -> str:
        """Return the file and the line of a field, in the table of this name and number."""
        heads = [found.end() for found in re.finditer(rf"(?m)^ *\[\[ *{table}", self.toml)]
        return self._where(f"^ *{field}", heads[number] if heads else 0)

    def _step(self, number: int, table: dict) -> Step:
        try:
            return read_step(table, self.modules)
        except ValueError as error:
            raise InputError(f"{self.where_is('step', number, 'variable')}: {error}.") from None

    def _edit(self, kind: str, number: int, table: dict) -> Edit:
        where = self.where_is(kind, number, "old")
        fields = ["module", "old", "new"] + (["advice"] if kind == "mistake" else [])
        if set(table) != set(fields) or not all(isinstance(v, str) for v in table.values()):
            number_of = "four" if kind == "mistake" else "three"
            raise InputError(f"{where}: a {kind} has {number_of} texts: {', '.join(fields)}.")
        module, old, new, advice = (table.get(name, "") for name in (*fields[:3], "advice"))
        if (text := self.modules.get(file := f"{module.removesuffix('.py')}.py")) is None:
            raise InputError(f"{where}: `modules` lists no {file}.")
        if (count := text.count(old)) != 1:
            fault = f"in {file} {count} times: quote more of it" if count else f"not in {file}"
            raise InputError(f"{where}: the `old` text, {old!r}, is {fault}.")
        start = text.index(old)
        edit = Edit(file, start, start + len(old), new, " ".join(advice.split()), where)
        try:
            compile(text.replace(old, new), file, "exec")
        except SyntaxError as error:
            raise InputError(f"{where}: with this edit, {file} is not Python: {error}.") from None
        return edit

    def edited(self, *edits: Edit) -> dict[str, bytes]:
        """Return the solution's files, with these edits made."""
        texts = dict(self.modules)
        for edit in sorted(edits, key=lambda edit: -edit.start):
            text = texts[edit.file]
            texts[edit.file] = text[: edit.start] + edit.new + text[edit.end :]
        return self.solution | _encoded(texts)

    def runs(self, module: str, edit: Edit) -> bool:
        """Say whether a module is the edited one, or imports it."""
        return edit.file in (f"{module}.py", *helpers([f"{module}.py"], self.solution))

    def fault(self, message: str) -> InputError:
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
            if isinstance(error, ImportError) and f"{error.name}.py" in self.modules:
                told = "the key holds no solution to import. A check is given its module."
            raise self.fault(f"{where}: {told}") from None
