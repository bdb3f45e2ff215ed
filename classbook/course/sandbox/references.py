"""Stand-ins for the objects and classes of the process at the link's other end."""

from collections.abc import Callable
from functools import cache
from typing import Any

# A reference always passes on these special methods, which only ask an object for values.
# A comparison or a sum would show the student's object the expected result, and let it answer that
# it is right. So those are passed on only if the assignment lists them among its operators.
QUESTIONS = frozenset(
    f"__{name}__"
    for name in (
        *("call", "len", "iter", "next", "getitem", "setitem", "delitem", "enter", "exit"),
        *("str", "repr", "bool", "int", "float", "index", "array", "instancecheck"),
    )
)
# NumPy and others look for special attributes that hold addresses in memory, so only these pass.
SPECIAL_ATTRIBUTES = ("__name__", "__qualname__", "__dict__")


class Reference:
    """An object of the other process. `ask(operation, *arguments)` has that process act on it."""

    __slots__ = "_ask_", "_number_"  # So even `__dict__` is the other object's.

    def __init__(self, ask: Callable[..., Any], number: int) -> None:
        object.__setattr__(self, "_ask_", ask)
        object.__setattr__(self, "_number_", number)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name not in SPECIAL_ATTRIBUTES:
            raise AttributeError(name)
        return self._ask_("get", self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._ask_("set", self, name, value)

    def __delattr__(self, name: str) -> None:
        self._ask_("delete", self, name)

    def __deepcopy__(self, _: dict) -> Any:
        return self._ask_("copy", self)

    def __reduce__(self) -> Any:
        raise TypeError(f"a {type(self).__name__} of the student's cannot be pickled in a check")


@cache
def special_methods(kind: type) -> list[str]:
    """Return the special names of a class, but for those that only `object` gives it."""
    names = [name for name in dir(kind) if name.startswith("__") and name.endswith("__")]
    return [name for name in names if any(name in vars(base) for base in kind.__mro__[:-1])]


@cache
def reference_class(name: str, methods: frozenset[str], own: type | None) -> type[Reference]:
    """Return a class with these special methods, since Python looks for them on the class.

    If this process has the object's `own` class too, `isinstance` takes the reference for one.
    """

    def passed_on(method: str) -> Callable:
        def call(self: Reference, /, *arguments: Any, **keywords: Any) -> Any:
            return self._ask_(
                "special", self, method, list(keywords), *arguments, *keywords.values()
            )

        return call

    members: dict[str, Any] = {method: passed_on(method) for method in methods}
    if own:
        members["__class__"] = property(lambda _: own)
    return type(name, (Reference,), members | {"__hash__": object.__hash__, "__slots__": ()})
