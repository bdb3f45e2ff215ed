"""Fitting a notebook that ran on Colab, or on its student's machine, to the grader's folder."""

import ast
import os
import re
from collections.abc import Collection
from itertools import takewhile
from pathlib import Path, PurePosixPath

COLAB_FOLDER = re.compile(r"/content(/.*)?")
ABSOLUTE = re.compile(r"(/|[A-Za-z]:/)\S")
PATH_MAKERS = ("join", "joinpath", "Path")
# A notebook's progress bars need a browser. Each of these names in tqdm has a twin that does not.
PLAIN_BARS = {
    "notebook": "std",
    "_tqdm_notebook": "std",
    "tqdm_notebook": "tqdm",
    "tnrange": "trange",
}
LOCALISE = "__localise__"  # A notebook has `local_path` under this name.


class Localiser(ast.NodeTransformer):
    """Rewrites what only worked there. `data_files` are the course's, which lie here too."""

    def __init__(self, data_files: Collection[str]) -> None:
        self.data_files = data_files
        self.data_folders = {str(e) for file in data_files for e in PurePosixPath(file).parents}
        self.inner_texts: set[ast.Constant] = set()  # Each of these is joined to what comes before.

    def local_path(self, path: object) -> object:
        """Return the course's file for a path that ends in its name, or "." for a Colab folder."""
        if isinstance(path, Path):
            return Path(str(self.local_path(path.as_posix())))
        if not isinstance(path, str) or path in self.data_files:
            return path
        folder, _, name = path.replace("\\", "/").rpartition("/")
        if folder and (namesakes := self._files_named(name)) and not self._is_own_folder(folder):
            return max(namesakes, key=lambda file: _shared_end(file, f"{folder}/{name}"))
        if local := self._data_folder(folder, name):
            return local
        if not COLAB_FOLDER.fullmatch(path) or os.path.isdir(folder or path):
            return path
        is_folder = name and "." not in name
        return "." if is_folder else f"./{name}"

    def _data_folder(self, folder: str, name: str) -> str:
        """Return the course's folder for a path from another machine, with any wildcard kept."""
        is_in_folder = not name or "*" in name
        path = folder if is_in_folder else f"{folder}/{name}"
        wildcard = f"/{name}" if is_in_folder else ""
        if not (folder and ABSOLUTE.match(path)) or os.path.isdir(path):
            return ""
        endings = [each for each in self.data_folders if path.endswith(f"/{each}")]
        return max(endings, key=len) + wildcard if endings else ""

    def _is_own_folder(self, folder: str) -> bool:
        """Say whether the student has made a folder here, as for a cleaned copy of the data."""
        path = PurePosixPath(folder)
        is_inside = not path.is_absolute() and ".." not in path.parts
        return is_inside and str(path) not in self.data_folders and os.path.isdir(folder)

    def _files_named(self, name: str) -> list[str]:
        return [file for file in self.data_files if PurePosixPath(file).name == name]

    def visit_Constant(self, node: ast.Constant) -> ast.Constant:
        if node not in self.inner_texts:
            node.value = self.local_path(node.value)  # type: ignore[assignment]
        return node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        return self._joined(node, node.values)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        if not isinstance(node.op, ast.Add | ast.Div):
            return self.generic_visit(node)
        return self._joined(node, [node.left, node.right])

    def _joined(self, node: ast.expr, pieces: list[ast.expr]) -> ast.AST:
        """A path whose last piece names a data file is localised as a whole, once it is known."""
        end = pieces[-1].value if pieces and isinstance(pieces[-1], ast.Constant) else None
        if isinstance(end, str) and self._files_named(re.split(r"[/\\]", end)[-1]):
            call = ast.Call(ast.Name(LOCALISE, ast.Load()), [node], [])
            return ast.fix_missing_locations(ast.copy_location(call, node))
        self.inner_texts.update(piece for piece in pieces[1:] if isinstance(piece, ast.Constant))
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if ast.unparse(node.func).rpartition(".")[2] in PATH_MAKERS:
            return self._joined(node, node.args)
        if ast.unparse(node) != "files.upload()":
            return self.generic_visit(node)
        by_name = {PurePosixPath(path).name: path for path in self.data_files}
        items = [f"{name!r}: open({path!r}, 'rb').read()" for name, path in by_name.items()]
        uploaded = ast.parse(f"{{{', '.join(items)}}}", mode="eval").body
        for each in ast.walk(uploaded):
            ast.copy_location(each, node)
        return uploaded

    def visit_Import(self, node: ast.Import) -> ast.Import:
        for alias in node.names:
            alias.name = _with_plain_bars(alias.name)
        return node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.ImportFrom:
        if node.module and node.module.partition(".")[0] == "tqdm":
            node.module = _with_plain_bars(node.module)
            for alias in (each for each in node.names if each.name in PLAIN_BARS):
                alias.asname = alias.asname or alias.name
                alias.name = PLAIN_BARS[alias.name]
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if node.attr in PLAIN_BARS and ast.unparse(node).startswith("tqdm."):
            node.attr = PLAIN_BARS[node.attr]
        return self.generic_visit(node)


def _with_plain_bars(module: str) -> str:
    parts = module.split(".")
    return ".".join(PLAIN_BARS.get(part, part) for part in parts) if parts[0] == "tqdm" else module


def _shared_end(first: str, second: str) -> int:
    """Count the last parts that two paths share."""
    pairs = zip(reversed(first.split("/")), reversed(second.split("/")), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
