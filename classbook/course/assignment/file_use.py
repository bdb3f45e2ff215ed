"""The files that some code reads and saves, as far as its source shows.

The source is followed without running it, since a block under `__main__` may need arguments, or
hours. A path is a pattern, with * for each part that is not fixed.

The calls that are known here only spare the instructor a question. If a path reaches any other
call, that call may save it, and `handout` asks whether students should get the file.
"""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from itertools import chain
from pathlib import PurePosixPath
from posixpath import normpath

from classbook.course.checking.naming import builds_path, path_pattern
from classbook.course.checking.notebooks import UNPARSABLE, parse
from classbook.course.checking.statements import arguments_of

SAVING_METHOD = re.compile(
    r"(?!save_for_backward|load|read)\w*save\w*|imwrite|dump|write_\w+|tofile"
    r"|to_(csv|json|parquet|excel|pickle|feather|hdf|html|latex|markdown|xml|netcdf)"
)
# In a call with no dot, "save" must start the name, as a solution's `load_saved` only reads.
SAVING_FUNCTION = re.compile(r"save\w*|imsave|imwrite|dump")
WRITING_MODE = re.compile(r"[bt]?([wxa]|r[bt]?\+)[bt+]*([:|]\w*)?")  # `tarfile` takes "w:gz".
SHARED_FOLDERS = (".", "data")  # Inputs and outputs lie side by side in these.
READING = re.compile(
    r"(read|load)\w*|open|genfromtxt|fromfile|imread|r?glob|listdir|iterdir"
    r"|ZipFile|unpack_archive"
)
# These take a path, and do not open it.
HARMLESS = re.compile(r"exists|isfile|add_argument|print")
# With this ending, an argument is a path, and not a format such as "%.3f".
SUFFIX = re.compile(r"\.[A-Za-z]\w*$")
SHELL_WORD = re.compile(r"[^\s<>=]+")
UNKNOWN = ast.Constant("*")
DEFINITION = ast.FunctionDef | ast.ClassDef

Variables = dict[str, ast.expr]  # Each name has the expression that it was given.


@dataclass
class FileUse:
    """The patterns of the paths that some code saves and reads."""

    saved: set[str] = field(default_factory=set)
    maybe_saved: set[str] = field(default_factory=set)  # These can be as vague as "*.csv".
    read: set[str] = field(default_factory=set)
    # A script saves to a path of which nothing shows, such as one from the command line.
    saves_anywhere: bool = False

    def saves(self, name: str) -> bool:
        return any(fnmatch(name, pattern) for pattern in self.saved)

    def may_save(self, name: str) -> bool:
        return any(fnmatch(name, pattern) for pattern in self.maybe_saved)

    def reads(self, name: str) -> bool:
        """Say whether the code reads this file, or lists its folder."""
        return any(fnmatch(name, each) or fnmatch(name, f"{each}/*") for each in self.read)


def file_use(sources: Iterable[bytes]) -> FileUse:
    """Return what some files, which may call each other's functions, save and read."""
    trees = _parsed(sources)
    # The script may have been run with its options' defaults, or with any other values.
    by_default = _Follower(trees, _option_defaults(trees)).file_use()
    otherwise = _Follower(trees, {}).file_use()
    return replace(
        by_default,
        saved=by_default.saved | otherwise.saved,
        maybe_saved=by_default.maybe_saved | otherwise.maybe_saved,
    )


def has_script(sources: Iterable[bytes]) -> bool:
    """Say whether running one of these files does more than define things, and so may leave output.

    To set a variable is to define it, unless that calls one of the files' own functions.
    """
    trees = _parsed(sources)
    statements = [statement for tree in trees for statement in tree.body]
    own_names = {each.name for each in statements if isinstance(each, DEFINITION)}
    for statement in statements:
        if isinstance(statement, DEFINITION):
            continue
        called = {_name_of(node) for node in ast.walk(statement) if isinstance(node, ast.Call)}
        if isinstance(statement, ast.Assign | ast.AnnAssign):
            called &= own_names
        if called:
            return True
    return False


def _parsed(sources: Iterable[bytes]) -> list[ast.Module]:
    trees = []
    for source in sources:
        with suppress(*UNPARSABLE):  # That is reported when the file is imported.
            trees.append(parse(source))
    return trees


class _Follower:
    """Goes through the calls of some code, and carries each path into the code's own functions."""

    def __init__(self, trees: list[ast.Module], options: Variables) -> None:
        self.trees = trees
        self.use = FileUse()
        # Each file has its variables. Each function has its own, and those of the code around it.
        self.variables: dict[ast.AST, Variables] = {}
        self.functions: dict[str, list[ast.FunctionDef]] = defaultdict(list)
        for tree in trees:
            self._list_functions(tree, outer=options)
        nodes = [node for tree in trees for node in ast.walk(tree)]
        callees = {node.func for node in nodes if isinstance(node, ast.Call)}
        # These names are used other than to call them, as `main` is in `typer.run(main)`.
        self.passed_on = {n.id for n in nodes if isinstance(n, ast.Name) and n not in callees}
        # Each function has the paths with which it has been followed already.
        self.followed: dict[ast.FunctionDef, list[dict[str, str]]] = defaultdict(list)

    def file_use(self) -> FileUse:
        for tree in self.trees:
            self._follow(tree, self.variables[tree], callers=())
        self._follow_uncalled()
        return self.use

    def _list_functions(self, scope: ast.AST, outer: Variables) -> None:
        self.variables[scope] = outer | _variables_of(scope)
        children = (ast.iter_child_nodes(node) for node in (scope, *_nodes_in(scope)))
        for child in chain.from_iterable(children):
            if isinstance(child, ast.FunctionDef):
                self.functions[child.name].append(child)
                self._list_functions(child, self.variables[scope])
            elif isinstance(child, ast.ClassDef):  # To call a class is to call its constructor.
                methods = (each for each in child.body if isinstance(each, ast.FunctionDef))
                self.functions[child.name] += [m for m in methods if m.name == "__init__"]

    def _follow(self, scope: ast.AST, variables: Variables, callers: tuple[ast.AST, ...]) -> None:
        """Note the calls of a file's top level, or of a function's body."""
        for call in (node for node in _nodes_in(scope) if isinstance(node, ast.Call)):
            namesakes = self.functions.get(_name_of(call), [])
            own_functions = [function for function in namesakes if function not in callers]
            # With a dot, the name may as well be a library's, as in `np.save`.
            if not (namesakes and isinstance(call.func, ast.Name)):
                self._note(call, variables, is_followed=bool(own_functions))
            for function in own_functions:
                passed = _paths_passed(call, function, variables)
                self._enter(function, self._defaults(function) | passed, callers)

    def _follow_uncalled(self) -> None:
        """Follow the functions that a library may call, and then those that nothing calls."""
        every = list(chain.from_iterable(self.functions.values()))
        for function in every:
            if function.name in self.passed_on:
                self._enter(function, self._defaults(function), ())
        # Many a model has a method `save(path)`, which casts no doubt while no script calls it.
        before_uncalled = self.use.saves_anywhere
        for function in every:
            if function not in self.followed:
                self._enter(function, self._defaults(function), ())
        self.use.saves_anywhere = before_uncalled

    def _defaults(self, function: ast.FunctionDef) -> dict[str, str]:
        """Return the path that each parameter has if a call leaves it out, which may be unknown."""
        signature = function.args
        names = _parameters(function)
        values: Variables = dict.fromkeys(names, UNKNOWN)
        values.update(zip(reversed(names), reversed(signature.defaults), strict=False))
        for each, default in zip(signature.kwonlyargs, signature.kw_defaults, strict=True):
            values[each.arg] = default or UNKNOWN
        return {name: _as_path(value, self.variables[function]) for name, value in values.items()}

    def _enter(
        self, function: ast.FunctionDef, paths: dict[str, str], callers: tuple[ast.AST, ...]
    ) -> None:
        if paths not in self.followed[function]:
            self.followed[function].append(paths)
            passed = {name: ast.Constant(path) for name, path in paths.items()}
            # A parameter that the body assigns again no longer holds what was passed.
            reassigned = dict.fromkeys(passed.keys() & _variables_of(function), UNKNOWN)
            variables = self.variables[function] | passed | reassigned
            self._follow(function, variables, (*callers, function))

    def _note(self, call: ast.Call, variables: Variables, is_followed: bool) -> None:
        """Record the paths that a call saves or reads. It `is_followed` if its body is at hand."""
        patterns = list(_paths_of(call, variables))
        named = _named(patterns)
        if _writes(call, variables):
            self.use.saved |= named
            if not any(map(SUFFIX.search, named)):
                self.use.saved |= {f"{each}.*" for each in named}  # NumPy adds its own ending.
                # If only an ending shows, any such file may be saved. If none does, any file may.
                with_endings = set(filter(SUFFIX.search, patterns))
                self.use.maybe_saved |= with_endings
                self.use.saves_anywhere |= not with_endings
        elif _name_of(call).startswith("to_"):
            # Most such methods only convert, as `to_numpy` does. One that is given a file saves it.
            self.use.saved |= set(filter(SUFFIX.search, named))
        elif _reads(call):
            # "faces/*.png" names inputs, but "data/*.csv" would fit an output too.
            folders = {each: str(PurePosixPath(each).parent) for each in patterns}
            in_own_folder = {
                each
                for each, folder in folders.items()
                if folder not in SHARED_FOLDERS and "*" not in folder
            }
            self.use.read |= (named | in_own_folder).difference(SHARED_FOLDERS)
        elif not (is_followed or builds_path(call) or HARMLESS.fullmatch(_name_of(call))):
            self.use.maybe_saved |= _files_given_to(call, variables)


def _option_defaults(trees: list[ast.Module]) -> Variables:
    """Return the default of each option of argparse's, as {".out": ...} for `args.out`."""
    defaults: Variables = {}
    for node in chain.from_iterable(map(ast.walk, trees)):
        if isinstance(node, ast.Call) and _name_of(node) == "add_argument" and node.args:
            flag = max((path_pattern(each, {}) for each in node.args), key=len)
            attribute = flag.lstrip("-").replace("-", "_")
            defaults |= {f".{attribute}": k.value for k in node.keywords if k.arg == "default"}
    return defaults


def _variables_of(scope: ast.AST) -> Variables:
    """Return each name's expression. A name that is set twice, or by a loop, is unknown."""
    nodes = list(_nodes_in(scope))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    n_stores = Counter(node.id for node in names if isinstance(node.ctx, ast.Store))
    variables: Variables = dict.fromkeys(n_stores, UNKNOWN)
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                if value and n_stores[name] == 1:
                    variables[name] = value
    return variables


def _nodes_in(scope: ast.AST) -> Iterator[ast.AST]:
    """Yield the nodes of a file or a function, but for those of the functions defined in it."""
    for node in ast.iter_child_nodes(scope):
        if not isinstance(node, ast.FunctionDef):
            yield node
            yield from _nodes_in(node)


def _paths_of(call: ast.Call, variables: Variables) -> Iterator[str]:
    # The path is an argument or, as in `path.write_text(...)`, what the method is called on.
    owners = [call.func.value] if isinstance(call.func, ast.Attribute) else []
    for argument in (*owners, *arguments_of(call)):
        yield normpath(path_pattern(argument, variables))


def _named(patterns: Iterable[str]) -> set[str]:
    """Return the patterns whose file's name, less its ending, has a fixed letter or digit."""
    named = {each for each in patterns if re.search(r"[^\W_]", PurePosixPath(each).stem)}
    return named | {each.removeprefix("*/") for each in named}  # "*/a.csv" may also be "a.csv".


def _files_given_to(call: ast.Call, variables: Variables) -> set[str]:
    """Return the files that a call's arguments name, also in a list or in a shell's command."""
    items = (item for each in arguments_of(call) for item in getattr(each, "elts", [each]))
    texts = [path_pattern(item, variables) for item in items]
    words = [word for text in texts for word in SHELL_WORD.findall(text)]
    return set(filter(SUFFIX.search, _named(map(normpath, texts + words))))


def _parameters(function: ast.FunctionDef) -> list[str]:
    return [each.arg for each in function.args.args if each.arg not in ("self", "cls")]


def _paths_passed(
    call: ast.Call, function: ast.FunctionDef, variables: Variables
) -> dict[str, str]:
    """Return the path that a call gives to each of a function's parameters."""
    values = dict(zip(_parameters(function), call.args, strict=False))
    values.update((each.arg, each.value) for each in call.keywords if each.arg)
    return {name: _as_path(value, variables) for name, value in values.items()}


def _as_path(value: ast.expr, variables: Variables) -> str:
    """Return an argument's pattern, or "*" if it has no fixed letter and so is hardly a path."""
    pattern = path_pattern(value, variables)
    return pattern if re.search("[A-Za-z]", pattern) else "*"


def _name_of(call: ast.Call) -> str:
    return ast.unparse(call.func).rpartition(".")[2]


def _reads(call: ast.Call) -> bool:
    """Say whether a call has a name or a mode for reading, as `h5py.File(path, "r")` has."""
    constants = [each.value for each in arguments_of(call) if isinstance(each, ast.Constant)]
    return bool(READING.fullmatch(_name_of(call))) or "r" in constants


def _writes(call: ast.Call, variables: Variables) -> bool:
    """Say whether a call saves a file, or opens one to write, however the function was imported."""
    name = _name_of(call)
    arguments = arguments_of(call)
    if name in ("open", "ZipFile"):
        # In `Path(...).open(mode)` the mode comes first, and in `open(path, mode)` second.
        owner = getattr(call.func, "value", None)
        is_of_a_path = (
            isinstance(owner, ast.Call | ast.BinOp) or getattr(owner, "id", "") in variables
        )
        modes = call.args[:1] if is_of_a_path else call.args[1:2]
        modes += [each.value for each in call.keywords if each.arg == "mode"]
        is_unknown = not all(isinstance(mode, ast.Constant) for mode in modes)
        constants = (each.value for each in arguments if isinstance(each, ast.Constant))
        return is_unknown or any(WRITING_MODE.fullmatch(str(value)) for value in constants)
    # `json` and `pickle` dump into a file that `open` has named. With no argument, `to_csv` and its
    # like only return a text.
    if ast.unparse(call.func) in ("json.dump", "pickle.dump") or not arguments:
        return False
    saving = SAVING_METHOD if isinstance(call.func, ast.Attribute) else SAVING_FUNCTION
    return bool(saving.fullmatch(name))
