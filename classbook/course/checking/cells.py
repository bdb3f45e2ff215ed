"""Running a notebook's script as a module. A statement that fails or never ends is passed over.

The statements run one by one, in the order that `arranging.py` gives. One is *needed* if a name
that the checks use rests on it. The others share a small *spare* budget of time (`timing.py`). When
a statement meets an unset name, what sets that is fetched from a later cell or from the skeleton
(the *given* statements), and the statement is tried again.
"""

import __future__

import ast
import builtins
import linecache
import re
import sys
import time
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import CodeType, ModuleType
from typing import NamedTuple
from unittest.mock import patch

from .arranging import arranged
from .draws import Seedings, current_states, restore
from .failures import NOT_WRITTEN, Absent, OutOfTime, origin
from .forbidding import guarded
from .localising import LOCALISE, Localiser
from .modules import ExpectedModule, raises_not_implemented
from .notebooks import file_name, line_name
from .scripts import IS_NOTEBOOK
from .statements import Statement, bound_by, needed_for, plotting_names, statements_of
from .timing import TimeBudget, cpu_limit

MAX_NOTES = 4
MAIN_GUARD = "if __name__ == '__main__':"
GIVEN = "<the skeleton>"  # This is the file of a statement that was deleted, and is put back.


@dataclass
class Setting:
    """What a notebook is run for, and with how much time."""

    wanted: Collection[str]  # The checks use these names.
    data_files: Collection[str]
    seconds: float
    is_wary: bool = False  # An earlier try never ended, so only what is needed is begun.


class _Note(NamedTuple):
    """Why a statement was passed over."""

    text: str
    is_needed: bool


class Notebook:
    """One run of a script's statements, in the namespace of a new module."""

    def __init__(
        self, name: str, path: Path, script: str, expected: ExpectedModule, setting: Setting
    ):
        self.module = ModuleType(name)
        self.module.__file__ = str(path)
        self.namespace = vars(self.module)  # The statements run with this as their globals.
        self.lines = script.split("\n")
        self.expected = expected
        self.setting = setting
        # A notebook that stands in for a module already has whatever it would import from that.
        own = [each for each in statements_of(script) if not _imports_from(each, name)]
        self.pending = arranged(own, expected)
        # The skeleton's own statements supply any name that the student's leave unset.
        self.given = [e for e in expected.statements if e.binds and e not in self.pending]
        self.mentioned: set[str] = set()  # The statements so far have read these names.
        self.needed = needed_for(setting.wanted, [*self.given, *self.pending])
        # Each name that was left unset has the error that caused that.
        self.failures: dict[str, BaseException] = {}
        self.notes: dict[str, _Note] = {}  # A cell has at most one.
        # Each name has the statements that have set it.
        self.setters: dict[str, list[Statement]] = defaultdict(list)
        self.definitions: dict[str, object] = {}  # These are the tasks' functions and classes.
        self.seedings = Seedings()
        self.own_functions = set(re.findall(r"\bdef (\w+)", script))  # Methods count too.
        self.plotting = plotting_names([*self.given, *self.pending])
        self.localiser = Localiser(setting.data_files)
        self.budget = TimeBudget(setting.seconds, setting.is_wary)
        is_lazy = "from __future__ import annotations" in self.lines
        self.flags = __future__.annotations.compiler_flag if is_lazy else 0
        # Tracebacks and the tracer read the script from here, as it need not be on disk.
        lines = [f"{line}\n" for line in self.lines]
        linecache.cache[str(path)] = len(script), None, lines, str(path)

    def run(self) -> list[str]:
        """Run the statements, and return notes on those that were passed over."""
        names = self.namespace
        names |= {"display": print, "get_ipython": lambda: None, IS_NOTEBOOK: True}
        names["__getattr__"] = self._lacking
        names[LOCALISE] = self.localiser.local_path
        sys.modules[self.module.__name__] = self.module
        no_waiting = patch("time.sleep", lambda _: None)
        with no_waiting, patch("builtins.input", _no_input), self.seedings.watched():
            while self.pending:
                statement = self.pending.pop(0)
                self._run(statement, statement in self.needed)
            for name in sorted(bound_by(self.given)):
                if name not in names and name not in self.failures:
                    self._supply(name, "", name in self.setting.wanted)
        self._restore_definitions()
        return [*self._on_cells(), *self._on_variables()]

    def _restore_definitions(self) -> None:
        """Put back a task's function or class if its name was overwritten.

        That may be by `score = score(X)`, or by an import. `from x import *` is in no list of
        setters, so a definition is also put back when it seems to be the last setter itself.
        """
        for name, value in self.definitions.items():
            last = self.setters[name][-1]
            if not callable(self.namespace.get(name)) or last.is_import or last.is_definition:
                self.namespace[name] = value

    def _on_cells(self) -> list[str]:
        """Return the first few notes, those on needed cells first."""
        notes = [note.text for note in sorted(self.notes.values(), key=lambda n: not n.is_needed)]
        if len(notes) > MAX_NOTES:
            notes[MAX_NOTES:] = [f"So was a line in {len(notes) - MAX_NOTES} more cells."]
        return notes

    def _on_variables(self) -> Iterator[str]:
        """Name the last cell to set a task's variable, if several of the student's do."""
        for name in sorted(self.expected.variables & {*self.setting.wanted}):
            own = [each for each in self.setters[name] if each.text not in self.expected.texts]
            cells = [each.cell for each in own]
            if len(set(cells)) > 1:
                yield f"`{name}` is set in several cells, last in {cells[-1]}."

    def _lacking(self, name: str) -> object:
        """A check that asks for a variable is given the error that kept it from being set."""
        if name in self.failures:
            raise self.failures[name]
        kind = Absent if name in self.expected.names else AttributeError
        raise kind(f"the notebook has no {name}")

    def _run(self, statement: Statement, is_needed: bool) -> None:
        """Run a statement, and record the names that it set, or why it failed.

        A name that is not set yet is fetched from a later cell, or from the skeleton, and the
        statement is tried again. A plot that no check needs is skipped.
        """
        if not (is_needed or statement.is_definition) and statement.reads & self.plotting:
            return self._fail(statement, Absent("no plot is drawn"), is_new=False)  # It is slow.
        self.mentioned |= statement.reads
        if not statement.is_definition:
            self._define_later_functions()
        while error := self._attempt(statement, is_needed):
            unset = (error.name or "") if isinstance(error, NameError) else ""
            if unset in self.failures:
                return self._fail(statement, self.failures[unset], is_new=False)
            if unset and self._supply(unset, statement.cell, is_needed):
                continue
            if unset in self.expected.names:
                error = Absent(f"the notebook has no {unset}")
            return self._fail(statement, error, is_new=True)
        self._record(statement)

    def _record(self, statement: Statement) -> None:
        """Note the names that a statement has set, and keep any task that it defines."""
        for name in statement.binds:
            self.failures.pop(name, None)
            self.setters[name].append(statement)
            defines_a_task = statement.is_definition and name in self.expected.names
            if defines_a_task and not raises_not_implemented(statement.node):
                self.definitions[name] = self.namespace[name]

    def _define_later_functions(self) -> None:
        """Define now each function that is mentioned, and that only a later cell has.

        Otherwise a loop could fail halfway through a turn, and repeat that half when it is retried.
        Each stays pending, so it is defined again in its own place.
        """
        functions = [each for each in self.pending if isinstance(each.node, ast.FunctionDef)]
        while True:
            defined = {*self.namespace, *dir(builtins)}
            missing = self.mentioned - defined
            function = next((each for each in functions if each.binds & missing), None)
            if function is None:
                return
            functions.remove(function)
            self.mentioned |= function.reads
            self._attempt(function, is_needed=True)

    def _supply(self, name: str, cell: str, is_needed: bool) -> bool:
        """Run what first sets a name, with the rest of its cell. Say whether there was any."""
        for source in (self.pending, self.given):
            setter = next((each for each in source if _starts(each, name)), None)
            if setter is None:
                continue
            is_alone = source is self.given or setter.cell == cell or setter.is_import
            fetched = [setter] if is_alone else [e for e in source if e.cell == setter.cell]
            for statement in fetched:
                if statement in source:  # Running an earlier one may have fetched it already.
                    source.remove(statement)
                    self._run(statement, is_needed)
            return True
        return False

    def _attempt(self, statement: Statement, is_needed: bool) -> BaseException | None:
        """Run a statement once, within its time. Return its error, or None if it succeeded."""
        seconds = self.budget.allowance(statement, is_needed)
        if not seconds:
            return OutOfTime()
        states = current_states()
        start = time.process_time()
        value = None
        try:
            code = self._compiled(statement)
            with cpu_limit(seconds, __file__):
                value = eval(code, self.namespace)
        except (Exception, SystemExit, OutOfTime) as error:
            return error
        finally:
            self.budget.spend(statement, is_needed, time.process_time() - start)
            # A student's look at some random rows must not change what a given cell then draws.
            if self._is_a_look(statement, is_needed, value):
                restore(states)
        return None

    def _is_a_look(self, statement: Statement, is_needed: bool, value: object) -> bool:
        """Say whether a statement that has just run is the student's own, and does no work.

        One that shows a value may do work too, as `model.fit(X)` does if it returns the model.
        """
        if self.seedings.is_fresh() or statement.text in self.expected.texts:
            return False
        only_shows = value is not None and statement.callees.isdisjoint(self.own_functions)
        return only_shows or not is_needed

    def _compiled(self, statement: Statement) -> CodeType:
        """A bare expression gives its value, which a notebook would show."""
        node = guarded(self.localiser.visit(statement.node), self.expected)
        # In Jupyter, a notebook is the main program. Such a block runs if a check needs it.
        if statement in self.needed and statement.text.startswith(MAIN_GUARD):
            node.test = ast.copy_location(ast.Constant(True), node)  # type: ignore[attr-defined]
        path = GIVEN if statement in self.expected.statements else str(self.module.__file__)
        if isinstance(node, ast.Expr):
            return compile(ast.Expression(node.value), path, "eval", dont_inherit=True)
        return compile(ast.Module([node], []), path, "exec", self.flags, dont_inherit=True)

    def _fail(self, statement: Statement, error: BaseException, is_new: bool) -> None:
        """Keep the error under each name that the statement left unset, and note it for the cell.

        Only a failure that `is_new` gets a note. One that follows from an earlier failure does not.
        """
        is_given = statement in self.expected.statements
        where = statement.cell if is_given else line_name(self.lines, statement.node.lineno)
        if isinstance(error, OutOfTime):
            error = TimeoutError(f"{where} takes too long")
            why = "it takes too long"
        else:
            place = origin(error, self.module)
            why = place.summary.removesuffix(f" ({file_name(self.lines, '')}, {where})")
            is_new &= place.cause != NOT_WRITTEN
        unset = statement.binds - self.namespace.keys()
        self.failures |= dict.fromkeys(unset, error)
        if is_new and not is_given:
            note = f"{where.capitalize()} was passed over: {why}."
            self.notes.setdefault(statement.cell, _Note(note, statement in self.needed))


def _imports_from(statement: Statement, module: str) -> bool:
    node = statement.node
    is_from_it = isinstance(node, ast.ImportFrom) and node.module == module
    return is_from_it and not any(alias.asname for alias in getattr(node, "names", ()))


def _starts(statement: Statement, name: str) -> bool:
    """Say whether a statement sets a name without needing it, as `x += 1` would."""
    return name in statement.binds and (statement.is_definition or name not in statement.reads)


def _no_input(*_: object) -> str:
    raise EOFError("nobody is there to type an answer")
