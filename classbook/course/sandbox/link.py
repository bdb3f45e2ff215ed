"""The link between the checker and a student's process, on which each can call into the other.

The two take turns: whoever asks serves the other's questions until the answer comes.

A message is the JSON list [kind, trees, news]. Its kind is an operation's name, "return" or
"raise". A tree is one value as `values.py` encodes it, and the news tells of the arrays and
containers that are new or have changed (`sharing.py`). An object that cannot be copied is lent: it
stays where it is, and the other side gets a `Reference` to it.
"""

import json
import os
import sys
from base64 import b64encode
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, nullcontext
from copy import deepcopy
from dataclasses import astuple
from multiprocessing.connection import Connection
from types import ModuleType
from typing import Any

from .bookkeeping import attributes_kept_by
from .exceptions import exception_class, lineage
from .in_place import is_synchronised
from .references import QUESTIONS, Reference, reference_class, special_methods
from .sharing import SHARED, News, SharedObjects
from .values import Codec
from checking.declaring import module_file
from checking.failures import Origin, OutOfTime, origin

MAX_ANSWER_BYTES = 2**27
MAX_MESSAGE_CHARACTERS = 2000  # This bounds an exception's message.


class LinkLost(BaseException):
    """The other process has ended, or has sent what is no message."""


def _special(target: Any, method: str, names: list[str], *values: Any) -> Any:
    """Call a special method. The last values are the keyword arguments of these names."""
    split = len(values) - len(names)
    keywords = dict(zip(names, values[split:], strict=True))
    if method == "__call__":
        return target(*values[:split], **keywords)
    return getattr(type(target), method)(target, *values[:split], **keywords)


def _require_public(target: Any, name: str) -> None:
    """Refuse an attribute of a checker's object that is private, or if the object is built in.

    The attributes of a function or a generator would lead to all of the checker.
    """
    if name.startswith("_") or type(target).__module__ == "builtins":
        raise AttributeError(name)


def _question(target: Any, method: str, *arguments: Any) -> Any:
    if method not in QUESTIONS:
        raise TypeError(f"an object of the check's has no {method}")
    return _special(target, method, *arguments)


# The checker may do these on the student's objects.
OF_THE_STUDENT: dict[str, Callable] = {
    "get": getattr,
    "set": setattr,
    "delete": delattr,
    "copy": deepcopy,
    "special": _special,
}


class Link:
    """One end. `operators` are the special methods that the assignment has students write.

    `moved` is a pair of folders. A path into the first is sent as a path into the second.
    """

    def __init__(
        self,
        connection: Connection,
        is_checker: bool,
        operators: Collection[str] = (),
        moved: tuple[str, str] | None = None,
    ) -> None:
        self.connection = connection
        self.is_checker = is_checker
        self.operations = dict(OF_THE_STUDENT)
        if is_checker:  # The student's process may do only these on the checker's objects.
            self.operations = {
                "get": self._get_public,
                "set": self._set_public,
                "copy": self._copy_public,
                "special": _question,
            }
        self.module: ModuleType | None = None  # In the student's process, this is theirs.
        self.given_files: Collection[str] = ()  # These are the files that the assignment gives.
        self.checks_modules: Collection[ModuleType] = ()  # In the checker, these hold the checks.
        self._methods = QUESTIONS | set(operators)
        self._codec = Codec(is_checker, self._refer_to, self._resolve, moved)
        self.shared = SharedObjects(self._codec)
        self._process = os.getpid()
        self._lent: dict[int, Any] = {}  # These are the objects that the other side refers to.
        self._borrowed: dict[int, Reference] = {}

    def ask(self, operation: str, *arguments: Any) -> Any:
        """Have the other side do an operation, and return its result or raise its exception."""
        # The values of an operation on an object are watched for changes, whichever side owns it.
        # The two sides' operations have the same names. Others, such as `load`, are not watched.
        is_shared = operation in OF_THE_STUDENT
        self._send(operation, arguments, is_shared)
        while True:
            kind, values = self._receive()
            if kind == "return":
                return values[0]
            if kind == "raise":
                raise values[0]
            self._answer(kind, values, nullcontext())

    def serve(self, limit: Callable[[str], AbstractContextManager]) -> None:
        """Answer until the link is lost. Each operation runs within its `limit`."""
        while True:
            operation, arguments = self._receive()
            self._answer(operation, arguments, limit(operation))

    def _answer(self, operation: str, arguments: list, limit: AbstractContextManager) -> None:
        try:
            with limit:
                result = self.operations[operation](*arguments)
        except (Exception, SystemExit, OutOfTime) as error:
            message = str(error)[:MAX_MESSAGE_CHARACTERS]
            facts = lineage(type(error)), message, astuple(origin(error, self.module))
            self._send("raise", facts, is_shared=False)
        else:
            self._send("return", [result], is_shared=operation in OF_THE_STUDENT)

    def _get_public(self, target: Any, name: str) -> Any:
        """Return an attribute of a checker's object. A log of the check's goes as a copy."""
        _require_public(target, name)
        value = getattr(target, name)
        is_log = is_synchronised(value) and name in self._kept_attributes(target)
        return deepcopy(value) if is_log else value

    def _set_public(self, target: Any, name: str, value: Any) -> None:
        """Set an attribute of a checker's object, unless the check may rely on it."""
        _require_public(target, name)
        is_method = callable(getattr(target, name, None))
        if isinstance(target, type) or is_method or name in self._kept_attributes(target):
            raise AttributeError(f"only the check's own object may set its {name}")
        self.shared.has_updated = True
        setattr(target, name, value)

    def _copy_public(self, target: Any) -> Any:
        """Copy a checker's object, unless calls to the copy would then escape its count."""
        if self._kept_attributes(target).intersection(dir(target)):
            raise TypeError("this object of the check's cannot be copied")
        return deepcopy(target)

    def _kept_attributes(self, target: Any) -> set[str]:
        """Return the attributes, such as a count of calls, with which code could fake a verdict.

        An object of a given file's class has none, as it is there for students to work on.
        """
        kind: type = type(target)
        if module_file(kind.__module__) in self.given_files:
            return set()
        return set().union(*map(attributes_kept_by, [*kind.__mro__, *self.checks_modules]))

    def _send(self, kind: str, values: Collection, is_shared: bool) -> None:
        if os.getpid() != self._process:  # The code forked, and its child came back here too.
            os._exit(0)
        self.shared.note_changes()
        trees = [self._encode(value, is_shared) for value in values]
        message = [kind, trees, self.shared.take_news()]
        try:
            self.connection.send_bytes(json.dumps(message, default=_base64).encode())
        except OSError:
            raise LinkLost from None

    def _encode(self, value: Any, is_shared: bool) -> Any:
        try:
            return self.shared.encode(value) if is_shared else self._codec.encode(value)
        except RecursionError:  # The value holds itself, as a tree with links to parents does.
            return self._refer_to(value)

    def _receive(self) -> tuple[str, list]:
        try:
            message = self.connection.recv_bytes(MAX_ANSWER_BYTES if self.is_checker else None)
            kind, trees, news = json.loads(message)
            values = self.shared.receive(News(*news), trees)
            return kind, [self._exception(*values)] if kind == "raise" else values
        except Exception as error:
            raise LinkLost from error

    def _exception(self, ancestors: list, message: str, facts: tuple) -> BaseException:
        summary, cause, file, line, code, call = facts
        place = Origin(str(summary), str(cause), str(file), int(line), str(code), str(call))
        kind = exception_class(tuple(map(tuple, ancestors)))
        return kind(str(message), place if self.is_checker else None)

    def _refer_to(self, value: Any) -> list:
        """Return the tree for an object that is not copied.

        "mine" lends an object of this side's, and "yours" hands back one that was borrowed.
        """
        if isinstance(value, Reference):
            return ["yours", value._number_]
        if isinstance(value, type) and issubclass(value, BaseException):
            return ["exception class", lineage(value)]
        self._lent[id(value)] = value
        kind: Any = type(value)
        return ["mine", id(value), str(kind.__module__), kind.__name__, special_methods(kind)]

    def _resolve(self, tree: list) -> Any:
        """The words "yours" and "mine" are the sender's, so here they mean the reverse."""
        match tree:
            case [kind, key] if kind == SHARED:
                return self.shared[key]
            case ["yours", number]:
                return self._lent[number]
            case ["exception class", ancestors]:
                return exception_class(tuple(map(tuple, ancestors)))
            case ["mine", number, module, name, methods]:
                if number not in self._borrowed:
                    own = self._given_class(module, name)
                    kind = reference_class(name, self._methods.intersection(methods), own)
                    self._borrowed[number] = kind(self.ask, number)
                return self._borrowed[number]
        raise ValueError("this is no value")

    def _given_class(self, module: str, name: str) -> type | None:
        """In the student's process, return the class of this name if a given file defines it."""
        is_given = module_file(module) in self.given_files
        if self.is_checker or not is_given or module not in sys.modules:
            return None
        namespace = vars(sys.modules[module])
        found = namespace.get(name)
        return found if isinstance(found, type) else None


def _base64(content: bytes) -> str:
    return b64encode(content).decode()
