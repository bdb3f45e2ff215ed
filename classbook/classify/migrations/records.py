"""Reading the zip that skops wrote as plain records. No class that it names is imported.

Only this file and members.py know a library's private layout: that of format 1's `best` models.
"""

import io
import json
from functools import cache
from types import SimpleNamespace
from typing import Any
from zipfile import ZipFile

from classbook.classify.model_file import read_array, sparse_rows


def read_records(content: bytes) -> Any:
    """Return the stored object as a record: its attributes, in a class of the same name."""
    with ZipFile(io.BytesIO(content)) as archive:
        return _Reader(archive).read(json.loads(archive.read("schema.json")))


class _Reader:
    """Reads the stored objects as plain records, and runs none of their code."""

    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        self.array = cache(lambda name: read_array(archive, name))  # Objects share their arrays.

    def read(self, node: dict[str, Any]) -> Any:
        content: Any = node.get("content")
        match node["__loader__"]:
            case "JsonNode":
                return json.loads(content)
            case "ListNode" | "TupleNode":
                return [self.read(item) for item in content]
            case "DictNode":
                return {key: self.read(item) for key, item in content.items()}
            case "NdArrayNode" if "file" in node:
                return self.array(node["file"])[()]  # With no dimensions, this gives a scalar.
            case "SparseMatrixNode":
                parts = self.array(node["file"])
                shape = parts["shape"].tolist()
                return sparse_rows(parts["data"], parts["indices"], parts["indptr"], shape)
            case "FunctionNode":
                return SimpleNamespace(__name__=node["__class__"])
            case "ObjectNode" | "TreeNode" if content and content["__loader__"] == "DictNode":
                return _record(node["__class__"], self.read(content))
        return None  # Random generators, losses and the like play no part in predicting.


def _record(name: str, stored: dict[str, Any]) -> SimpleNamespace:
    """Return a record that also has the public attributes which scikit-learn would derive."""
    if name == "SVC":
        stored["n_support_"] = stored["_n_support"]
    if name == "Tree":
        nodes = stored["nodes"]
        stored |= {field: nodes[field] for field in ("feature", "threshold", "missing_go_to_left")}
        stored |= {f"children_{side}": nodes[f"{side}_child"] for side in ("left", "right")}
        stored["value"] = stored["values"]
    return type(name, (SimpleNamespace,), {})(**stored)
