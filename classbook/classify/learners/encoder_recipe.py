"""What a sentence-transformers folder says to do around its network: a prompt before each text,
the pooling of its tokens, and any dense layers after that."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

MODULES = "modules.json"
PROMPTS = "config_sentence_transformers.json"
POOLING = "1_Pooling"
RECIPE_FILES = (MODULES, PROMPTS, "[0-9]_*/config.json", "[1-9]_*/model.safetensors")

Layer = Callable[[np.ndarray], np.ndarray]

# Each takes texts x tokens x width and the tokens' places from 1. Several are joined in this order.
_POOLINGS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "cls": lambda states, places: states[:, 0],
    "max": lambda states, places: states.max(axis=1),
    "mean": lambda states, places: states.mean(axis=1),
    "mean_sqrt_len_tokens": lambda states, places: states.sum(axis=1) / len(places) ** 0.5,
    "weightedmean": lambda states, places: np.average(states, axis=1, weights=places),
    "lasttoken": lambda states, places: states[:, -1],
}
# An older config turns each pooling on by a key, "pooling_mode_" and its name or this suffix.
_CONFIG_SUFFIXES = {"cls": "cls_token", "max": "max_tokens", "mean": "mean_tokens"}
_CONFIG_SUFFIXES |= {"weightedmean": "weightedmean_tokens"}
_ACTIVATIONS: dict[str, Layer] = {
    "Identity": np.asarray,
    "Tanh": np.tanh,
    "ReLU": lambda x: x.clip(0),
}


@dataclass
class Recipe:
    """How an encoder's folder says to prompt a text, pool its tokens and finish the vector."""

    modes: list[str]
    prompt: str = ""
    pools_prompt: bool = True
    # CLS pooling takes the very first token, even of a skipped prompt, as sentence-transformers
    # does. This is false only for an older model file, whose vectors must not change.
    cls_is_first: bool = False
    layers: list[Layer] = field(default_factory=list)
    # If no prompt is for classifying, their names are kept here, for a warning.
    unused_prompts: list[str] = field(default_factory=list)

    def finish(self, states: np.ndarray, prompt_tokens: int) -> np.ndarray:
        """Return a vector per text, from the states of its tokens."""
        skipped = 0 if self.pools_prompt or not self.prompt else prompt_tokens
        places = np.arange(1 + skipped, 1 + states.shape[1], dtype=np.float32)
        starts = {
            mode: 0 if mode == "cls" and self.cls_is_first else skipped for mode in self.modes
        }
        vectors = np.hstack(
            [_POOLINGS[mode](states[:, starts[mode] :], places) for mode in self.modes]
        )
        for layer in self.layers:
            vectors = layer(vectors)
        return vectors


def read_recipe(folder: Path, network_pools: bool) -> Recipe:
    """Return a folder's recipe. Raise ValueError at a step that cannot be followed.

    If the `network_pools` its own tokens, the later modules are inside it, and are not read.
    """
    listed = settings(folder / MODULES) or [
        {"type": path.name.partition("_")[2], "path": path.name}
        for path in sorted(folder.glob("[0-9]_*/"))
    ]
    about = settings(folder / PROMPTS)
    prompts = {name: text for name, text in (about.get("prompts") or {}).items() if text}
    prompt = prompts.get(about.get("default_prompt_name") or "classification", "")
    recipe = Recipe(["mean"], prompt, unused_prompts=[] if prompt else list(prompts))
    for module in [] if network_pools else listed:
        kind = module["type"].rpartition(".")[2]
        path = folder / module["path"]
        if kind == "Pooling":
            config = settings(path / "config.json")
            recipe.modes = _modes(config)
            recipe.pools_prompt = config.get("include_prompt", True)
        elif kind in ("Dense", "Normalize"):
            recipe.layers.append(_dense(path) if kind == "Dense" else unit)
        elif kind != "Transformer":
            raise ValueError(f"classbook cannot run its {kind} module")
    return recipe


def format_3_recipe(folder: Path) -> Recipe:
    """Return the part of the recipe that models of format 3 and earlier follow."""
    config = settings(folder / POOLING / "config.json")
    modes = [mode for mode in ("mean", "cls", "max", "lasttoken") if _is_on(mode, config)]
    return Recipe(modes[:1] or ["mean"])


def settings(path: Path) -> Any:
    """Return a JSON file's content, which is empty if there is no such file."""
    return json.loads(path.read_bytes()) if path.is_file() else {}


def unit(vectors: np.ndarray) -> np.ndarray:
    """Return the n x d vectors, each scaled to length 1."""
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12)


def _is_on(mode: str, config: dict[str, Any]) -> bool:
    return bool(config.get(f"pooling_mode_{_CONFIG_SUFFIXES.get(mode, mode)}"))


def _modes(config: dict[str, Any]) -> list[str]:
    named = config.get("pooling_mode") or [mode for mode in _POOLINGS if _is_on(mode, config)]
    modes = [named] if isinstance(named, str) else named or ["mean"]
    if unknown := set(modes) - set(_POOLINGS):
        raise ValueError(f"classbook does not know the pooling {unknown.pop()!r}")
    return modes


def _dense(folder: Path) -> Layer:
    from safetensors.numpy import load_file

    config = settings(folder / "config.json")
    file = folder / "model.safetensors"
    activation = config.get("activation_function", "Tanh").rpartition(".")[2]
    on_tokens = config.get("module_input_name", "sentence_embedding") != "sentence_embedding"
    if (
        not file.is_file()
        or activation not in _ACTIVATIONS
        or on_tokens
        or config.get("use_residual")
    ):
        raise ValueError(
            f"its Dense layer {folder.name} needs a model.safetensors, the pooled vector as its "
            f"input, no residual, and one of the activations {', '.join(_ACTIVATIONS)}"
        )
    arrays = load_file(file)
    weight = arrays["linear.weight"].astype(np.float32)
    bias = arrays.get("linear.bias", 0)
    return lambda vectors: _ACTIVATIONS[activation](vectors @ weight.T + bias)
