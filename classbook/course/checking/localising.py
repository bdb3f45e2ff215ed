"""Fitting a notebook that ran on Colab, or on its student's machine, to the grader's folder."""

import ast
import os
import re
from collections.abc import Collection
from pathlib import PurePosixPath

COLAB_FOLDER = re.compile(r"/content(/.*)?")


class Localiser(ast.NodeTransformer):
    """Rewrites what only worked there. `data_files` are the course's, which lie here too."""

    def __init__(self, data_files: Collection[str]) -> None:
        self.by_name = {PurePosixPath(path).name: path for path in data_files}

    def visit_Constant(self, node: ast.Constant) -> ast.Constant:
        if isinstance(node.value, str) and node.value not in self.by_name.values():
            node.value = self._local(node.value)
        return node

    def _local(self, path: str) -> str:
        folder, _, name = path.replace("\\", "/").rpartition("/")
        if folder and name in self.by_name:
            return self.by_name[name]
        if not COLAB_FOLDER.fullmatch(path) or os.path.isdir(folder or path):
            return path
        return f"./{name}" if "." in name or not name else "."

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if ast.unparse(node) != "files.upload()":
            return self.generic_visit(node)
        items = [f"{name!r}: open({path!r}, 'rb').read()" for name, path in self.by_name.items()]
        uploaded = ast.parse(f"{{{', '.join(items)}}}", mode="eval").body
        for each in ast.walk(uploaded):
            ast.copy_location(each, node)
        return uploaded

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.ImportFrom:
        if node.module == "tqdm.notebook":  # Its bars need a browser.
            node.module = "tqdm"
        return node
