"""Reading an assignment's folder, and choosing what of it may be published."""

import json
import re
import tomllib
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from classbook.course.authoring.skeleton import cut_skeleton
from classbook.course.checking.modules import helpers
from classbook.course.checking.published import SETTINGS
from classbook.course.grading.key import unpack
from classbook.course.grading.rubric import BOTH, one_of
from classbook.errors import InputError
from classbook.resources import project_file, relative_file

NAME = "assignment.toml"
KINDS: dict[str, type] = {"title": str, "keep": dict, "files": dict}
KINDS |= dict.fromkeys(["modules", "mistake", "helpers", "scripts", "words", "skip"], list)
IN_THE_KEY = ("checks.py", "marking.py", "problems.py", "README.md", "requirements.txt")
DATA = re.compile(r"data/.*|[^/]*\.(csv|tsv|dat|data|txt|json|npy|npz|parquet|arff|gz)")
PRIVATE = re.compile(rb"(?m)^ *# TASK:|\A.*\bstudent_id\b")  # a solution's copy, a roster, marks
MOST_BYTES = 100 * 2**20


@dataclass
class Edit:
    """A known mistake: `new` in the place of a solution's characters from `start` to `end`."""

    file: str
    start: int
    end: int
    new: str
    advice: str
    where: str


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


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as that.") from None


class Source:
    def __init__(self, folder: Path) -> None:
        self.folder, self.name, self.toml = folder, folder.resolve().name, read_text(folder / NAME)
        settings = self._settings()
        self.folders = [relative_file(folder.resolve(), n) for n in (".", *settings["helpers"])]
        paths = {Path(name).name: relative_file(folder, name) for name in settings["modules"]}
        self.modules = {file: read_text(path) for file, path in paths.items()}
        self.skeletons = {
            file: cut_skeleton(text, str(paths[file]), settings["keep"].get(paths[file].stem))
            for file, text in self.modules.items()
        }
        self.mistakes = [self._edit(*each) for each in enumerate(settings["mistake"])]
        self.assignment = unpack(self._published(settings))
        with self.faults_named():
            checks = self.assignment.checks
        if not checks:
            raise InputError(f"{folder / 'checks.py'} declares no check: see `checking.check`.")
        for check in checks:
            if f"{check.module}.py" not in self.modules:
                raise self.fault(f"{check.where}: {NAME} lists no module {check.module}.py.")

    def _where(self, pattern: str, after: int = 0) -> str:
        found = re.compile(pattern, re.MULTILINE).search(self.toml, after)
        line = self.toml.count("\n", 0, found.end() if found else after) + 1
        return f"{self.folder / NAME}, line {line}"

    def _settings(self) -> dict:
        try:
            given = tomllib.loads(self.toml)
        except ValueError as error:
            raise InputError(f"{self.folder / NAME}: {error}.") from None
        settings = {name: kind() for name, kind in KINDS.items()} | {"title": self.name} | given
        try:
            for name, value in given.items():
                one_of(name, list(KINDS), "setting")
                item = dict if name == "mistake" else str
                if type(value) is not KINDS[name] or (
                    isinstance(value, list) and not all(isinstance(each, item) for each in value)
                ):
                    form = "written [[mistake]]" if item is dict else f"a {KINDS[name].__name__}"
                    raise ValueError(f"{name} must be {form}")
            name, stems = "modules", [Path(each).stem for each in settings["modules"]]
            found = [relative_file(self.folder, each) for each in settings["modules"]]
            if absent := [path for path in found if path.suffix != ".py" or not path.is_file()]:
                raise ValueError(f"{absent[0]} is no Python file")
            if not stems:
                raise ValueError('list the solutions, as in modules = ["solution.py"]')
            for name in settings["keep"]:
                one_of(name, stems, "module")
        except ValueError as error:
            raise InputError(f"{self._where(rf'^[ []*{re.escape(name)}')}: {error}.") from None
        return settings

    def _edit(self, number: int, mistake: dict) -> Edit:
        heads = [found.end() for found in re.finditer(r"(?m)^ *\[\[ *mistake", self.toml)]
        where = self._where("^ *old", heads[number] if heads else 0)
        fields = ["module", "old", "new", "advice"]
        if set(mistake) != set(fields) or not all(isinstance(v, str) for v in mistake.values()):
            raise InputError(f"{where}: a mistake has four texts: {', '.join(fields)}.")
        module, old, new, advice = map(mistake.get, fields, [""] * 4)
        text = self.modules.get(file := f"{module.removesuffix('.py')}.py", "")
        if (count := text.count(old)) != 1:
            fault = (
                f"is in {file} {count} times: quote more of it" if count else f"is not in {file}"
            )
            raise InputError(f"{where}: the `old` text, {old!r}, {fault}.")
        start = text.index(old)
        edit = Edit(file, start, start + len(old), new, " ".join(advice.split()), where)
        try:
            compile(text.replace(old, new), file, "exec")
        except SyntaxError as error:
            raise InputError(f"{where}: with this edit, {file} is not Python: {error}.") from None
        return edit

    def _published(self, settings: dict) -> dict[str, bytes]:
        """Return the checks, the data, and the code that they or the skeletons import."""
        paths = {
            path.relative_to(top).as_posix(): path
            for top in reversed(self.folders)
            for path in _files(top)
        }
        code = {name: path.read_bytes() for name, path in paths.items() if name.endswith(".py")}
        solutions = {file: text.encode() for file, text in self.modules.items()}
        self.solution = solutions | {n: code[n] for n in helpers(solutions, code | solutions)}
        code = {name: text for name, text in code.items() if name not in solutions}
        skeletons = {file: text.encode() for file, text in self.skeletons.items()}
        files = {name: paths[name].read_bytes() for name in IN_THE_KEY if name in paths}
        words = b" ".join([*files.values(), *solutions.values()]).decode(errors="replace")
        given = [
            name
            for name in sorted(paths.keys() - {*files, *code, *solutions, NAME})
            if DATA.fullmatch(name) or re.search(rf"['\"`(/]{re.escape(name)}\b", words)
        ]
        if sum(paths[name].stat().st_size for name in given) > MOST_BYTES:
            raise InputError(f"{self.folder} holds over {MOST_BYTES >> 20} MB of data files.")
        given += helpers(skeletons, code | skeletons)
        files |= {name: paths[name].read_bytes() for name in (*given, *helpers(files, code))}
        files = {
            n: text for n, text in files.items() if n in IN_THE_KEY or not PRIVATE.search(text)
        }
        stated = {name: settings[name] for name in ("title", "scripts", "files", "words", "skip")}
        stated |= {"name": self.name, "skeletons": self.skeletons}
        stated["given"] = [name for name in given if name in files]
        return files | {SETTINGS: json.dumps(stated, indent=1).encode()}

    def edited(self, *edits: Edit) -> dict[str, bytes]:
        """Return the solution's files, with these edits made."""
        texts = dict(self.modules)
        for edit in sorted(edits, key=lambda edit: -edit.start):
            texts[edit.file] = (
                texts[edit.file][: edit.start] + edit.new + texts[edit.file][edit.end :]
            )
        return self.solution | {file: text.encode() for file, text in texts.items()}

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
            raise self.fault(f"{where}: {type(error).__name__}: {error}") from None


def _files(folder: Path) -> Iterator[Path]:
    """Yield the files, but for hidden ones, kits and environments."""
    for path in sorted(folder.glob("[!.]*")):
        if path.is_file():
            yield path
        elif not any((path / sign).exists() for sign in ("key/key.json", "pyvenv.cfg")):
            yield from _files(path)
