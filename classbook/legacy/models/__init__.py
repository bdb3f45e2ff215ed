"""A model file of format 1, read as if it were of format 2."""

from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np

from classbook.classify.kinds.tallies import tallies_state
from classbook.classify.model_file import read_array
from classbook.legacy.models.members import migrate_search
from classbook.legacy.models.recalled import recall_profile, recall_typical
from classbook.search.arrays.steps import pack
from classbook.search.plan import DEFAULT_PLAN


def upgrade(facts: dict[str, Any], archive: ZipFile) -> dict[str, Any]:
    """Return the manifest with its arrays in place, and with all that format 2 added."""
    state, members = facts["state"] | _parts_by_name(archive), []
    if "schema" not in facts:  # `write_model` also stores what is no `Model`
        return facts | {"state": state}
    if facts["model"] == "best":
        search = migrate_search(state["search"])
        state["search"], members = pack(search), search.members if state["dense"] else []
    elif facts["model"] == "boost":
        state |= _forest(state)
    kinds, terms = facts["schema"]["kinds"], {c["name"]: c["terms"] for c in state["columns"]}
    profiles = {name: recall_profile(kind, terms.get(name, ())) for name, kind in kinds.items()}
    return facts | {
        "schema": facts["schema"] | {"profiles": profiles},
        "metric": DEFAULT_PLAN.metric,
        "thresholds": None,
        "typical": recall_typical(kinds, state, members),
        "state": state,
    }


def _parts_by_name(archive: ZipFile) -> dict[str, np.ndarray | bytes]:
    """Each array or string of bytes is a file named after its key in the state."""
    parts = list(map(Path, archive.namelist()))
    arrays = {part.stem: read_array(archive, part.name) for part in parts if part.suffix == ".npy"}
    return arrays | {part.stem: archive.read(part.name) for part in parts if part.suffix == ".bin"}


def _forest(state: dict[str, Any]) -> dict[str, Any]:
    """`boost` was one run of trees. Its votes, scaled, are log probabilities."""
    prior = state["class_prior_"]
    forest = {name: state[name] for name in ("edges", "nodes", "sizes", "depths")}
    forest["weights"] = state["sharpness"] * state["estimator_weights_"]
    forest["bias"] = np.zeros(len(prior)) if len(state["sizes"]) else np.log(prior)
    tallies = tallies_state([], len(prior))
    return {"forest": forest, "tallied": [], "tallies": tallies, "ally_weights": []}
