"""A model file of format 1, read as if it were of format 2."""

from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np

from classbook.classify.migrations.members import migrate_search
from classbook.classify.migrations.recalled import recall_profile, recall_typical
from classbook.classify.model_file import StoredModel, read_array
from classbook.search.arrays.steps import pack
from classbook.search.plan import DEFAULT_PLAN


def to_format_2(stored: StoredModel, path: str | Path) -> StoredModel:
    """Return the model with its arrays in place, and with all that format 2 added."""
    facts = stored.facts
    with ZipFile(path) as archive:
        state: dict[str, Any] = stored.state | _parts_by_name(archive)
    members = []
    if facts["model"] == "best":
        search = migrate_search(state["search"])
        state["search"] = pack(search)
        if state["dense"]:
            members = search.members
    elif facts["model"] == "boost":
        state |= _forest(state)
    kinds = facts["schema"]["kinds"]
    terms = {column["name"]: column["terms"] for column in state["columns"]}
    profiles = {name: recall_profile(kind, terms.get(name, ())) for name, kind in kinds.items()}
    added = {
        "schema": facts["schema"] | {"profiles": profiles},
        "metric": DEFAULT_PLAN.metric,
        "thresholds": None,
        "typical": recall_typical(kinds, state, members),
    }
    return StoredModel(facts | added, state)


def _parts_by_name(archive: ZipFile) -> dict[str, np.ndarray | bytes]:
    """Each array or string of bytes is a file named after its key in the state."""
    parts = list(map(Path, archive.namelist()))
    arrays = {part.stem: read_array(archive, part.name) for part in parts if part.suffix == ".npy"}
    return arrays | {part.stem: archive.read(part.name) for part in parts if part.suffix == ".bin"}


def _forest(state: dict[str, Any]) -> dict[str, Any]:
    """Return format 2's state for an old `boost` model, which was one boosted forest.

    Its votes times `sharpness` are log probabilities. With no trees, it gives the class prior.
    It had no naive Bayes models beside the forest, so their counts and weights are left empty.
    """
    prior = state["class_prior_"]
    forest = {name: state[name] for name in ("edges", "nodes", "sizes", "depths")}
    forest["weights"] = state["sharpness"] * state["estimator_weights_"]
    forest["bias"] = np.zeros(len(prior)) if len(state["sizes"]) else np.log(prior)
    tallies = {"counts": np.zeros((0, len(prior))), "word_counts": [], "values": [], "numbers": []}
    return {"forest": forest, "tallied": [], "tallies": tallies, "ally_weights": []}
